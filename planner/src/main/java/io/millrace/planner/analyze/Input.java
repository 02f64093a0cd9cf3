package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a FROM clause yields, their names and their key.
 *
 * @param window the window that the key carries
 * @param windowBounds the start and end that follow the key, or nothing
 * @param equated what the joins so far have compared with the key
 * @param named whether it is made of streams and tables by name, joined as ksqlDB would join them
 */
record Input(
        PlanNode node,
        Rows rows,
        List<KeyPart> key,
        @Nullable KeyWindow window,
        List<Expr> windowBounds,
        List<Expr> equated,
        boolean named) {

    boolean isTable() {
        return node.traits().table();
    }

    /** For a row that has {@code offset} more columns in front. Its node stays. */
    Input shifted(int offset) {
        return new Input(
                node,
                new Rows(rows.analyzer(), rows.scope().shifted(offset)),
                key.stream()
                        .map(part -> new KeyPart(part.spellings(), Columns.shifted(part.value(), offset)))
                        .toList(),
                window,
                windowBounds.stream()
                        .map(bound -> Columns.shifted(bound, offset))
                        .toList(),
                List.of(),
                false);
    }

    /**
     * After a join in which these rows come first. They keep their key and window unless that has made a table with
     * another key, or has joined streams, which are then keyed by what they were joined on.
     */
    Input extended(Joins.Joined joined, Rows names, Span span) {
        if (joined.node() instanceof FiniteJoin) {
            return new Input(joined.node(), names, List.of(), null, List.of(), List.of(), false);
        }
        Traits traits = joined.node().traits();
        Join join = (Join)
                joined.node().walk().filter(Join.class::isInstance).findFirst().orElseThrow();
        boolean keepsKey =
                traits.table() ? isTable() && traits.key().equals(node.traits().key()) : join.looksUp();
        List<KeyPart> parts = keepsKey
                ? key
                : traits.key().stream()
                        .map(column -> Columns.at(traits, column))
                        .map(column -> new KeyPart(names.scope().spellings(column, span), column))
                        .toList();
        return new Input(
                joined.node(),
                names,
                parts.stream()
                        .map(part -> respelt(part, joined, names.scope(), span))
                        .toList(),
                keepsKey ? window : null,
                keepsKey ? windowBounds : List.of(),
                List.of(),
                false);
    }

    /** A column that the join has made equal to a part of the key can stand for it. */
    private static KeyPart respelt(KeyPart part, Joins.Joined joined, RowScope scope, Span span) {
        Stream<Expression> twins = joined.equal().stream()
                .filter(pair -> pair.contains(part.value()))
                .flatMap(List::stream)
                .filter(twin -> !twin.equals(part.value()))
                .flatMap(twin -> scope.spellings(twin, span).stream());
        return new KeyPart(Stream.concat(part.spellings().stream(), twins).toList(), part.value());
    }

    /** Its first stream, table or subquery. */
    Binding first() {
        return rows.scope().bindings().get(0);
    }
}
