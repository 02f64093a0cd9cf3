package io.millrace.runtime.read;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A map that drops what has not been asked for lately when it is full. Thread-safe; a hit takes no lock. */
public final class BoundedCache<K, V> {
    private static final class Entry<V> {
        final V value;
        volatile boolean used;

        Entry(V value) {
            this.value = value;
        }
    }

    private final int capacity;
    private final Map<K, Entry<V>> entries = new ConcurrentHashMap<>();

    public BoundedCache(int capacity) {
        this.capacity = capacity;
    }

    public @Nullable V get(K key) {
        Entry<V> entry = entries.get(key);
        if (entry == null) {
            return null;
        }
        if (!entry.used) {
            entry.used = true;
        }
        return entry.value;
    }

    public synchronized void put(K key, V value) {
        while (entries.size() >= capacity) {
            entries.values().removeIf(entry -> !entry.used);
            entries.values().forEach(entry -> entry.used = false);
        }
        entries.put(key, new Entry<>(value));
    }
}
