package io.millrace.planner;

import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Partitioning.Hash;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.settings.Setting;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tells each scan of a query what can only be learnt from its topic and from the queries that write it. */
final class Surveys {
    private final Context context;

    Surveys(Context context) {
        this.context = context;
    }

    /** Streams start where the settings say. Tables are left alone, since part of a table is not that table. */
    PlanNode started(PlanNode root) {
        String from = context.settings().get(Setting.START_FROM).orElse("");
        return from.isEmpty() ? root : withScans(root, scan -> scan.traits().table() ? scan : started(scan, from));
    }

    private Scan started(Scan scan, String from) {
        boolean earliest = from.equalsIgnoreCase("earliest");
        return scan.startingAt(
                earliest,
                earliest || from.equalsIgnoreCase("latest")
                        ? List.of()
                        : context.topics().offsets(scan.topic(), StartText.parse(from, scan.topic())));
    }

    /** For a query that runs as one task for each partition. Topics are read only if it joins or groups. */
    PlanNode persistent(PlanNode root) {
        boolean gathers = root.walk()
                .anyMatch(node -> !(node instanceof Scan
                        || node instanceof Filter
                        || node instanceof Project
                        || node instanceof Unnest));
        return withScans(
                started(root),
                scan -> scan.surveyed(gathers ? hashToRead(source(scan)) : Hash.MURMUR2, isInterleaved(scan)));
    }

    /** For a query that goes on from the offsets and the state of another, with one source. */
    static PlanNode like(Scan running, PlanNode root) {
        Scan.Survey survey = running.survey();
        return withScans(
                root,
                scan -> scan.startingAt(running.fromBeginning(), survey.startOffsets())
                        .surveyed(survey.hash(), survey.interleaved()));
    }

    /** A query that adds to a topic places its keys as the others do. */
    Hash hashToWrite(Source sink) {
        return hashOf(sink).filter(Hash.CRC32::equals).orElse(Hash.MURMUR2);
    }

    /** A key that cites its schema moves to another partition when its producer takes up a new version. */
    private @Nullable Hash hashToRead(Source source) {
        return source.keyFormat().citesSchemas()
                        && source.origin() != Source.Origin.DERIVED
                        && source.handling().partitioner() == null
                ? Hash.UNKNOWN
                : hashOf(source).orElse(null);
    }

    /** Empty if there is no telling yet. */
    private Optional<Hash> hashOf(Source source) {
        return Optional.ofNullable(source.handling().partitioner())
                .or(() -> source.keyFormat().isCaptured()
                        ? Optional.of(Hash.UNKNOWN)
                        : context.topics().hashOf(source))
                .or(() -> Optional.of(Hash.MURMUR2).filter(ours -> source.origin() == Source.Origin.DERIVED));
    }

    private Source source(Scan scan) {
        return context.catalog().source(scan.source()).orElseThrow();
    }

    private boolean isInterleaved(Scan scan) {
        if (scan.traits().table()) {
            return false;
        }
        List<StagedPlan> writers = context.catalog().allQueries().stream()
                .map(PersistentQuery::plan)
                .filter(plan -> plan.lastStage().root() instanceof Sink sink
                        && sink.topic().equals(scan.topic()))
                .toList();
        if (writers.size() != 1) {
            return writers.size() > 1
                    || (source(scan).origin() == Source.Origin.DERIVED
                            && scan.traits().partitioning().partitions() > 1);
        }
        // A query that keeps its keys still moves them, if another hash placed them.
        StagedPlan writer = writers.get(0);
        return writer.interleavesOutput()
                || (writer.lastStage().leaves().get(0) instanceof Scan read
                        && hashOf(source(read)).orElse(Hash.MURMUR2) != Hash.MURMUR2);
    }

    private static PlanNode withScans(PlanNode node, UnaryOperator<Scan> change) {
        return node instanceof Scan scan
                ? change.apply(scan)
                : node.withInputs(node.inputs().stream()
                        .map(input -> withScans(input, change))
                        .toList());
    }
}
