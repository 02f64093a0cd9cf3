package io.millrace.sql.ast;

import io.millrace.sql.error.Span;

/** One entry of a WITH list. A name written as a string keeps its case; no two names in a list are equal. */
public record Property(Identifier name, Expression.Literal value, Span span) {}
