package io.millrace.runtime.slot;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.slot.SlotMap.Node;
import io.millrace.runtime.slot.SlotMap.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's standing in the cluster: what its workers say when they join, and the map that they got. Thread-safe. */
public final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    private final String nodeId;
    private final int standbys;
    private final KafkaAccess kafka;
    private final Brokers brokers;
    private final Deployments deployments;
    private final Supplier<List<SlotCopy>> copies;

    private final Fitness fitness = new Fitness();
    private final Set<Integer> unableWorkers = ConcurrentHashMap.newKeySet();
    private volatile SlotMap map = SlotMap.EMPTY;
    private String logged = "";
    private volatile String endpoint = "";
    private volatile State state = State.ACTIVE;
    /** The stages whose spread was last judged. Only the node's first worker touches it. */
    private List<Spread.Span> judged = List.of();

    /** The slots that it has last asked to be spared. Likewise. */
    private Set<Integer> declaredUnfit = Set.of();

    /** {@code copies} tells what the node has of each slot's state. */
    public Roster(
            String nodeId,
            int standbys,
            KafkaAccess kafka,
            Brokers brokers,
            Deployments deployments,
            Supplier<List<SlotCopy>> copies) {
        this.nodeId = nodeId;
        this.standbys = standbys;
        this.kafka = kafka;
        this.brokers = brokers;
        this.deployments = deployments;
        this.copies = copies;
    }

    public String nodeId() {
        return nodeId;
    }

    /** Names a worker as a group member and as a producer. It is the same after a restart. */
    public static String identity(String nodeId, int worker) {
        return nodeId + "-" + worker;
    }

    public SlotMap map() {
        return map;
    }

    public boolean isLocal(Node node) {
        return node.id().equals(nodeId);
    }

    /** Says where other nodes reach this one's HTTP API. */
    public void advertise(String url) {
        endpoint = url;
    }

    /** Empty until this node listens. */
    public String endpoint() {
        return endpoint;
    }

    /** A node that has met a command which it cannot apply must leave its slots to others. */
    public State state() {
        return deployments.isHalted() ? State.RETIRED : state;
    }

    public void become(State next) {
        state = next;
    }

    /** While any worker is unable to commit or store, the node asks to be spared all slots. */
    public void setAble(int worker, boolean able) {
        if (able) {
            unableWorkers.remove(worker);
        } else if (unableWorkers.add(worker) && hasSuccessor()) {
            LOG.warn("This node cannot start transactions or write to its disk. Others take its work until it can");
        }
    }

    /** Whether another node could take this one's slots. */
    public boolean hasSuccessor() {
        return map.nodes().stream().anyMatch(node -> !isLocal(node) && node.state() == State.ACTIVE);
    }

    public boolean owns(int slot) {
        return map.owner(slot).filter(this::isLocal).isPresent();
    }

    /** Whether it is to keep a copy of a slot that it does not own. */
    public boolean follows(int slot) {
        return map.followers(slot).stream().anyMatch(this::isLocal);
    }

    public Set<Integer> followed() {
        return slots().filter(this::follows).boxed().collect(Collectors.toSet());
    }

    /** Whether every slot has reached another node. */
    public boolean isRelieved() {
        return map.complete() && slots().noneMatch(this::owns);
    }

    Application application(int worker, int generation, SlotMap last) {
        Node self = new Node(nodeId, endpoint, state(), List.of(worker));
        return new Application(self, standbys, copies.get(), List.copyOf(unfitSlots()), generation, last);
    }

    private Set<Integer> unfitSlots() {
        return unableWorkers.isEmpty()
                ? fitness.unfitSlots(deployments.current())
                : slots().boxed().collect(Collectors.toSet());
    }

    List<Spread.Span> stages() {
        List<Spread.Span> spans = new ArrayList<>();
        for (Deployment query : new TreeMap<>(deployments.current()).values()) {
            for (int stage = 0; stage < query.stages().size(); stage++) {
                Deployment.Placement placement = query.stages().get(stage);
                int tasks = query.plan().stages().get(stage).partitions();
                spans.add(new Spread.Span(placement.slotBase(), tasks, placement.slotCount()));
            }
        }
        return spans;
    }

    /** Takes note of a new map, and ends the open transactions of vanished workers whose slots come here. */
    synchronized void dealt(SlotMap next) {
        SlotMap before = map;
        map = next;
        Set<String> vanished = new TreeSet<>();
        slots().filter(this::owns)
                .forEach(slot -> before.owner(slot).ifPresent(former -> {
                    int worker = before.place(slot).worker();
                    if (!isLocal(former)
                            && next.node(former.id())
                                    .filter(node -> node.workers().contains(worker))
                                    .isEmpty()) {
                        vanished.add(kafka.prefix() + identity(former.id(), worker));
                    }
                }));
        if (!vanished.isEmpty()) {
            brokers.fence(vanished);
        }
        String standing = "This node is one of %d. Of %d slots it owns %d and follows %d"
                .formatted(
                        next.nodes().size(),
                        next.places().size(),
                        slots().filter(this::owns).count(),
                        followed().size());
        if (next.complete() && !standing.equals(logged) && (next.nodes().size() > 1 || !logged.isEmpty())) {
            logged = standing;
            LOG.info("{}", standing);
        }
    }

    /** Why the slots should be dealt again, if they should. A restart alone does not make the group deal. */
    @Nullable
    String reasonToDeal() {
        SlotMap known = map;
        Node self = known.node(nodeId).orElse(null);
        if (self == null || self.state() != state()) {
            return "a node's state has changed";
        }
        if (known.nodes().size() == 1) {
            return null;
        }
        if (!endpoint.isEmpty() && !endpoint.equals(self.endpoint())) {
            return "a node's address has changed";
        }
        if (standbys > 0
                && state() == State.ACTIVE
                && hasSuccessor()
                && known.followers(0).isEmpty()) {
            return "standbys are wanted";
        }
        Set<Integer> unfit = unfitSlots();
        boolean worse = !declaredUnfit.containsAll(unfit);
        declaredUnfit = unfit;
        if (worse) {
            return "a node cannot run some slots";
        }
        int[] awaited = slots().filter(slot ->
                        !owns(slot) && !unfit.contains(slot) && known.heir(slot).equals(Optional.of(self)))
                .toArray();
        List<SlotCopy> held = awaited.length == 0 ? List.of() : copies.get();
        if (Arrays.stream(awaited)
                .anyMatch(slot -> slot >= held.size() || held.get(slot).lag() <= SlotCopy.WARM_LAG)) {
            return "a copy is warm";
        }
        if (self.equals(known.nodes().get(0)) && !stages().equals(judged)) {
            judged = stages();
            return SlotDealer.isEven(known, judged) ? null : "tasks are spread unevenly";
        }
        return null;
    }

    private IntStream slots() {
        return IntStream.range(0, map.places().size());
    }
}
