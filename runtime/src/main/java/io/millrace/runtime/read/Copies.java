package io.millrace.runtime.read;

import io.millrace.planner.plan.Materialize;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which nodes hold a partition of a table, and whether this one's copy may be read. Thread-safe. */
final class Copies {
    /** Stands for this node in a list of endpoints. */
    static final String HERE = "";

    private static final long SUSPICION_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Services services;

    /** When each of the nodes that failed to answer did so. */
    private final Map<String, Long> suspects = new ConcurrentHashMap<>();

    Copies(Services services) {
        this.services = services;
    }

    Database database() {
        return services.database();
    }

    /** Null unless the task runs here and may be read. It is the same object for as long as that stays so. */
    @Nullable
    Object permit(Fragment fragment, int partition) {
        return services.replicas().permit(fragment.spec(partition));
    }

    boolean hasStandby(Fragment fragment, int partition) {
        return services.replicas().local(fragment.spec(partition)).isPresent();
    }

    /** Whom to ask, best first: the owner, then its standbys, and last any of them that has just failed to answer. */
    List<String> holders(Demand demand, int partition) {
        if (permit(demand.fragment(), partition) != null) {
            return List.of(HERE);
        }
        return services.replicas().servers(demand.fragment().spec(partition)).stream()
                .filter(server -> demand.standbys() || (server.owner() && !server.local()))
                .map(server -> server.local() ? HERE : server.endpoint())
                .sorted(Comparator.comparing(suspects()::contains))
                .toList();
    }

    /** Why a holder may have refused a request. */
    String reasonForRefusal(String holder) {
        String clash = services.replicas().addressProblem();
        return clash != null && holder.equals(services.replicas().endpoint())
                ? clash
                : "the copy on " + (holder.equals(HERE) ? "this node" : holder) + " is loading, or too far behind";
    }

    void suspect(String endpoint) {
        suspects.put(endpoint, System.nanoTime());
    }

    private Set<String> suspects() {
        suspects.values().removeIf(since -> System.nanoTime() - since > SUSPICION_NANOS);
        return Set.copyOf(suspects.keySet());
    }

    /** For each partition, how far a copy must be to lag no more than so many offsets behind the last commit. */
    List<Long> floors(Fragment fragment, long maxLag) {
        return IntStream.range(0, fragment.partitions)
                .mapToObj(partition -> services.board().latest(fragment.keeper, fragment.stage, partition))
                .map(last -> last == null ? -1 : Math.max(0, progress(fragment, Checkpoint.decode(last))) - maxLag)
                .toList();
    }

    /** How many offsets of the topic that it restores from are reflected in a task's state. */
    static long progress(Fragment fragment, Checkpoint checkpoint) {
        return fragment.keeper.stages().get(fragment.stage).changelogTopic() == null
                ? checkpoint.inputs().get(0).offset()
                : checkpoint.changelogOffset() + 1;
    }

    /** Throws unless waiting longer for a partition makes sense. */
    void checkHope(Fragment fragment, int partition) {
        String table = fragment.read.table();
        Deployment current = services.deployments().current().get(fragment.keeper.number());
        if (current == null || current.state() == Deployment.State.STOPPING) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the query that kept table %s has just been stopped", table);
        }
        if (!fragment.fits(current)) {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("table %s was replaced while it was read", table);
        }
        TaskReport report = new TaskSpec(current, fragment.stage, partition).report(services.board());
        if (report.status() == TaskReport.Status.FAILED) {
            SqlException failure = SqlException.of(ErrorCode.QUERY_FAILED)
                    .because(
                            "table %s is not current, because query %s failed: %s",
                            table, current.queryId(), report.error());
            // Nobody wrote such a query, and no statement takes its id.
            throw current.plan().lastStage().root() instanceof Materialize
                    ? failure.hint(
                            "That query only keeps %s readable. To start it afresh, drop the table without DELETE TOPIC, and create it again.",
                            table)
                    : failure;
        }
    }
}
