package io.millrace.planner.schema;

/** A schema that is malformed, too large, or unfit for its use. */
public final class SchemaException extends RuntimeException {
    public SchemaException(String message) {
        super(message, null, false, false);
    }
}
