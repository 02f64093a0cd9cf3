package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The result of a query that another one reads. Its columns are those that it selects, and then hidden ones: the rest
 * of its key, and ROWTIME if its rows have one.
 *
 * @param names of the columns that it selects
 * @param window set if the last two columns of the key are a window's bounds
 */
record Subquery(PlanNode node, List<String> names, @Nullable KeyWindow window) {

    /** Plans a query in an environment that is already {@link Environment#nested}. */
    static Subquery plan(Query query, Environment environment) {
        return SelectBlock.plan(query, environment, SelectBlock.Place.NESTED).nested();
    }

    /** Its columns under other names, if any are given. */
    Subquery renamed(List<Identifier> given) {
        if (given.isEmpty()) {
            return this;
        }
        if (given.size() != names.size()) {
            throw SqlException.at(
                            given.get(0).span().to(given.get(given.size() - 1).span()), ErrorCode.INVALID_QUERY)
                    .because("the query has %d columns, but this list names %d", names.size(), given.size());
        }
        Set<String> seen = new LinkedHashSet<>();
        for (Identifier name : given) {
            if (SystemColumns.contains(name.name())) {
                throw SqlException.at(name.span(), ErrorCode.RESERVED_NAME)
                        .because("%s is the name of a system column", name.name());
            }
            if (!seen.add(name.name())) {
                throw SqlException.at(name.span(), ErrorCode.DUPLICATE_NAME)
                        .because("two columns are called %s", name.name());
            }
        }
        return new Subquery(node, List.copyOf(seen), window);
    }

    /** Those that it selects. */
    List<Column> columns() {
        return IntStream.range(0, names.size())
                .mapToObj(at ->
                        new Column(names.get(at), Columns.at(node.traits(), at).type()))
                .toList();
    }

    @Nullable
    ColumnRef rowTime() {
        Traits traits = node.traits();
        int last = traits.schema().size() - 1;
        return last >= names.size() && !traits.key().contains(last) ? Columns.at(traits, last) : null;
    }

    /** As a FROM clause sees it. */
    Input as(String alias, String name, String description, ExpressionAnalyzer analyzer, Span span) {
        Traits traits = node.traits();
        List<ColumnRef> key =
                traits.key().stream().map(column -> Columns.at(traits, column)).toList();
        int parts = key.size() - (window == null ? 0 : 2);
        Map<String, ColumnRef> columns = new LinkedHashMap<>();
        names.forEach(column -> columns.put(column, Columns.at(traits, columns.size())));
        for (int bound = parts; bound < key.size(); bound++) {
            columns.putIfAbsent(SystemColumns.WINDOW_BOUNDS.get(bound - parts), key.get(bound));
        }
        Optional.ofNullable(rowTime()).ifPresent(time -> columns.putIfAbsent(SystemColumns.ROWTIME, time));
        List<String> keyNames = key.subList(0, parts).stream()
                .filter(part -> part.index() < names.size())
                .map(part -> names.get(part.index()))
                .toList();
        Binding binding = new Binding(alias, name, description, false, columns, Set.copyOf(names), keyNames);
        RowScope scope = new RowScope(List.of(binding));
        return new Input(
                node,
                new Rows(analyzer, scope),
                key.subList(0, parts).stream()
                        .map(part -> new KeyPart(scope.spellings(part, span), part))
                        .toList(),
                window,
                List.copyOf(key.subList(parts, key.size())),
                List.of(),
                false);
    }
}
