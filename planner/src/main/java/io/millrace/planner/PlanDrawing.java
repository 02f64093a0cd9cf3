package io.millrace.planner;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ExprPrinter;
import io.millrace.planner.function.CoreAggregate;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Await;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.PlanVisitor;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.plan.Union;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.plan.Within;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws a plan for EXPLAIN: one line for each node, with its inputs indented below it. */
public final class PlanDrawing implements PlanVisitor<String> {
    private static final PlanDrawing LINES = new PlanDrawing();

    private PlanDrawing() {}

    static String of(StagedPlan plan) {
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < plan.stages().size(); index++) {
            Stage stage = plan.stages().get(index);
            text.append("Stage ")
                    .append(index)
                    .append(": ")
                    .append(count(stage.partitions(), "task"))
                    .append('\n');
            draw(stage.root(), 1, text);
        }
        return text.toString();
    }

    static String of(TransientPlan plan) {
        StringBuilder text = new StringBuilder(plan.kind() == TransientPlan.Kind.PUSH ? "Push query" : "Pull query");
        text.append(plan.limit() == Long.MAX_VALUE ? "" : ": at most " + count(plan.limit(), "row"))
                .append('\n');
        draw(plan.root(), 1, text);
        return text.toString();
    }

    /** What one node does, apart from its inputs. */
    public static String line(PlanNode node) {
        return node.accept(LINES);
    }

    private static void draw(PlanNode node, int depth, StringBuilder text) {
        text.append("  ".repeat(depth)).append(line(node)).append('\n');
        node.inputs().forEach(input -> draw(input, depth + 1, text));
    }

    @Override
    public String scan(Scan node) {
        return "Scan " + node.source() + " " + list(names(node)) + " from the "
                + (node.fromBeginning() ? "beginning" : "end") + timedBy(node.time(), node)
                + (node.verifiesHash() ? ", checking where keys lie" : "");
    }

    @Override
    public String tableRead(TableRead node) {
        List<String> bounds = node.bounds().stream()
                .map(bound -> ExprPrinter.print(bound, names(node)))
                .toList();
        String what = node.keys() == null
                ? (bounds.isEmpty() ? "Read all of " : "Read ")
                : "Look up " + count(node.keys().size(), node.isLookup() ? "key" : "partial key") + " in ";
        return what + node.table() + (bounds.isEmpty() ? "" : " within " + list(bounds));
    }

    @Override
    public String givenRows(GivenRows node) {
        return node.table() == null ? "Make one row" : "Read the system table " + node.table();
    }

    @Override
    public String collect(Collect node) {
        return "Collect " + (node.limit() == Collect.ALL ? "all rows" : count(node.limit(), "row"))
                + (node.offset() == 0 ? "" : " after " + node.offset())
                + (node.orderBy().isEmpty() ? "" : order(node.orderBy(), node));
    }

    @Override
    public String finiteJoin(FiniteJoin node) {
        List<String> names = names(node);
        return "Hash join (" + node.kind() + ") on "
                + list(node.conditions().stream()
                        .map(condition -> ExprPrinter.print(condition, names))
                        .toList());
    }

    @Override
    public String receive(Receive node) {
        return "Receive " + list(names(node)) + " from stage " + node.stage();
    }

    @Override
    public String filter(Filter node) {
        return "Filter " + ExprPrinter.print(node.condition(), names(node));
    }

    @Override
    public String project(Project node) {
        List<String> input = names(node.input());
        List<String> columns = new ArrayList<>();
        for (int position = 0; position < node.names().size(); position++) {
            String value = ExprPrinter.print(node.expressions().get(position), input);
            String name = node.names().get(position);
            columns.add(value.equals(name) ? name : value + " AS " + name);
        }
        return "Project " + list(columns);
    }

    @Override
    public String aggregate(Aggregate node) {
        List<String> calls = node.calls().stream()
                .map(call -> node.phase() == Aggregate.Phase.MERGE ? call.function() : call(call, node.input()))
                .toList();
        String verb = switch (node.phase()) {
            case WHOLE -> "Aggregate ";
            case PARTIAL -> "Partially aggregate ";
            case MERGE -> "Merge ";
        };
        return verb + list(calls) + " by " + names(node.groupBy(), node.input())
                + (node.window() == null ? "" : window(node.window())) + ttl(node.ttlMillis());
    }

    @Override
    public String rank(Rank node) {
        return (node.appends() ? "Keep the first row" : "Keep " + node.numbering() + " up to " + node.limit())
                + ordering(node, node.orderBy())
                + ttl(node.ttlMillis());
    }

    @Override
    public String over(Over node) {
        List<String> calls = node.calls().stream()
                .map(each ->
                        call(each.aggregate(), node.input()) + (each.frame().range() ? " range " : " rows ")
                                + bound(each.frame().start()) + ".."
                                + bound(each.frame().end()))
                .toList();
        return (node.appends() ? "Append " : "Maintain ")
                + list(calls)
                + ordering(node, node.orderBy())
                + ttl(node.ttlMillis());
    }

    @Override
    public String changes(Changes node) {
        return "List changes";
    }

    private static String bound(long distance) {
        return Math.abs(distance) == Over.Frame.UNBOUNDED ? "" : Long.toString(distance);
    }

    private static String ordering(Grouping node, List<SortKey> keys) {
        return " by " + names(node.groupBy(), node.input()) + order(keys, node.input());
    }

    private static String order(List<SortKey> keys, PlanNode input) {
        List<String> names = names(input);
        return " in order of "
                + list(keys.stream()
                        .map(key -> names.get(key.column()) + (key.descending() ? " DESC" : ""))
                        .toList());
    }

    private static String ttl(long millis) {
        return millis == 0 ? "" : ", for " + duration(millis);
    }

    @Override
    public String join(Join node) {
        String verb = switch (node.kind()) {
            case INNER -> "Join";
            case LEFT -> "Left join";
            case RIGHT -> "Right join";
            case FULL -> "Full join";
        };
        return verb + " on " + names(node.leftKey(), node.left()) + " = " + names(node.rightKey(), node.right())
                + (node.condition() == null ? "" : " and " + ExprPrinter.print(node.condition(), names(node)))
                + (node.within() == null ? "" : within(node.within(), node.kind()))
                + (node.method() == Join.Method.VERSIONED
                        ? ", as of each row's time" + ttl(node.strategy().historyMillis())
                        : "")
                + switch (node.supply()) {
                    case IN_STEP -> "";
                    case FIRST -> ", with the table loaded first";
                    case COPIED -> ", with a whole copy of the table";
                };
    }

    private static String within(Within within, Join.Kind kind) {
        if (within.isUnbounded()) {
            return " at any time";
        }
        String padding = within.padding() == Within.Padding.AT_ONCE
                ? ", padded at once"
                : ", padded after a grace of " + duration(within.graceMillis());
        return " within (" + duration(within.beforeMillis()) + " before, " + duration(within.afterMillis())
                + " after, retention " + duration(within.retentionMillis()) + (kind == Join.Kind.INNER ? "" : padding)
                + ")";
    }

    @Override
    public String union(Union node) {
        return "Union";
    }

    @Override
    public String numbered(Numbered node) {
        return "Number rows by " + names(node.groupBy(), node.input());
    }

    @Override
    public String foreignKeyStep(ForeignKeyStep node) {
        String foreignKey = names(node.foreignKey(), node);

        return switch (node.step()) {
            case SUBSCRIBE -> "Follow foreign key " + foreignKey;
            case ANSWER ->
                (node.outer() ? "Left join" : "Join") + " on foreign key " + foreignKey + " = "
                        + names(node.rightKey(), node);
            case SETTLE -> "Keep the newest result by " + names(node.traits().key(), node);
        };
    }

    @Override
    public String processorCall(ProcessorCall node) {
        List<String> input = names(node.input());
        return "Process by " + list(node.groupBy().stream().map(input::get).toList()) + " with "
                + ExprPrinter.print(node.call(), input);
    }

    @Override
    public String await(Await node) {
        List<String> input = names(node.input());
        return "Await "
                + list(node.expressions().stream()
                        .map(value -> ExprPrinter.print(value, input))
                        .toList());
    }

    @Override
    public String unnest(Unnest node) {
        List<String> input = names(node.input());
        return "Unnest "
                + list(node.arrays().stream()
                        .map(array -> ExprPrinter.print(array, input))
                        .toList());
    }

    @Override
    public String materialize(Materialize node) {
        return "Store rows by " + names(node.traits().key(), node) + ttl(node.ttlMillis());
    }

    @Override
    public String repartition(Repartition node) {
        if (node.gathers()) {
            return "Gather from where the rows are read";
        }
        return "Repartition by " + names(node.partitioning().columns(), node) + " into "
                + count(node.partitioning().partitions(), "partition");
    }

    @Override
    public String sink(Sink node) {
        return "Write to topic " + node.topic() + " with key "
                + names(node.traits().key(), node) + timedBy(node.time(), node);
    }

    private static String call(AggregateCall call, PlanNode input) {
        List<String> names = names(input);
        // What a core aggregate has as settings comes from the semantics, not from the user.
        List<Expr> written = CoreAggregate.named(call.function()).isPresent() ? List.of() : call.settings();
        List<String> arguments = Stream.concat(
                        call.plain().arguments().stream().map(names::get),
                        written.stream().map(setting -> ExprPrinter.print(setting, names)))
                .toList();
        boolean distinct = call.distinct() != AggregateCall.Distinct.NO && call.refold() == null;
        return call.function() + (distinct ? "(DISTINCT " : "(")
                + (arguments.isEmpty() ? "*" : String.join(", ", arguments)) + ")"
                + (call.filtered()
                        ? " FILTER "
                                + names.get(
                                        call.arguments().get(call.arguments().size() - 1))
                        : "");
    }

    private static String window(WindowSpec window) {
        return " in " + window.kind().name().toLowerCase(Locale.ROOT) + " windows ("
                + (window.kind() == WindowSpec.Kind.SESSION ? "gap " : "size ") + duration(window.sizeMillis())
                + (window.kind() == WindowSpec.Kind.HOPPING ? ", advance " + duration(window.advanceMillis()) : "")
                + ", grace " + duration(window.graceMillis()) + ", retention " + duration(window.retentionMillis())
                + (window.processingTime() ? ", by processing time" : "")
                + (window.emitFinal() ? ", final results only)" : ")");
    }

    /** In the largest unit that gives a whole number. */
    private static String duration(long millis) {
        TimeUnit unit = Stream.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES, TimeUnit.SECONDS)
                .filter(candidate -> millis > 0 && millis % candidate.toMillis(1) == 0)
                .findFirst()
                .orElse(TimeUnit.MILLISECONDS);
        String plural = unit.name().toLowerCase(Locale.ROOT);
        return count(millis / unit.toMillis(1), plural.substring(0, plural.length() - 1));
    }

    private static String timedBy(@Nullable TimeColumn time, PlanNode node) {
        return time == null ? "" : ", timed by " + names(node).get(time.column());
    }

    private static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    private static String names(List<Integer> columns, PlanNode node) {
        return list(columns.stream().map(names(node)::get).toList());
    }

    private static List<String> names(PlanNode node) {
        return node.traits().schema().stream().map(Column::name).toList();
    }

    private static String list(List<String> items) {
        return "[" + String.join(", ", items) + "]";
    }
}
