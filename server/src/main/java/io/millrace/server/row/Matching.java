package io.millrace.server.row;

/** How the fields of an inserted object find their columns. */
public enum Matching {
    /** As ksqlDB does: a field's name is a SQL identifier, and its value has the JSON type of its column. */
    SQL,
    /** For loading files: names match as in the JSON format, and any value may come as a string. */
    JSON
}
