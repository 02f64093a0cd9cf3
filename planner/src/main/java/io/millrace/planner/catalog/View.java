package io.millrace.planner.catalog;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Statement;
import java.util.List;

/**
 * A named query. It stores nothing: each query that names it plans it as a subquery of its own.
 *
 * @param sql the statement that created it
 * @param uses the streams, tables and views that it reads, also by way of others
 * @param columns as they were when it was created
 */
public record View(String name, String sql, List<String> uses, List<Column> columns) {
    public Statement.CreateView statement() {
        return (Statement.CreateView)
                SqlParser.parseWithoutVariables(sql + ";").get(0).statement();
    }

    /** As a message names it. */
    public String describe() {
        return "view " + name;
    }
}
