package io.millrace.planner.schema;

import java.util.Optional;

/** What the planner needs to know of the schema registry. A method that cannot answer throws a {@code SqlException}. */
public interface Schemas {
    /** An empty registry, for plans that are only shown. */
    Schemas NONE = new Schemas() {
        @Override
        public Optional<Registered> latest(String subject) {
            return Optional.empty();
        }

        @Override
        public Optional<Registered> byId(int id) {
            return Optional.empty();
        }

        @Override
        public int idOf(String subject, SchemaText schema) {
            return Registered.NO_ID;
        }
    };

    Optional<Registered> latest(String subject);

    Optional<Registered> byId(int id);

    /**
     * The id of a schema under a subject, or {@link Registered#NO_ID} if it could be added there. Before acting on a
     * plan that met the latter, the caller registers the schema and plans again.
     */
    int idOf(String subject, SchemaText schema);

    /** The subject of a topic's keys or values. */
    static String subject(String topic, boolean key) {
        return topic + (key ? "-key" : "-value");
    }
}
