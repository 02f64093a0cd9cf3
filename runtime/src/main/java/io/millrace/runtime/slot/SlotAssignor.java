package io.millrace.runtime.slot;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.expr.Scalars;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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
 * <p>A subscription carries a version byte and an {@link Application}, and an assignment a version byte and the
 * {@link SlotMap}. Later versions may only append.
 */
public final class SlotAssignor implements ConsumerPartitionAssignor, Configurable {
    /** The consumer setting that holds the {@link Listener}. */
    static final String LISTENER = "millrace.slot.listener";

    private static final byte VERSION = 1;

    /** Called on the member's thread, from within its poll. */
    interface Listener {
        /** From here on the generation can change unseen. */
        Application joining();

        List<Spread.Span> stages();

        void dealt(SlotMap map, int generation);
    }

    private @Nullable Listener listener;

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
        return encode(requireNonNull(listener).joining()::write);
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
        Map<String, Subscription> subscriptions = group.groupSubscription();
        String topic = subscriptions.values().iterator().next().topics().get(0);
        List<SlotDealer.Member> members = subscriptions.entrySet().stream()
                .map(member -> new SlotDealer.Member(
                        member.getKey(),
                        Application.read(reader(member.getValue().userData())),
                        member.getValue().ownedPartitions().stream()
                                .map(TopicPartition::partition)
                                .collect(Collectors.toSet())))
                .toList();
        SlotDealer.Deal deal = SlotDealer.deal(
                cluster.partitionsForTopic(topic).size(),
                members,
                requireNonNull(listener).stages());
        ByteBuffer map = encode(deal.map()::write);
        Map<String, Assignment> assignments = new HashMap<>();
        deal.slots()
                .forEach((member, slots) -> assignments.put(
                        member,
                        new Assignment(
                                slots.stream()
                                        .map(slot -> new TopicPartition(topic, slot))
                                        .toList(),
                                map.duplicate())));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
        requireNonNull(listener).dealt(SlotMap.read(reader(assignment.userData())), metadata.generationId());
    }

    private static ByteBuffer encode(Consumer<ByteWriter> contents) {
        ByteWriter out = new ByteWriter().writeByte(VERSION);
        contents.accept(out);
        return ByteBuffer.wrap(out.toArray());
    }

    private static ByteReader reader(ByteBuffer data) {
        byte[] bytes = Scalars.bytes(data);
        return new ByteReader().reset(bytes, 1, bytes.length - 1);
    }
}
