package io.millrace.runtime.simulation;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;

/** The coordinator of a classic consumer group with static members, and its committed and pending offsets. */
final class FakeGroup {
    private enum Phase {
        STABLE,
        GATHERING,
        DEALING
    }

    record Result(int generation, Assignment assignment) {}

    static final class Member {
        final String instanceId;
        final String id;
        final int sessionMillis;
        final BooleanSupplier heartbeats;
        Subscription subscription;
        /** It has asked to join, and has had no answer. */
        boolean waiting;
        /** The answer, until its client takes it. */
        Result result;

        private Assignment assignment;
        private long heardMillis;

        Member(String instanceId, String id, int sessionMillis, BooleanSupplier heartbeats) {
            this.instanceId = instanceId;
            this.id = id;
            this.sessionMillis = sessionMillis;
            this.heartbeats = heartbeats;
        }
    }

    final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();

    private final World world;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Set<FakeKafka.Transaction> pending = new LinkedHashSet<>();
    private Phase phase = Phase.STABLE;
    private int generation;
    private int admitted;

    FakeGroup(World world) {
        this.world = world;
        world.every(250, this::expireSessions);
    }

    private void expireSessions() {
        for (Member member : List.copyOf(members.values())) {
            if (member.heartbeats.getAsBoolean()) {
                member.heardMillis = world.now();
            } else if (world.now() - member.heardMillis > member.sessionMillis) {
                leave(member);
            }
        }
    }

    boolean knows(Member member) {
        return members.get(member.instanceId) == member;
    }

    boolean isGathering() {
        return phase == Phase.GATHERING;
    }

    /** A restarted member of a stable group gets its predecessor's assignment, with no rebalance. */
    Member admit(String instanceId, int sessionMillis, BooleanSupplier heartbeats, Subscription subscription) {
        Member member = new Member(instanceId, instanceId + "-" + admitted++, sessionMillis, heartbeats);
        member.heardMillis = world.now();
        Member predecessor = members.put(instanceId, member);
        if (predecessor != null && phase == Phase.STABLE) {
            member.subscription = subscription;
            member.assignment = predecessor.assignment;
            member.result = new Result(generation, member.assignment);
        } else {
            join(member, subscription);
        }
        return member;
    }

    /** A follower that says nothing new causes no rebalance. */
    void join(Member member, Subscription subscription) {
        if (phase == Phase.STABLE && member != leader() && isSame(member.subscription, subscription)) {
            member.result = new Result(generation, member.assignment);
            return;
        }
        gather();
        member.subscription = subscription;
        member.waiting = true;
        dealIfGathered();
    }

    private static boolean isSame(Subscription old, Subscription now) {
        return old != null
                && old.userData().equals(now.userData())
                && old.generationId().equals(now.generationId())
                && old.ownedPartitions().equals(now.ownedPartitions());
    }

    void leave(Member member) {
        if (members.remove(member.instanceId, member)) {
            gather();
            dealIfGathered();
        }
    }

    private void gather() {
        if (phase == Phase.DEALING) {
            members.values().forEach(member -> member.waiting = false);
        }
        phase = Phase.GATHERING;
    }

    private void dealIfGathered() {
        if (!members.isEmpty() && members.values().stream().allMatch(member -> member.waiting)) {
            generation++;
            phase = Phase.DEALING;
        }
    }

    private Member leader() {
        return members.values().iterator().next();
    }

    boolean mustDeal(Member member) {
        return phase == Phase.DEALING && member == leader();
    }

    void deal(ConsumerPartitionAssignor assignor, Cluster cluster) {
        Map<String, Subscription> subscriptions = new TreeMap<>();
        for (Member member : members.values()) {
            Subscription said = member.subscription;
            Subscription copy = new Subscription(
                    said.topics(),
                    said.userData().duplicate(),
                    said.ownedPartitions(),
                    said.generationId().orElse(-1),
                    Optional.empty());
            copy.setGroupInstanceId(Optional.of(member.instanceId));
            subscriptions.put(member.id, copy);
        }
        Map<String, Assignment> dealt =
                assignor.assign(cluster, new GroupSubscription(subscriptions)).groupAssignment();
        for (Member member : members.values()) {
            member.assignment = dealt.get(member.id);
            member.result = new Result(generation, member.assignment);
            member.waiting = false;
        }
        phase = Phase.STABLE;
    }

    /** Checks the member and its generation, but not what it owns; and nothing at all if it names no member. */
    void addOffsets(
            FakeKafka.Transaction transaction, Map<TopicPartition, OffsetAndMetadata> added, ConsumerGroupMetadata by) {
        if (!by.memberId().isEmpty() || by.generationId() >= 0) {
            Member member = members.get(by.groupInstanceId().orElseThrow());
            if (member != null && !member.id.equals(by.memberId())) {
                throw new FencedInstanceIdException(member.instanceId);
            }
            if (member == null || by.generationId() != generation) {
                throw new CommitFailedException("unknown member or illegal generation");
            }
        }
        transaction.offsets.putAll(added);
        pending.add(transaction);
    }

    boolean isPending(TopicPartition partition) {
        return pending.stream().anyMatch(transaction -> transaction.offsets.containsKey(partition));
    }

    void mark(FakeKafka.Transaction transaction) {
        if (pending.remove(transaction) && transaction.committed) {
            offsets.putAll(transaction.offsets);
        }
    }
}
