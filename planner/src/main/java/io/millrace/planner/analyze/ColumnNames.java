package io.millrace.planner.analyze;

import io.millrace.sql.ast.Expression;
import java.util.HashMap;
import java.util.Map;

/** Names the SELECT items that have no alias, as ksqlDB does. */
final class ColumnNames {
    private static final String GENERATED = "KSQL_COL";

    private final RowScope scope;
    private final Map<String, Integer> nextNumbers = new HashMap<>();

    ColumnNames(RowScope scope) {
        this.scope = scope;
    }

    /** Each call for an expression other than a column uses up a name. */
    String next(Expression expression) {
        if (expression instanceof Expression.Column column) {
            String name = column.name().name();
            if (!scope.isJoin()
                    || (!SystemColumns.contains(name) && scope.owners(name).size() == 1)) {
                return name;
            }
            return column.source() == null ? name : prefixed(column.source().name(), name);
        }
        return unused(
                expression instanceof Expression.Field field ? field.name().name() : GENERATED);
    }

    /** The name of a column that {@code *} stands for. */
    String starred(Binding binding, String column) {
        return scope.isJoin() ? prefixed(binding.alias(), column) : column;
    }

    private static String prefixed(String alias, String column) {
        return alias + "_" + column;
    }

    private String unused(String stem) {
        while (true) {
            int number = nextNumbers.merge(stem, 1, Integer::sum) - 1;
            String name = number == 0 && !stem.equals(GENERATED) ? stem : stem + "_" + number;
            if (!scope.columnNames().contains(name) && !SystemColumns.contains(name)) {
                return name;
            }
        }
    }
}
