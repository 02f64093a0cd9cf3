package io.millrace.bench.core;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The example's processor on Kafka Streams' Processor API, which has no timer for a key. A punctuator reads an index of
 * times. A key's entry there is not moved by each row, but only when it comes up early. Both stores are cached.
 */
final class StreamsBursts implements Processor<Long, Long, Long, StreamsBursts.Burst> {
    static final String OPEN = "open";
    static final String DUE = "due";
    static final List<StoreBuilder<?>> STORES = List.of(store(OPEN), store(DUE));

    private static final byte[] NOTHING = {0};

    record Burst(long payments, long total, long endMillis) {}

    @SuppressWarnings("NullAway.Init") // Set by init, as are the stores.
    private ProcessorContext<Long, Burst> context;

    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<byte[], byte[]> open;

    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<byte[], byte[]> due;

    private long firedMillis;

    private static StoreBuilder<?> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray())
                .withCachingEnabled();
    }

    @Override
    public void init(ProcessorContext<Long, Burst> given) {
        context = given;
        open = given.getStateStore(OPEN);
        due = given.getStateStore(DUE);
        given.schedule(Duration.ofMillis(Workload.QUIET_MILLIS), PunctuationType.STREAM_TIME, this::fire);
    }

    @Override
    public void process(Record<Long, Long> payment) {
        long endMillis = payment.timestamp() + Workload.QUIET_MILLIS;
        Burst before = burstOf(payment.key());
        if (before != null && before.endMillis() <= payment.timestamp()) {
            context.forward(new Record<>(payment.key(), before, before.endMillis()));
            before = null;
        }
        if (before == null) {
            due.put(longs(endMillis, payment.key()), NOTHING);
            before = new Burst(0, 0, 0);
        }
        open.put(longs(payment.key()), longs(before.payments() + 1, before.total() + payment.value(), endMillis));
    }

    private void fire(long nowMillis) {
        List<byte[]> entries = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> each = due.range(longs(firedMillis), longs(nowMillis + 1))) {
            each.forEachRemaining(entry -> entries.add(entry.key));
        }
        firedMillis = nowMillis;
        for (byte[] entry : entries) {
            due.put(entry, null);
            long key = ByteBuffer.wrap(entry).getLong(Long.BYTES);
            Burst burst = burstOf(key);
            if (burst != null && burst.endMillis() > nowMillis) {
                due.put(longs(burst.endMillis(), key), NOTHING);
            } else if (burst != null) {
                open.put(longs(key), null);
                context.forward(new Record<>(key, burst, burst.endMillis()));
            }
        }
    }

    private @Nullable Burst burstOf(long key) {
        byte[] stored = open.get(longs(key));
        ByteBuffer in = stored == null ? null : ByteBuffer.wrap(stored);
        return in == null ? null : new Burst(in.getLong(), in.getLong(), in.getLong());
    }

    private static byte[] longs(long... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
        bytes.asLongBuffer().put(values);
        return bytes.array();
    }
}
