package io.millrace.runtime.slot;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Lets the Kafka consumer group deal slots with {@link SlotDealer}. Public only because the client creates it.
 *
 * <p>A subscription carries {@code version:1 generation:4}, and an assignment {@code version:1 complete:1}. Later
 * versions may only append.
 */
public final class SlotAssignor implements ConsumerPartitionAssignor, Configurable {
    /** The consumer setting that holds the {@link Listener}. */
    static final String LISTENER = "millrace.slot.listener";

    private static final byte VERSION = 1;

    /** Called on the member's thread, from within its poll. */
    interface Listener {
        /** From here on the generation can change unseen. */
        void joining();

        void dealt(boolean complete);
    }

    private @Nullable Listener listener;
    private int generation = -1;

    @Override
    public void configure(Map<String, ?> settings) {
        listener = (Listener) settings.get(LISTENER);
    }

    @Override
    public String name() {
        return "millrace";
    }

    @Override
    public List<RebalanceProtocol> supportedProtocols() {
        return List.of(RebalanceProtocol.COOPERATIVE);
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        requireNonNull(listener).joining();
        return ByteBuffer.allocate(1 + Integer.BYTES)
                .put(VERSION)
                .putInt(generation)
                .flip();
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
        Map<String, Subscription> subscriptions = group.groupSubscription();
        String topic = subscriptions.values().iterator().next().topics().get(0);
        // A static member's id starts with its instance id, so ids keep their order across restarts.
        List<SlotDealer.Member> members = subscriptions.entrySet().stream()
                .map(member -> new SlotDealer.Member(
                        member.getKey(),
                        member.getValue()
                                .userData()
                                .getInt(member.getValue().userData().position() + 1),
                        member.getValue().ownedPartitions().stream()
                                .map(TopicPartition::partition)
                                .collect(Collectors.toSet())))
                .toList();
        int slotCount = cluster.partitionsForTopic(topic).size();
        SlotDealer.Deal deal = SlotDealer.deal(slotCount, members);
        byte complete = (byte) (deal.complete() && slotCount > 0 ? 1 : 0);
        Map<String, Assignment> assignments = new HashMap<>();
        deal.slots()
                .forEach((member, slots) -> assignments.put(
                        member,
                        new Assignment(
                                slots.stream()
                                        .map(slot -> new TopicPartition(topic, slot))
                                        .toList(),
                                ByteBuffer.wrap(new byte[] {VERSION, complete}))));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
        generation = metadata.generationId();
        ByteBuffer data = assignment.userData();
        requireNonNull(listener).dealt(data.get(data.position() + 1) != 0);
    }
}
