package io.millrace.runtime.status;

import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.slot.SlotMap;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.status.InputStatus.Bounds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;

/**
 * Says how the cluster's nodes and queries are doing. It goes by the slot map and the checkpoints, which every node
 * has, so it asks no other node and knows as much of a dead one's tasks. Its own thread watches the inputs grow, and
 * keeps the {@link LagGroups}. Thread-safe.
 */
public final class Monitor extends ClientThread {
    private static final long ROUND_MILLIS = 5_000;
    private static final long REMEMBER_NODES_MILLIS = 600_000;

    private final KafkaAccess kafka;
    private final Admin admin;
    private final Platform platform;
    private final Supplier<ClusterState> state;
    private final Function<Deployment, List<TaskReport>> reports;
    private final Replicas replicas;
    private final LagGroups groups;
    private final Map<TopicPartition, Growth> growths = new ConcurrentHashMap<>();

    /** By address. */
    private final Map<String, NodeStatus> nodes = new TreeMap<>();

    private volatile Map<TaskId, List<InputStatus>> lastRound = Map.of();
    private long roundMillis;

    public Monitor(
            KafkaAccess kafka,
            Admin admin,
            Supplier<ClusterState> state,
            Function<Deployment, List<TaskReport>> reports,
            Replicas replicas) {
        super("millrace-monitor");
        this.kafka = kafka;
        this.admin = admin;
        this.platform = kafka.platform();
        this.state = state;
        this.reports = reports;
        this.replicas = replicas;
        this.groups = new LagGroups(kafka, admin);
        this.roundMillis = platform.steadyMillis();
    }

    /** The members, and those that have left in the last minutes. Does not block. */
    public synchronized List<NodeStatus> nodes() {
        long nowMillis = platform.wallMillis();
        SlotMap map = replicas.map();
        nodes.values()
                .removeIf(node -> nowMillis - node.seenMillis() > REMEMBER_NODES_MILLIS
                        || map.node(node.id()).isPresent());
        nodes.replaceAll((address, node) -> node.gone());
        for (SlotMap.Node node : map.nodes()) {
            String address = address(node.id(), node.endpoint());
            nodes.put(
                    address,
                    new NodeStatus(
                            node.id(),
                            address,
                            NodeStatus.State.valueOf(node.state().name()),
                            node.id().equals(replicas.nodeId()),
                            nowMillis,
                            node.workers().size(),
                            map.slotsOf(node)));
        }
        return List.copyOf(nodes.values());
    }

    /** A node that is alone does not deal again just to tell itself its address. */
    private String address(String nodeId, String endpoint) {
        String url = nodeId.equals(replicas.nodeId()) ? replicas.endpoint() : endpoint;
        return url.isEmpty() ? nodeId : url.substring(url.indexOf("//") + 2);
    }

    /** The consumer group under which Kafka's tools show the query. */
    public String lagGroup(PersistentQuery query) {
        return kafka.lagGroup(query.id());
    }

    /** Of all nodes. Does not block. */
    public List<TaskSpec> tasks() {
        return TaskSpec.allOf(state.get().deployments().values());
    }

    /** Of every query, the hidden ones too. Waits for Kafka, but only for seconds. */
    public List<QueryStatus> measure() {
        ClusterState now = state.get();
        return measure(now, now.catalog().allQueries());
    }

    /** The ends of the inputs are fetched after the checkpoints are read, so a lag is never too small. */
    public List<QueryStatus> measure(ClusterState cluster, Collection<PersistentQuery> queries) {
        List<QueryStatus> committed =
                queries.stream().map(query -> glance(cluster, query)).toList();
        Map<TopicPartition, Bounds> bounds = PartitionBounds.fetch(admin, partitionsOf(committed));
        long nowMillis = platform.steadyMillis();
        bounds.forEach((partition, known) ->
                growths.computeIfAbsent(partition, unused -> new Growth()).note(known.end(), nowMillis));
        return committed.stream()
                .map(query -> query.withInputs(task -> within(bounds, task, nowMillis)))
                .toList();
    }

    /** Like {@link #measure()}, but does not block: how far each task is in its inputs is as of the last round. */
    public List<QueryStatus> recent() {
        ClusterState now = state.get();
        Map<TaskId, List<InputStatus>> known = lastRound;
        return now.catalog().allQueries().stream()
                .map(query -> glance(now, query)
                        .withInputs(task -> known.getOrDefault(task.spec().id(), task.inputs())))
                .toList();
    }

    /** Does not block, and so knows no lag. */
    public QueryStatus glance(ClusterState cluster, PersistentQuery query) {
        Deployment deployment = cluster.deployment(query.number());
        return new QueryStatus(
                query,
                deployment,
                reports.apply(deployment).stream()
                        .map(report -> task(deployment, report))
                        .toList());
    }

    private TaskStatus task(Deployment deployment, TaskReport report) {
        TaskSpec spec = new TaskSpec(deployment, report.stage(), report.partition());
        Map<Boolean, List<String>> servers = replicas.servers(spec).stream()
                .collect(Collectors.partitioningBy(
                        Replicas.Server::owner,
                        Collectors.mapping(
                                server -> address(server.nodeId(), server.endpoint()), Collectors.toList())));
        return new TaskStatus(
                spec,
                report,
                servers.getOrDefault(true, List.of()).stream().findAny().orElse(null),
                servers.getOrDefault(false, List.of()),
                report.inputs().stream()
                        .map(input -> new InputStatus(
                                new TopicPartition(input.topic(), input.partition()), input.nextOffset(), null, 0))
                        .toList());
    }

    private List<InputStatus> within(Map<TopicPartition, Bounds> bounds, TaskStatus task, long nowMillis) {
        List<InputStatus> inputs = new ArrayList<>();
        for (InputStatus input : task.inputs()) {
            Bounds known = bounds.get(input.partition());
            // A task that has read nothing yet stands at the oldest record.
            long committed = known != null && input.committed() < 0 ? known.start() : input.committed();
            Growth growth = growths.get(input.partition());
            long waitedMillis = known == null || growth == null || committed >= known.end()
                    ? 0
                    : growth.waitedMillis(committed, nowMillis);
            inputs.add(new InputStatus(input.partition(), committed, known, waitedMillis));
        }
        return inputs;
    }

    private static Set<TopicPartition> partitionsOf(List<QueryStatus> queries) {
        return queries.stream()
                .flatMap(QueryStatus::inputs)
                .map(InputStatus::partition)
                .collect(Collectors.toSet());
    }

    @Override
    protected void step() throws InterruptedException {
        platform.sleep(100);
        if (platform.steadyMillis() - roundMillis < ROUND_MILLIS) {
            return;
        }
        roundMillis = platform.steadyMillis();
        nodes();
        List<QueryStatus> queries = measure();
        lastRound = queries.stream()
                .flatMap(query -> query.tasks().stream())
                .collect(Collectors.toMap(task -> task.spec().id(), TaskStatus::inputs));
        growths.keySet().retainAll(partitionsOf(queries));
        Set<String> ids = queries.stream().map(query -> query.query().id()).collect(Collectors.toSet());
        platform.telemetry().retain(ids);
        groups.retain(ids);
        // The owner of a query's first task speaks for it.
        groups.copy(
                queries.stream()
                        .filter(query -> replicas.isOwner(query.tasks().get(0).spec()))
                        .toList(),
                roundMillis);
    }

    @Override
    protected void release() {}
}
