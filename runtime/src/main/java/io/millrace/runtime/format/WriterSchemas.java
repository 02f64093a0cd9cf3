package io.millrace.runtime.format;

import io.millrace.planner.schema.SchemaText;
import org.jspecify.annotations.Nullable;

/** Finds the schemas that records were written with. It never blocks. */
@FunctionalInterface
public interface WriterSchemas {
    /** For where every record is known to have the schema of its stream or table. */
    WriterSchemas NONE = citation -> {
        throw new FormatException("there is no registry to ask for schema " + citation);
    };

    /**
     * The schema, with all that it refers to.
     *
     * @param citation a schema's id, or its GUID
     * @throws FormatException if there is no such schema
     * @throws Pending if the answer is not yet known
     */
    SchemaText get(String citation);

    /** The record is not at fault, and must be read again later. */
    final class Pending extends RuntimeException {
        private final @Nullable String problem;

        public Pending(@Nullable String problem) {
            super(problem, null, false, false);
            this.problem = problem;
        }

        /** Why the registry has not answered. Null while the first request is under way. */
        public @Nullable String problem() {
            return problem;
        }
    }
}
