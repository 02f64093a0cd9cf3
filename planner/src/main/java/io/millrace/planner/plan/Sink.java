package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr.ColumnRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a user's topic, placing each by the hash of its key, so a new key needs no repartition.
 *
 * <p>The input's columns are the layout's key columns, then the window's start and end if it has one, then its
 * value columns. Under a table's sink, filters and projections lead down to the {@link Aggregate} or
 * {@link Materialize} that pull queries read, whose key is the table's key in the same order.
 *
 * @param time the input column that gives the record's timestamp, or null for the row's event time
 */
public record Sink(
        PlanNode input,
        String topic,
        int partitions,
        RecordLayout layout,
        @Nullable TimeColumn time,
        Partitioning.Hash hash)
        implements PlanNode {
    @Override
    public Traits traits() {
        return input.traits();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Sink(inputs.get(0), topic, partitions, layout, time, hash);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.sink(this);
    }

    /** Whether each record gets the key that its source record had. */
    public boolean keepsSourceKey() {
        return hasSourceKey(input);
    }

    private static boolean hasSourceKey(PlanNode node) {
        if (node instanceof Scan scan) {
            return scan.traits().key().stream()
                            .filter(column -> scan.reads().get(column).part() == Scan.Part.KEY)
                            .count()
                    == scan.layout().keyColumns().size();
        }
        if (node instanceof Project project) {
            List<Integer> copied = project.key().stream()
                    .map(column -> project.expressions().get(column) instanceof ColumnRef copy ? copy.index() : -1)
                    .toList();
            return copied.equals(project.input().traits().key()) && hasSourceKey(project.input());
        }
        return (node instanceof Filter || node instanceof Unnest || node instanceof Await)
                && hasSourceKey(node.inputs().get(0));
    }
}
