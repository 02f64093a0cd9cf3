package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT list over its input, ready to be laid out for a client or for a topic.
 *
 * @param windowBounds the start and end that follow the key, or nothing
 */
record Selection(PlanNode input, Rows rows, List<SelectList.Item> items, List<KeyPart> key, List<Expr> windowBounds) {

    /** The items as written. Those that show the key or its window are the key. */
    Project asWritten() {
        IntStream keys =
                key.stream().flatMapToInt(part -> positions(part).stream().mapToInt(Integer::intValue));
        IntStream bounds = windowBounds.stream()
                .flatMapToInt(bound -> IntStream.range(0, items.size())
                        .filter(position -> items.get(position).written() instanceof Expression.Column
                                && items.get(position).value().equals(bound)));
        return new Project(
                input,
                List.copyOf(values()),
                names(),
                IntStream.concat(keys, bounds).distinct().boxed().toList());
    }

    /** The items, then what they leave out of the key, then ROWTIME if there is one. */
    Project withHiddenColumns(@Nullable Expr rowTime) {
        List<Expr> values = values();
        List<String> names = new ArrayList<>(names());
        List<Integer> keyColumns = new ArrayList<>();
        List<KeyPart> parts = new ArrayList<>(key);
        windowBounds.forEach(bound -> parts.add(new KeyPart(List.of(), bound)));
        for (KeyPart part : parts) {
            int position = values.indexOf(part.value());
            if (position < 0 || keyColumns.contains(position)) {
                position = values.size();
                values.add(part.value());
                names.add(nameOf(part));
            }
            keyColumns.add(position);
        }
        if (rowTime != null) {
            values.add(rowTime);
            names.add(SystemColumns.ROWTIME);
        }
        return new Project(input, List.copyOf(values), List.copyOf(names), List.copyOf(keyColumns));
    }

    /** The key columns, selected or not, then the window's bounds, then the other items, as a {@link Sink} takes them. */
    Project keyFirst() {
        boolean oneRow = key.isEmpty() && input.traits().table();
        List<KeyPart> parts = oneRow ? List.of(new KeyPart(List.of(), Expr.Literal.of(0, SqlType.INTEGER))) : key;
        List<Expr> expressions = new ArrayList<>();
        List<String> names = new ArrayList<>();
        Set<String> taken = new HashSet<>(names());
        BitSet keyItems = new BitSet();
        for (KeyPart part : parts) {
            int position = positions(part).stream()
                    .filter(each -> !keyItems.get(each))
                    .findFirst()
                    .orElse(-1);
            expressions.add(part.value());
            names.add(
                    position < 0
                            ? unused(nameOf(part), taken)
                            : items.get(position).name());
            keyItems.set(Math.max(position, 0), position + 1);
        }
        expressions.addAll(windowBounds);
        names.addAll(SystemColumns.WINDOW_BOUNDS.subList(0, windowBounds.size()));
        List<Integer> keyColumns = IntStream.range(0, names.size()).boxed().toList();
        for (int position = 0; position < items.size(); position++) {
            if (!keyItems.get(position)) {
                expressions.add(items.get(position).value());
                names.add(items.get(position).name());
            }
        }
        Project result = new Project(input, List.copyOf(expressions), List.copyOf(names), keyColumns);
        if (!oneRow) {
            return result;
        }
        // A topic needs a key to be compacted by, and pull queries need the rows to be stored by that key.
        Traits traits = result.traits();
        return new Project(new Materialize(result), Columns.all(traits), result.names(), keyColumns);
    }

    boolean selectsOnlyKey() {
        return key.stream().filter(part -> !positions(part).isEmpty()).count() == items.size();
    }

    private List<Expr> values() {
        List<Expr> values =
                new ArrayList<>(items.stream().map(SelectList.Item::value).toList());
        // A tombstone has only the key, so a column that an inner join has made equal to it must be read from there.
        if (input.traits().table()) {
            boolean inner = input.walk().noneMatch(node -> node instanceof Join join && join.kind() != Join.Kind.INNER);
            key.forEach(part -> positions(part).stream()
                    .filter(position -> inner || !(items.get(position).written() instanceof Expression.Column))
                    .forEach(position -> values.set(position, part.value())));
        }
        return values;
    }

    private List<String> names() {
        return items.stream().map(SelectList.Item::name).toList();
    }

    /** For a part of the key that is not selected. */
    private String nameOf(KeyPart part) {
        if (!part.spellings().isEmpty() && part.spellings().get(0) instanceof Expression.Column column) {
            return new ColumnNames(rows.scope()).next(column);
        }
        String stored = part.value() instanceof Expr.ColumnRef column
                ? input.traits().schema().get(column.index()).name().replace("$", "")
                : "";
        return stored.isEmpty() || Character.isDigit(stored.charAt(0)) ? "ROWKEY" : stored;
    }

    private static String unused(String stem, Set<String> taken) {
        String name = stem;
        for (int number = 1; SystemColumns.contains(name) || !taken.add(name); number++) {
            name = stem + "_" + number;
        }
        return name;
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
}
