package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.sql.ast.Expression;
import java.util.List;

/**
 * One column of the key of a query's result.
 *
 * @param spellings the SELECT items that may stand for it, the preferred one first
 * @param value computes it from the rows that the SELECT list reads
 */
record KeyPart(List<Expression> spellings, Expr value) {}
