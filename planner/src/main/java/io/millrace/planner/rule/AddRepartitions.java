package io.millrace.planner.rule;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Union;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves rows wherever an operator needs them together and its input does not promise that. */
final class AddRepartitions implements Rule {
    /** Text can be escaped in several ways, but seldom is, and the scan stops at a key that is misplaced for it. */
    private static final Set<SqlType> PLAIN_KEYS =
            Set.of(SqlType.BOOLEAN, SqlType.INTEGER, SqlType.BIGINT, SqlType.STRING);

    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Grouping grouping) {
            boolean partial = node instanceof Aggregate aggregate && aggregate.phase() == Aggregate.Phase.PARTIAL;
            return partial ? Optional.empty() : group(grouping);
        }
        if (node instanceof Union union) {
            return widen(union);
        }
        return node instanceof Join join
                        && join.method() != Join.Method.FOREIGN_KEY
                        && join.supply() != Join.Supply.COPIED
                ? align(join)
                : Optional.empty();
    }

    /** A task reads the same partition of each input, so they must have equally many. */
    private static Optional<PlanNode> widen(Union union) {
        IntSummaryStatistics counts = union.inputs().stream()
                .mapToInt(input -> input.traits().partitioning().partitions())
                .summaryStatistics();
        return counts.getMin() == counts.getMax()
                ? Optional.empty()
                : Optional.of(union.withInputs(union.inputs().stream()
                        .map(input -> input.traits().partitioning().partitions() == counts.getMax()
                                ? input
                                : new Repartition(
                                        input,
                                        new Partitioning(
                                                counts.getMax(),
                                                input.traits().key(),
                                                null,
                                                Partitioning.Hash.MURMUR2)))
                        .toList()));
    }

    /** Rows that agree in all grouping columns agree in any of them, so any hash of some of them will do. */
    private static Optional<PlanNode> group(Grouping aggregate) {
        Partitioning has = aggregate.input().traits().partitioning();
        List<Integer> groupBy = aggregate.groupBy();
        // Kafka scatters records that have no key, which matters when they form a group. A table has none.
        boolean splitsNullGroup = has.keyFormat() != null
                && !(aggregate.input() instanceof Repartition)
                && !aggregate.dropsNullKeys()
                && !aggregate.input().traits().table();
        boolean together = has.isBy(groupBy) && !splitsNullGroup;
        if (has.partitions() == 1 || together) {
            return Optional.empty();
        }
        Partitioning needs =
                new Partitioning(groupBy.isEmpty() ? 1 : has.partitions(), groupBy, null, Partitioning.Hash.MURMUR2);
        return Optional.of(aggregate.rebound(new Repartition(aggregate.input(), needs), column -> column));
    }

    /**
     * Both sides must be placed by the same hash of the same bytes. One stays where it is if it can: a table that is
     * looked up, or else the side with more partitions.
     */
    private static Optional<PlanNode> align(Join join) {
        boolean lookup = join.looksUp();
        // The table's own spelling of its keys is checked, and a stream that is placed like it need only agree.
        PlanNode left = lookup ? join.left() : predictable(join.left(), join.leftKey());
        PlanNode right = lookup ? hashed(join.right(), join.rightKey()) : predictable(join.right(), join.rightKey());
        Partitioning ofLeft = left.traits().partitioning();
        Partitioning ofRight = right.traits().partitioning();
        int partitions = Math.max(ofLeft.partitions(), ofRight.partitions());
        if (partitions == 1) {
            return Optional.empty();
        }
        boolean leftCanStay = ofLeft.isBy(join.leftKey());
        // Rows that are moved anyway on their way here can go straight to where the other side lies.
        boolean rightFollows = leftCanStay
                && ofLeft.keyFormat() != null
                && aimed(right, ofLeft.translated(join.leftKey(), join.rightKey())) != null;
        if (lookup
                || (ofRight.isBy(join.rightKey())
                        && !rightFollows
                        && (!leftCanStay || ofRight.partitions() == partitions))) {
            left = placedLike(right, join.rightKey(), left, join.leftKey());
            right = verified(right);
        } else if (leftCanStay) {
            right = placedLike(left, join.leftKey(), right, join.rightKey());
            left = verified(left);
        } else {
            left = new Repartition(left, new Partitioning(partitions, join.leftKey(), null, Partitioning.Hash.MURMUR2));
        }
        return left == join.left() && right == join.right()
                ? Optional.empty()
                : Optional.of(join.withInputs(List.of(left, right)));
    }

    /**
     * Moves rows that a producer placed by a key with many spellings, such as {@code {"id": 1}} and {@code {"ID":1}},
     * or 1.5 and 1.50. Nobody can tell from the value which partition that producer chose.
     */
    static PlanNode predictable(PlanNode node, List<Integer> key) {
        Traits traits = node.traits();
        Partitioning has = traits.partitioning();
        FormatSpec format = has.keyFormat();
        if (hashesNames(has) && has.isBy(key)) {
            return moved(node, key);
        }
        if (format == null || has.hash() != Partitioning.Hash.UNKNOWN || has.partitions() == 1 || !has.isBy(key)) {
            return node;
        }
        boolean oneSpelling = format.name().equals("KAFKA")
                || (!(format.wrapped() && format.name().equals("JSON"))
                        && has.columns().stream().map(traits.types()::get).allMatch(PLAIN_KEYS::contains));
        return oneSpelling ? hashed(node, key) : moved(node, key);
    }

    /** Moves rows unless a known hash of the key has placed them. */
    static PlanNode hashed(PlanNode node, List<Integer> key) {
        Partitioning has = node.traits().partitioning();
        return has.partitions() == 1
                        || (has.isBy(key) && !hashesNames(has) && hashOf(node) != Partitioning.Hash.UNKNOWN)
                ? node
                : moved(node, key);
    }

    /** A key of several columns may spell out their names, which the other side of a join does not share. */
    private static boolean hashesNames(Partitioning placed) {
        return placed.keyFormat() != null && placed.columns().size() > 1 && placed.partitions() > 1;
    }

    /** A table with a bare key goes where Kafka's producer would put it, so a task's results share a sink partition. */
    private static PlanNode moved(PlanNode node, List<Integer> key) {
        Partitioning has = node.traits().partitioning();
        FormatSpec format = has.keyFormat();
        boolean bare = node.traits().table()
                && has.columns().equals(key)
                && format != null
                && format.name().equals("KAFKA");
        return new Repartition(
                node, new Partitioning(has.partitions(), key, bare ? format : null, Partitioning.Hash.MURMUR2));
    }

    /** The hash that the node's partitioning names, or else the one that was found in the topic that it comes from. */
    private static Partitioning.Hash hashOf(PlanNode node) {
        Partitioning has = node.traits().partitioning();
        if (has.partitions() == 1) {
            return Partitioning.Hash.MURMUR2;
        }
        if (has.hash() != Partitioning.Hash.UNKNOWN) {
            return has.hash();
        }
        return node instanceof Scan scan
                ? Objects.requireNonNullElse(scan.survey().hash(), Partitioning.Hash.UNKNOWN)
                : hashOf(node.inputs().get(0));
    }

    /** The rows of {@code node}, each in the partition that holds the anchor's rows with an equal key. */
    static PlanNode placedLike(PlanNode anchor, List<Integer> anchorKey, PlanNode node, List<Integer> key) {
        Partitioning placed = anchor.traits().partitioning().by(hashOf(anchor));
        return placed(
                node,
                placed.isBy(anchorKey)
                        ? placed.translated(anchorKey, key)
                        : new Partitioning(placed.partitions(), key, null, placed.hash()));
    }

    static PlanNode placed(PlanNode node, Partitioning wanted) {
        Partitioning has = node.traits().partitioning();
        if (node instanceof Repartition moved && !has.equals(wanted)) {
            return new Repartition(moved.input(), wanted);
        }
        PlanNode aimed = has.equals(wanted) ? null : aimed(node, wanted);
        if (aimed != null) {
            return aimed;
        }
        boolean inPlace = has.partitions() == 1
                ? wanted.partitions() == 1
                : has.by(wanted.hash()).equals(wanted) && hashOf(node) == wanted.hash();
        return inPlace ? verified(node) : new Repartition(node, wanted);
    }

    /** Gives the wanted placement by changing the repartition that the node's own comes from; null if there is none. */
    private static @Nullable PlanNode aimed(PlanNode node, Partitioning wanted) {
        Partitioning has = node.traits().partitioning();
        if (!wanted.isBy(has.columns())
                || wanted.partitions() < has.partitions()
                || node.inputs().size() != 1) {
            return null;
        }
        PlanNode input = node.inputs().get(0);
        if (node instanceof Repartition) {
            return new Repartition(input, wanted);
        }
        PlanNode below = aimed(
                input,
                wanted.translated(has.columns(), input.traits().partitioning().columns()));
        return below == null ? null : node.withInputs(List.of(below));
    }

    /** Has the scan that the node's partitioning comes from check that its keys go on being placed as they were found. */
    static PlanNode verified(PlanNode node) {
        Partitioning has = node.traits().partitioning();
        if (has.hash() != Partitioning.Hash.UNKNOWN || has.partitions() == 1) {
            return node;
        }
        if (node instanceof Scan scan) {
            return scan.verifying(hashOf(scan));
        }
        List<PlanNode> inputs = new ArrayList<>(node.inputs());
        inputs.set(0, verified(inputs.get(0)));
        return node.withInputs(inputs);
    }
}
