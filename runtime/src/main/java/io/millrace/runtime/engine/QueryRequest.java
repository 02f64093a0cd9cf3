package io.millrace.runtime.engine;

import io.millrace.planner.settings.Setting;
import io.millrace.sql.Parameters;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT or a PRINT as a client sends it.
 *
 * @param values for {@code $1} and so on: boxed scalars, of which a String may spell a value of any type
 */
public record QueryRequest(String sql, Session session, List<? extends @Nullable Object> values) {
    ParsedStatement parse(boolean bound) {
        List<ParsedStatement> script = SqlParser.parse(
                sql,
                session.settings().isOn(Setting.VARIABLES) ? session.variables() : null,
                new Parameters(values, bound));
        if (script.size() != 1) {
            throw SqlException.of(ErrorCode.INVALID_QUERY)
                    .because("a query request holds one statement, but this one has %d", script.size());
        }
        ParsedStatement only = script.get(0);
        if (!(only.statement() instanceof Statement.Select || only.statement() instanceof Statement.Print)) {
            throw SqlException.at(only.span(), ErrorCode.INVALID_QUERY)
                    .because("this statement is not a query")
                    .hint("Send it to /ksql.");
        }
        return only;
    }
}
