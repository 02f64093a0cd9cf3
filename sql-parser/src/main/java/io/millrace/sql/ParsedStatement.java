package io.millrace.sql;

import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;

/**
 * One statement of a script.
 *
 * @param text from its first token to its semicolon, as written but with variables replaced, so it stands alone
 * @param span where that lies in the original script, as do all the spans in the tree
 */
public record ParsedStatement(Statement statement, String text, Span span) {}
