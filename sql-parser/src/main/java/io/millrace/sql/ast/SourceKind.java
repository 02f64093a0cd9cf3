package io.millrace.sql.ast;

/** Whether a statement says STREAM or TABLE. */
public enum SourceKind {
    STREAM,
    TABLE
}
