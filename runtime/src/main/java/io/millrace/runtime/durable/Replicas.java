package io.millrace.runtime.durable;

import io.millrace.runtime.slot.Roster;
import io.millrace.runtime.slot.SlotCopy;
import io.millrace.runtime.slot.SlotMap;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which nodes can serve reads of a task's state, and whether this one can. It never blocks. What it says of
 * other nodes is a hint: one that turns out unable must refuse, and be asked again or passed over. Thread-safe.
 */
public final class Replicas {
    /**
     * A node that should have a task's state.
     *
     * @param endpoint the URL of its HTTP API, with no trailing slash
     * @param local whether it is this node
     * @param owner false for a standby
     */
    public record Server(String nodeId, String endpoint, boolean local, boolean owner) {}

    /**
     * This node's copy of a task's state.
     *
     * @param owner whether the task runs here. Otherwise the copy may be read only by a query that allows standbys
     * @param lag how many changelog offsets it is behind the last commit; 0 for the owner
     */
    public record Copy(boolean owner, long lag) {}

    private static final Optional<Copy> OWNED = Optional.of(new Copy(true, 0));

    private final Roster roster;
    private final LocalCopies copies;
    private final Map<TaskId, TaskState> readable;

    public Replicas(Roster roster, LocalCopies copies, Map<TaskId, TaskState> readable) {
        this.roster = roster;
        this.copies = copies;
        this.readable = readable;
    }

    /** The owner first, then the standbys. It may be empty, or lack the owner, while nodes come and go. */
    public List<Server> servers(TaskSpec task) {
        SlotMap map = roster.map();
        Stream<SlotMap.Node> followers =
                task.changelogTopic() == null ? Stream.of() : map.followers(task.slot()).stream();
        return Stream.concat(
                        map.owner(task.slot()).stream().map(node -> server(node, true)),
                        followers.map(node -> server(node, false)))
                .filter(server -> server.local() || !server.endpoint().isEmpty())
                .toList();
    }

    private Server server(SlotMap.Node node, boolean owner) {
        return new Server(node.id(), node.endpoint(), roster.isLocal(node), owner);
    }

    /**
     * Null unless the task runs here and may be read. It is the same object for as long as that stays so. A worker that
     * is stuck cannot withdraw its offer, but its siblings know where the slot has gone.
     */
    public @Nullable Object permit(TaskSpec task) {
        TaskState state = readable.get(task.id());
        return state != null && state.isClaimed() && isOwner(task) ? state : null;
    }

    /**
     * Empty if this node cannot serve the task now. Ask before taking a snapshot, which is then at least as new. A
     * standby that is becoming the owner goes on serving as a standby until the task runs.
     */
    public Optional<Copy> local(TaskSpec task) {
        if (permit(task) != null) {
            return OWNED;
        }
        if (task.changelogTopic() == null || !(roster.owns(task.slot()) || roster.follows(task.slot()))) {
            return Optional.empty();
        }
        LocalPosition position = copies.position(task);
        long lag = position == null || position.checkpoint() == null ? SlotCopy.UNKNOWN : copies.lag(task, position);
        return lag == SlotCopy.UNKNOWN ? Optional.empty() : Optional.of(new Copy(false, lag));
    }

    /** How many changelog offsets this node would have to replay in order to run the task. */
    public long lag(TaskSpec task) {
        return copies.lag(task, copies.position(task));
    }

    /** The cluster's nodes and slots. */
    public SlotMap map() {
        return roster.map();
    }

    public boolean isOwner(TaskSpec task) {
        return roster.owns(task.slot());
    }

    /** The URL of this node's HTTP API; empty until it listens. */
    public String endpoint() {
        return roster.endpoint();
    }

    /** Not null while another node gives this one's address as its own, so that one of them cannot be reached. */
    public @Nullable String addressProblem() {
        String own = endpoint();
        return !own.isEmpty()
                        && map().nodes().stream()
                                .anyMatch(node ->
                                        !roster.isLocal(node) && node.endpoint().equals(own))
                ? "two nodes have the address " + own + ". Give each its own, with --bind or ksql.advertised.listener"
                : null;
    }

    public String nodeId() {
        return roster.nodeId();
    }
}
