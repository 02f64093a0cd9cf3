package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.durable.ChangelogReader.Replay;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.TaskFailure;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps copies of the tasks in the slots that this node follows, as a standby or to warm up, by tailing their
 * changelogs on its own thread. It gives way to a worker that claims a task's state, and never takes it from one.
 */
public final class Standbys extends ClientThread {
    private static final Logger LOG = LoggerFactory.getLogger(Standbys.class);
    private static final int REVIEW_INTERVAL_MILLIS = 250;
    private static final long RETRY_MILLIS = 5_000;
    /** A quiet copy is still current. Left to age, it would be distrusted. */
    private static final long RENEWAL_MILLIS = 60_000;

    private record Follower(Replay replay, long startedMillis) {}

    private final Services services;
    private final Platform platform;
    private final ChangelogReader reader;
    private final Map<TaskId, Follower> followers = new LinkedHashMap<>();
    private long reviewedMillis;

    public Standbys(Services services, long budgetBytes) {
        super("millrace-standbys");
        this.services = services;
        this.platform = services.kafka().platform();
        this.reader = new ChangelogReader(services.kafka(), "standbys", REVIEW_INTERVAL_MILLIS, budgetBytes);
        this.reviewedMillis = platform.steadyMillis();
    }

    @Override
    protected void step() throws InterruptedException {
        if (reader.isIdle()) {
            platform.sleep(100);
        }
        reader.poll(Duration.ofMillis(100));
        if (platform.steadyMillis() - reviewedMillis >= REVIEW_INTERVAL_MILLIS
                && services.board().isLoaded()) {
            reviewedMillis = platform.steadyMillis();
            review();
        }
    }

    private void review() {
        Set<TaskId> unwanted = new HashSet<>(followers.keySet());
        for (TaskSpec task : wanted()) {
            unwanted.remove(task.id());
            Follower follower = followers.get(task.id());
            if (follower != null && !follower.replay().result.isDone()) {
                follower.replay().attempt(() -> markIfLevel(task, follower.replay()));
            } else if (follower == null || reviewedMillis - follower.startedMillis() >= RETRY_MILLIS) {
                end(task.id());
                follow(task);
            }
        }
        unwanted.forEach(this::end);
    }

    private List<TaskSpec> wanted() {
        Set<Integer> slots = services.roster().followed();
        return slots.isEmpty()
                ? List.of()
                : TaskSpec.allOf(services.deployments().current().values()).stream()
                        .filter(task -> task.changelogTopic() != null
                                && task.deployment().state() != Deployment.State.STOPPING
                                && slots.contains(task.slot()))
                        .toList();
    }

    private void follow(TaskSpec task) {
        TaskState state = services.database().claimIfFree(task.id());
        if (state == null) {
            return;
        }
        try {
            // The board may be behind a copy that this node has just written as the owner.
            LocalPosition found = LocalPosition.of(state);
            long target = Math.max(
                    task.committed(services.board()).changelogOffset(), found == null ? -1 : found.changelogOffset());
            LocalPosition from = LocalPosition.resume(state, task.restoreTopicId(), target, platform.wallMillis());
            Replay replay = new Replay(task.changelog(), state, from, Long.MAX_VALUE, Long.MAX_VALUE);
            followers.put(task.id(), new Follower(replay, reviewedMillis));
            reader.begin(replay);
        } catch (StateException | TaskFailure e) {
            state.release();
            LOG.debug("Cannot follow {} now", task, e);
        }
    }

    /** A copy that holds all of the last commit gets its checkpoint, which makes it readable and warm. */
    private void markIfLevel(TaskSpec task, Replay replay) {
        Checkpoint committed = task.committed(services.board());
        LocalPosition stored = replay.stored();
        Checkpoint marked = stored.checkpoint();
        long nowMillis = platform.wallMillis();
        if ((marked == null
                        || marked.changelogOffset() != committed.changelogOffset()
                        || marked.clockMillis() != committed.clockMillis()
                        || nowMillis - stored.currentAtMillis() >= RENEWAL_MILLIS)
                && reader.storedUpTo(replay) >= committed.changelogOffset()) {
            long offset = Math.max(stored.changelogOffset(), committed.changelogOffset());
            replay.store(new LocalPosition(stored.topicId(), offset, nowMillis, committed));
        }
    }

    private void end(TaskId task) {
        Follower follower = followers.remove(task);
        if (follower != null) {
            follower.replay().result.cancel(false);
            follower.replay().state.release();
        }
    }

    @Override
    protected void release() {
        reader.close();
    }
}
