package io.millrace.runtime.slot;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Telemetry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A worker's place in the group that deals out slots. It reads no records. It belongs to the worker's thread. */
public final class Membership implements AutoCloseable {
    /** Called from within {@link #poll}. */
    public interface Owner {
        void gained(int slot);

        /** Whatever was not committed is for the next owner to do again. */
        void lost(int slot);
    }

    private static final long ROUND_PATIENCE_MILLIS = 2_000;
    private static final long REVIEW_INTERVAL_MILLIS = 500;
    /** How long a dead node keeps its slots. A restart within it needs no rebalance. */
    private static final int SESSION_TIMEOUT_MILLIS = 8_000;

    /** How often within a minute it may be told that another has its identity, before it believes that. */
    private static final int MOST_FENCINGS = 3;

    private final Supplier<Consumer<byte[], byte[]>> newMember;
    private final Events events;
    private final Deque<Long> fencedMillis = new ArrayDeque<>();
    private Consumer<byte[], byte[]> consumer;
    private final String slotTopic;
    private final Telemetry telemetry;
    private final Roster roster;
    private final int worker;
    private boolean joining = true;
    private SlotMap map = SlotMap.EMPTY;
    private int generation = -1;
    private long reviewedMillis;
    private long expectedRoundMillis;

    /** It is a static member, so a quick restart keeps its slots. */
    public Membership(KafkaAccess kafka, Roster roster, int worker, Owner owner) {
        this.telemetry = kafka.platform().telemetry();
        this.roster = roster;
        this.worker = worker;
        String identity = Roster.identity(roster.nodeId(), worker);
        slotTopic = kafka.slotTopic();
        events = new Events(owner);
        Map<String, Object> settings = kafka.reader("member-" + identity);
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, kafka.group());
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, identity);
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, List.of(SlotAssignor.class));
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_TIMEOUT_MILLIS);
        // Members learn of a rebalance by heartbeat, and moving a slot takes two.
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 250);
        settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 60_000);
        // The heartbeat thread wakes this often, even when idle.
        settings.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, 50);
        settings.put(SlotAssignor.LISTENER, events);
        newMember = () -> {
            Consumer<byte[], byte[]> member = kafka.platform().consumer(settings, new ByteArrayDeserializer());
            member.subscribe(List.of(kafka.slotTopic()), events);
            return member;
        };
        consumer = newMember.get();
    }

    /** Takes part in any rebalance, without waiting. No transaction may be open. */
    public void poll(long nowMillis) {
        try {
            consumer.poll(Duration.ZERO);
        } catch (FencedInstanceIdException fenced) {
            joinAnew(fenced, nowMillis);
        }
        if (joining || map.complete()) {
            expectedRoundMillis = nowMillis + ROUND_PATIENCE_MILLIS;
        } else if (nowMillis >= expectedRoundMillis) {
            // Whoever gave up slots should have started the next round, but may have been restarted since.
            consumer.enforceRebalance("some slots have no owner");
            expectedRoundMillis = nowMillis + ROUND_PATIENCE_MILLIS;
        }
        if (worker == 0 && isSettled() && nowMillis - reviewedMillis >= REVIEW_INTERVAL_MILLIS) {
            reviewedMillis = nowMillis;
            String reason = roster.reasonToDeal();
            if (reason != null) {
                consumer.enforceRebalance(reason);
            }
        }
    }

    /**
     * A coordinator that wakes from a pause knows only the member ids from before it, and takes a newer one for another
     * process. A real twin fences this one again each time that it has joined.
     */
    private void joinAnew(FencedInstanceIdException fenced, long nowMillis) {
        fencedMillis.removeIf(earlier -> nowMillis - earlier > TimeUnit.MINUTES.toMillis(1));
        fencedMillis.add(nowMillis);
        if (fencedMillis.size() >= MOST_FENCINGS) {
            throw new FencedInstanceIdException(
                    "another process runs with a copy of this node's data directory. Start one of the two with an empty one",
                    fenced);
        }
        joining = true;
        events.onPartitionsRevoked(Set.copyOf(events.owned));
        Consumer<byte[], byte[]> old = consumer;
        consumer = newMember.get();
        old.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP)
                .withTimeout(Duration.ZERO));
    }

    /** While true nothing may be published, because the generation and the slots owned may not agree. */
    public boolean isJoining() {
        return joining;
    }

    /** Whether every slot in the cluster has an owner, as far as this member knows. */
    public boolean isSettled() {
        return !joining && map.complete();
    }

    /**
     * The proof of ownership for a transaction that writes to these slots. The coordinator checks the generation but
     * not who owns a partition, and checks nothing for a member without one, so the rest is asserted here.
     */
    public ConsumerGroupMetadata fence(Collection<Integer> slots) {
        ConsumerGroupMetadata metadata = consumer.groupMetadata();
        Set<TopicPartition> owned = consumer.assignment();
        if (joining
                || metadata.generationId() < 0
                || metadata.memberId().isEmpty()
                || !slots.stream().allMatch(slot -> owned.contains(new TopicPartition(slotTopic, slot)))) {
            throw new CommitFailedException("this worker is not sure to own its slots");
        }
        return metadata;
    }

    /**
     * Leaves the group, so that others need not wait out the session. The last node stays, because brokers make the
     * first member of an empty group wait.
     */
    @Override
    public void close() {
        consumer.close(CloseOptions.groupMembershipOperation(
                        map.nodes().size() == 1 && roster.state() == SlotMap.State.ACTIVE
                                ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                                : CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                .withTimeout(Duration.ofSeconds(2)));
    }

    private final class Events implements ConsumerRebalanceListener, SlotAssignor.Listener {
        private final Owner owner;
        private final Set<TopicPartition> owned = new LinkedHashSet<>();

        Events(Owner owner) {
            this.owner = owner;
        }

        @Override
        public Application joining() {
            joining = true;
            return roster.application(worker, generation, map);
        }

        @Override
        public List<Spread.Span> stages() {
            return roster.stages();
        }

        @Override
        public void dealt(SlotMap dealt, int inGeneration) {
            map = dealt;
            generation = inGeneration;
            if (worker == 0) {
                telemetry.rebalanced();
            }
            roster.dealt(dealt);
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> slots) {
            consumer.pause(slots);
            for (TopicPartition slot : slots) {
                // Any position will do. Without one, poll would look up committed offsets.
                consumer.seek(slot, 0);
                owned.add(slot);
                owner.gained(slot.partition());
            }
            joining = false;
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> slots) {
            slots.stream().filter(owned::remove).forEach(slot -> owner.lost(slot.partition()));
        }
    }
}
