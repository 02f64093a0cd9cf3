package io.millrace.sql.ast;

import io.millrace.sql.error.Span;

/** A name as SQL reads it: unquoted, and upper-cased unless it was quoted. */
public record Identifier(String name, Span span) {}
