package io.millrace.planner.schema;

/** A schema with the id that records cite it by. */
public record Registered(int id, SchemaText schema) {
    /** The id of a schema that has yet to be registered, and of one that needs no registry. */
    public static final int NO_ID = 0;
}
