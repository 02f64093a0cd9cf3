package io.millrace.runtime.simulation;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The consumer as a member of a group, under the cooperative protocol. It reads no records. */
final class FakeMember extends FakeReader<byte[]> {
    private final String groupId;
    private final String instanceId;
    private final int sessionMillis;
    private final int maxPollMillis;
    private final ConsumerPartitionAssignor assignor;
    private final Set<TopicPartition> owned = new LinkedHashSet<>();
    private List<String> topics = List.of();
    private ConsumerRebalanceListener listener;
    private FakeGroup.Member member;
    private int generation = -1;
    private boolean mustJoin;
    private long polledMillis;

    FakeMember(Incarnation node, Map<String, Object> settings) {
        super(node, settings, new ByteArrayDeserializer());
        groupId = (String) settings.get("group.id");
        instanceId = (String) settings.get("group.instance.id");
        sessionMillis = (Integer) settings.get("session.timeout.ms");
        maxPollMillis = (Integer) settings.get("max.poll.interval.ms");
        Class<?> type = (Class<?>) ((List<?>) settings.get("partition.assignment.strategy")).get(0);
        assignor = (ConsumerPartitionAssignor) Facade.construct(type);
        ((Configurable) assignor).configure(settings);
    }

    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        this.topics = List.copyOf(topics);
        this.listener = listener;
    }

    public Set<String> subscription() {
        return Set.copyOf(topics);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return Set.copyOf(owned);
    }

    public void enforceRebalance(String reason) {
        mustJoin = true;
    }

    @SuppressWarnings("removal") // A fake has no other way to make one.
    public ConsumerGroupMetadata groupMetadata() {
        return new ConsumerGroupMetadata(groupId, generation, member == null ? "" : member.id, Optional.of(instanceId));
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        polledMillis = world.now();
        // News comes with a heartbeat, so not at every poll.
        if (!topics.isEmpty() && node.isConnected() && !world.oneIn(3)) {
            advance();
        }
        return ConsumerRecords.empty();
    }

    private void advance() {
        FakeGroup group = kafka.group;
        if (member != null && member.result != null) {
            take(member.result);
        } else if (member != null && !group.knows(member)) {
            member = null;
            generation = -1;
            listener.onPartitionsLost(List.copyOf(owned));
            owned.clear();
        } else if (member != null && group.mustDeal(member)) {
            world.pass(node, Point.DEALING_SLOTS);
            if (node.isConnected() && group.knows(member) && group.mustDeal(member)) {
                group.deal(assignor, cluster());
            }
        } else if (member == null || (!member.waiting && (mustJoin || group.isGathering()))) {
            join(group);
        }
    }

    private void join(FakeGroup group) {
        mustJoin = false;
        Subscription subscription = new Subscription(
                topics,
                assignor.subscriptionUserData(subscription()),
                List.copyOf(owned),
                generation,
                Optional.empty());
        if (member == null) {
            member = group.admit(
                    instanceId,
                    sessionMillis,
                    () -> node.isRunning() && node.isConnected() && world.now() - polledMillis < maxPollMillis,
                    subscription);
        } else {
            group.join(member, subscription);
        }
        world.pass(node, Point.JOINING_GROUP);
    }

    private void take(FakeGroup.Result result) {
        member.result = null;
        generation = result.generation();
        List<TopicPartition> assigned = result.assignment().partitions();
        List<TopicPartition> revoked =
                owned.stream().filter(slot -> !assigned.contains(slot)).toList();
        List<TopicPartition> added =
                assigned.stream().filter(slot -> !owned.contains(slot)).toList();
        if (!revoked.isEmpty()) {
            listener.onPartitionsRevoked(revoked);
            mustJoin = true;
        }
        assignor.onAssignment(
                new Assignment(assigned, result.assignment().userData().duplicate()), groupMetadata());
        owned.clear();
        owned.addAll(assigned);
        assign(owned);
        listener.onPartitionsAssigned(added);
        world.pass(node, Point.SLOTS_ASSIGNED);
    }

    private Cluster cluster() {
        List<PartitionInfo> partitions = kafka.topic(topics.get(0)).stream()
                .map(log -> new PartitionInfo(log.name.topic(), log.name.partition(), null, null, null))
                .toList();
        return new Cluster("simulated", List.of(), partitions, Set.of(), Set.of());
    }

    @Override
    public void close(CloseOptions options) {
        if (!owned.isEmpty()) {
            listener.onPartitionsRevoked(List.copyOf(owned));
        }
        if (member != null
                && node.isConnected()
                && options.groupMembershipOperation() == CloseOptions.GroupMembershipOperation.LEAVE_GROUP) {
            kafka.group.leave(member);
        }
        topics = List.of();
        polledMillis = -maxPollMillis;
    }
}
