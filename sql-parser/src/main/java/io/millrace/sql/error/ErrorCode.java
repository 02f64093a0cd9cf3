package io.millrace.sql.error;

/** The kinds of error a user can cause or meet. Clients match on the names, so a name never changes. */
public enum ErrorCode {
    /** The text is not SQL. */
    SYNTAX_ERROR,
    /** Something is longer, larger or more deeply nested than a stated limit. */
    LIMIT_EXCEEDED,
    /** The SQL is understood, but Millrace does not run it. */
    NOT_SUPPORTED,
    /** No stream, table or alias has the name. */
    SOURCE_NOT_FOUND,
    /** No column in scope has the name. */
    COLUMN_NOT_FOUND,
    /** The struct has no field of the name. */
    FIELD_NOT_FOUND,
    /** No function has the name. */
    FUNCTION_NOT_FOUND,
    /** No type has the name. */
    TYPE_NOT_FOUND,
    /** Kafka Connect has no connector of the name. */
    CONNECTOR_NOT_FOUND,
    /** No query has the id. */
    QUERY_NOT_FOUND,
    /** The Kafka topic does not exist. */
    TOPIC_NOT_FOUND,
    /** The schema registry has no such subject or id. */
    SCHEMA_NOT_FOUND,
    /** A variable is used but not defined. */
    VARIABLE_NOT_FOUND,
    /** The name of a stream, table, type or query is taken. */
    ALREADY_EXISTS,
    /** The name could mean more than one thing. */
    AMBIGUOUS_NAME,
    /** A list gives the same name or expression twice. */
    DUPLICATE_NAME,
    /** The name belongs to the system, as ROWTIME does. */
    RESERVED_NAME,
    /** The name is empty or holds characters that are not allowed in its place. */
    INVALID_NAME,
    /** An expression has a type that does not fit its place. */
    TYPE_MISMATCH,
    /** The type is malformed, or is not allowed in its place. */
    INVALID_TYPE,
    /** The literal is malformed or out of range. */
    INVALID_LITERAL,
    /** No form of the function takes these arguments. */
    INVALID_ARGUMENTS,
    /** A value cannot be stored in its column or used in its place. */
    INVALID_VALUE,
    /** A WITH property is unknown, missing, repeated or has a bad value. */
    INVALID_PROPERTY,
    /** A setting is unknown or has a bad value. */
    INVALID_SETTING,
    /** Key columns are missing, repeated or of the wrong sort. */
    INVALID_KEY,
    /** The format is unknown, or cannot hold the columns. */
    INVALID_FORMAT,
    /** A schema is malformed, does not fit the columns, or is incompatible with its subject. */
    INVALID_SCHEMA,
    /** The format needs a schema registry, and the server has none. */
    NO_SCHEMA_REGISTRY,
    /** The window is malformed, or is not allowed in its place. */
    INVALID_WINDOW,
    /** The sources cannot be joined in this way. */
    INVALID_JOIN,
    /** An aggregate or GROUP BY is misused. */
    INVALID_AGGREGATE,
    /** The clauses of a query do not fit together. */
    INVALID_QUERY,
    /** A stream stands where a table is needed, or the reverse. */
    WRONG_KIND,
    /** The stream or table may not be written to or changed. */
    READ_ONLY,
    /** The user may not do this. */
    PERMISSION_DENIED,
    /** Something else depends on the object. */
    IN_USE,
    /** The statement contradicts an existing topic. */
    TOPIC_CONFLICT,
    /** CREATE OR REPLACE changes something that must stay the same. */
    INCOMPATIBLE_REPLACEMENT,
    /** An ASSERT statement does not hold. */
    ASSERTION_FAILED,
    /** A query stopped with an error while it ran. */
    QUERY_FAILED,
    /** A stream or table did not come to reflect earlier writes within the time that the request allowed. */
    NOT_CAUGHT_UP,
    /** Kafka or a node cannot answer now; trying again may work. */
    UNAVAILABLE,
}
