package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A SELECT list over its input, ready to be laid out for a client or for a topic.
 *
 * @param windowBounds the start and end that follow the key, or nothing
 */
record Selection(PlanNode input, Rows rows, List<SelectList.Item> items, List<KeyPart> key, List<Expr> windowBounds) {

    /** The items as written. Those that show the key or its window are the key. */
    Project asWritten() {
        List<Expr> values =
                new ArrayList<>(items.stream().map(SelectList.Item::value).toList());
        // A tombstone has only the key, so a column that an inner join has made equal to it must be read from there.
        if (input.traits().table()
                && input.walk().noneMatch(node -> node instanceof Join join && join.kind() != Join.Kind.INNER)) {
            key.forEach(part -> positions(part).forEach(position -> values.set(position, part.value())));
        }
        IntStream keys =
                key.stream().flatMapToInt(part -> positions(part).stream().mapToInt(Integer::intValue));
        IntStream bounds = windowBounds.stream()
                .flatMapToInt(bound -> IntStream.range(0, items.size())
                        .filter(position -> items.get(position).written() instanceof Expression.Column
                                && items.get(position).value().equals(bound)));
        return new Project(
                input,
                List.copyOf(values),
                items.stream().map(SelectList.Item::name).toList(),
                IntStream.concat(keys, bounds).distinct().boxed().toList());
    }

    /** The key columns, the window's bounds, then the other items, as a {@link Sink} takes them. */
    Project keyFirst(Span span) {
        List<Expr> expressions = new ArrayList<>();
        List<String> names = new ArrayList<>();
        BitSet keyItems = new BitSet();
        for (KeyPart part : key) {
            int position = onlyPosition(part, span);
            keyItems.set(position);
            expressions.add(part.value());
            names.add(items.get(position).name());
        }
        expressions.addAll(windowBounds);
        names.addAll(SystemColumns.WINDOW_BOUNDS.subList(0, windowBounds.size()));
        List<Integer> keyColumns = IntStream.range(0, names.size()).boxed().toList();
        if (keyItems.cardinality() == items.size()) {
            throw SqlException.at(span, INVALID_QUERY)
                    .because("the result has no value columns")
                    .hint("Select something besides the key; AS_VALUE(key) copies the key into the value.");
        }
        for (int position = 0; position < items.size(); position++) {
            if (!keyItems.get(position)) {
                expressions.add(items.get(position).value());
                names.add(items.get(position).name());
            }
        }
        return new Project(input, List.copyOf(expressions), List.copyOf(names), keyColumns);
    }

    private int onlyPosition(KeyPart part, Span span) {
        List<Integer> positions = positions(part);
        if (positions.isEmpty()) {
            throw SqlException.at(span, INVALID_KEY)
                    .because(
                            "the result is keyed by %s, which is not selected",
                            part.spellings().stream().map(this::display).collect(Collectors.joining(" or ")))
                    .hint("Add it to the SELECT list.");
        }
        if (positions.size() > 1) {
            Expression again = items.get(positions.get(1)).written();
            throw SqlException.at(again.span(), INVALID_KEY)
                    .because("the key %s is selected twice", display(again))
                    .hint("Write AS_VALUE(%s) for a copy in the value.", display(again));
        }
        return positions.get(0);
    }

    /** The items that have the first spelling that any item has. */
    private List<Integer> positions(KeyPart part) {
        for (Expression spelling : part.spellings()) {
            List<Integer> positions = IntStream.range(0, items.size())
                    .filter(position -> rows.same(spelling, items.get(position).written()))
                    .boxed()
                    .toList();
            if (!positions.isEmpty()) {
                return positions;
            }
        }
        return List.of();
    }

    private String display(Expression expression) {
        return expression instanceof Expression.Column column && !rows.scope().isJoin()
                ? SqlPrinter.identifier(column.name().name())
                : SqlPrinter.print(expression);
    }
}
