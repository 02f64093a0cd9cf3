package io.millrace.planner.typing;

/** Whose answer a query gives where ksqlDB departs from standard SQL. */
public enum Semantics {
    KSQL,
    STANDARD
}
