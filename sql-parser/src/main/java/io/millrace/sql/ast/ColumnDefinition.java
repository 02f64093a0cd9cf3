package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import org.jspecify.annotations.Nullable;

/** A declared column. {@code headerName} is present exactly when the role is {@code HEADER}. */
public record ColumnDefinition(
        Identifier name, DataType type, Role role, @Nullable String headerName, Span span) {
    public enum Role {
        VALUE,
        KEY,
        PRIMARY_KEY,
        HEADERS,
        HEADER
    }
}
