package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INCOMPATIBLE_REPLACEMENT;
import static io.millrace.sql.error.ErrorCode.IN_USE;

import io.millrace.planner.analyze.Dialect;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a running query can go on from its offsets and state under another plan. */
final class Replacement {
    private final PersistentQuery running;
    private final Span span;

    /** Numbers the parts of a record alike in both plans, wherever pruning has put them. */
    private final List<Scan.Read> reads = new ArrayList<>();

    private Replacement(PersistentQuery running, Span span) {
        this.running = running;
        this.span = span;
    }

    /** Empty if no query writes to the stream or table. */
    static Optional<Replacement> of(Source existing, Catalog catalog, Span span) {
        List<PersistentQuery> writers = catalog.writers(existing.name());
        for (PersistentQuery writer : writers) {
            if (writer.kind() == PersistentQuery.Kind.INSERT) {
                throw SqlException.at(span, IN_USE)
                        .because(
                                "%s cannot be replaced while query %s inserts into it",
                                existing.describe(), writer.id())
                        .hint("Use TERMINATE first.");
            }
        }
        return writers.stream().findFirst().map(writer -> new Replacement(writer, span));
    }

    PersistentQuery running() {
        return running;
    }

    /** The query keeps where it started, and what it found of its topic. */
    PlanNode surveyed(PlanNode root) {
        return Surveys.like(scan(running.plan()), root);
    }

    /** The query keeps whether it merges updates, which shapes what it repartitions. */
    Settings settings(Settings session) {
        Settings kept = session.override(
                Setting.AUTO_OFFSET_RESET, scan(running.plan()).fromBeginning() ? "earliest" : "latest");
        return kept.mergesUpdates() == running.plan().mergesUpdates()
                ? kept
                : kept.override(Setting.STATE_CACHE_BYTES, running.plan().mergesUpdates() ? "10000000" : "0");
    }

    /** The new plan as it is to run, or a refusal. */
    StagedPlan check(StagedPlan next, List<String> sources, Dialect dialect) {
        StagedPlan old = running.plan();
        if (Stream.of(old, next)
                .flatMap(plan -> nodes(plan, PlanNode.class).stream())
                .anyMatch(node -> node.inputs().size() > 1)) {
            throw refusal(
                    "a query with a join, a subquery in an expression or a union cannot be replaced, since it stores only what it needed of each side");
        }
        if (!sources.equals(running.sources())) {
            throw refusal(
                    "the query holds offsets in " + running.sources().get(0) + ", so it cannot read another source");
        }
        if (scan(old).traits().partitioning().partitions()
                != scan(next).traits().partitioning().partitions()) {
            throw refusal("the number of partitions of " + sources.get(0) + " has changed");
        }
        if (!keepsPlainState(old) || !keepsPlainState(next)) {
            throw refusal(
                    "a query that ranks, uses OVER, CHANGES or a TTL, or groups more than once cannot be replaced");
        }
        if (!storedSteps(old).equals(storedSteps(next))) {
            throw refusal("the new query would give another meaning to the rows that the old one has stored");
        }
        List<Aggregate> before = nodes(old, Aggregate.class);
        List<Aggregate> after = nodes(next, Aggregate.class);
        if (before.isEmpty() != after.isEmpty()) {
            throw refusal("OR REPLACE cannot add or remove GROUP BY");
        }
        if (!before.isEmpty()) {
            checkAggregate(before.get(0), after.get(0), next, dialect);
        }
        if (!shape(old).equals(shape(next))) {
            throw refusal("the new query would repartition other rows than those that may still be on their way");
        }
        return next.withEdition(old.edition() + (republishes(next, after, dialect) ? 1 : 0));
    }

    private static boolean keepsPlainState(StagedPlan plan) {
        return nodes(plan, Aggregate.class).stream()
                                .filter(node -> node.phase() != Aggregate.Phase.PARTIAL)
                                .count()
                        <= 1
                && nodes(plan, PlanNode.class).stream()
                        .noneMatch(node -> node instanceof Rank
                                || node instanceof Over
                                || node instanceof Changes
                                || (node instanceof Materialize rows && rows.ttlMillis() > 0)
                                || (node instanceof Aggregate groups && groups.ttlMillis() > 0));
    }

    /** What must stay as it is, apart from aggregates. A processor names its states, so its arguments may change. */
    private static List<Object> storedSteps(StagedPlan plan) {
        return plan.stages().stream()
                .flatMap(stage -> stage.statefulNodes().stream())
                .filter(node -> !(node instanceof Aggregate || node instanceof Materialize))
                .<Object>map(node -> node instanceof ProcessorCall processor
                        ? List.of(
                                processor.input(),
                                processor.groupBy(),
                                processor.call().name())
                        : node)
                .toList();
    }

    private void checkAggregate(Aggregate old, Aggregate next, StagedPlan plan, Dialect dialect) {
        if (scan(plan).traits().table()) {
            throw refusal("an aggregate of a table cannot be replaced, since it must take back rows as it added them");
        }
        if (old.window() != null && dialect.restrictsReplacements()) {
            throw refusal("a windowed aggregate can be replaced only under standard semantics");
        }
        if (!Objects.equals(old.window(), next.window())) {
            throw refusal("the stored groups have another WINDOW or EMIT");
        }
        if (old.dropsNullKeys() != next.dropsNullKeys()) {
            throw refusal("the stored groups were made under another " + Setting.SEMANTICS.key());
        }
        if (!meanings(old, old.groupBy(), running.plan()).equals(meanings(next, next.groupBy(), plan))) {
            throw refusal("the stored groups have another GROUP BY");
        }
        if (!calls(old, running.plan()).equals(calls(next, plan))) {
            throw refusal("the stored groups hold other aggregate calls, or hold them in another order");
        }
        if (dialect.restrictsReplacements() && !columnsRead(running.plan()).equals(columnsRead(plan))) {
            throw refusal(
                    "the new query reads other columns of " + running.sources().get(0)
                            + " than the old, in WHERE or elsewhere, which an aggregate may do only after SET '"
                            + Setting.SEMANTICS.key() + "'='standard'");
        }
    }

    /** Windows are left alone: they soon give way to new ones, and a final result must not be written twice. */
    private boolean republishes(StagedPlan next, List<Aggregate> aggregates, Dialect dialect) {
        Stage old = running.plan().lastStage();
        PlanNode root = next.lastStage().root();
        if (!root.traits().table()
                || next.lastStage().equals(old)
                || aggregates.stream().anyMatch(node -> node.window() != null)) {
            return false;
        }
        boolean widened =
                root.traits().schema().size() > old.root().traits().schema().size();
        return dialect.republishesReplacedTables() || (widened && aggregates.isEmpty());
    }

    private record Call(AggregateCall function, List<Expr> arguments) {}

    private List<Call> calls(Aggregate node, StagedPlan plan) {
        return node.calls().stream()
                .map(call -> new Call(call.withArguments(List.of()), meanings(node, call.arguments(), plan)))
                .toList();
    }

    private List<Expr> meanings(PlanNode node, List<Integer> inputColumns, StagedPlan plan) {
        return inputColumns.stream()
                .map(column -> meaning(node.inputs().get(0), column, plan))
                .toList();
    }

    /** A column as an expression over the parts of the source's record. */
    private Expr meaning(PlanNode node, int column, StagedPlan plan) {
        if (node instanceof Scan scan) {
            Scan.Read read = scan.reads().get(column);
            if (!reads.contains(read)) {
                reads.add(read);
            }
            return new Expr.ColumnRef(
                    reads.indexOf(read), scan.traits().schema().get(column).type());
        }
        if (node instanceof Project project) {
            return project.expressions().get(column).substitute(used -> meaning(project.input(), used.index(), plan));
        }
        if (node instanceof Receive receive) {
            return meaning(plan.stages().get(receive.stage()).root(), column, plan);
        }
        if (node instanceof Filter || node instanceof Repartition) {
            return meaning(node.inputs().get(0), column, plan);
        }
        throw refusal("an aggregate of a table function cannot be replaced");
    }

    /** What each column in a repartition topic holds. A partial aggregate's follow from its groups and calls. */
    private List<List<Expr>> shape(StagedPlan plan) {
        return nodes(plan, Repartition.class).stream()
                .map(node -> node.input() instanceof Aggregate
                        ? List.<Expr>of()
                        : meanings(
                                node,
                                IntStream.range(0, node.traits().schema().size())
                                        .boxed()
                                        .toList(),
                                plan))
                .toList();
    }

    private static Set<Scan.Read> columnsRead(StagedPlan plan) {
        return scan(plan).reads().stream()
                .filter(read -> read.part() != Scan.Part.ROWTIME)
                .collect(Collectors.toSet());
    }

    private static Scan scan(StagedPlan plan) {
        return nodes(plan, Scan.class).get(0);
    }

    /** Earlier stages first. */
    private static <T extends PlanNode> List<T> nodes(StagedPlan plan, Class<T> kind) {
        return plan.stages().stream()
                .flatMap(stage -> stage.root().walk())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    private SqlException refusal(String reason) {
        return SqlException.at(span, INCOMPATIBLE_REPLACEMENT)
                .because("%s", reason)
                .hint("To start with no state, TERMINATE %s first.", running.id());
    }

    /** Records written as {@code old} must stay readable as {@code next}. */
    static void requireCompatible(Source old, Source next, Span span) {
        Context.requireNotReadOnly(old, span);
        requireSame("kind", old.kind(), next.kind(), span);
        requireSame("topic", old.topic(), next.topic(), span);
        requireSame(
                "key format", old.keyFormat().withSchema(null), next.keyFormat().withSchema(null), span);
        requireSame(
                "value format",
                old.valueFormat().withSchema(null),
                next.valueFormat().withSchema(null),
                span);
        requireSame("window", old.window(), next.window(), span);
        requireSame("TIMESTAMP column", old.time(), next.time(), span);
        requireSame("TTL", old.handling().ttlMillis(), next.handling().ttlMillis(), span);
        requireSame("key columns", old.columns(Role.KEY), next.columns(Role.KEY), span);
        List<Column> values = next.columns(Role.VALUE);
        List<Column> oldValues = old.columns(Role.VALUE);
        requireSame(
                "existing value columns",
                oldValues,
                values.subList(0, Math.min(oldValues.size(), values.size())),
                span);
        requireSame("header columns", headers(old), headers(next), span);
    }

    private static List<SourceColumn> headers(Source source) {
        return source.columns().stream().filter(SourceColumn::isHeader).toList();
    }

    private static void requireSame(String what, @Nullable Object old, @Nullable Object next, Span span) {
        if (!Objects.equals(old, next)) {
            throw SqlException.at(span, INCOMPATIBLE_REPLACEMENT)
                    .because("OR REPLACE cannot change the %s", what)
                    .hint("It can only add value columns at the end. For other changes, DROP and CREATE.");
        }
    }
}
