package io.millrace.extension;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Declares what a {@link Processor} remembers, while it is being made. Each state has a separate content for each key,
 * and shows that of the key in hand. It is stored under its name, which must therefore keep its type. A class must stand
 * for a SQL type, as {@link SqlFunction} lists them; a record can hold any of them.
 */
public interface States {
    <T> Value<T> value(String name, Class<T> type);

    <T> ListOf<T> list(String name, Class<T> element);

    <K, V> MapOf<K, V> map(String name, Class<K> key, Class<V> value);

    /** Declares states in which each value, element or entry is gone this much event time after it was written. */
    States expiringAfter(Duration timeToLive);

    interface Value<T> {
        @Nullable
        T get();

        void set(T value);

        void clear();
    }

    /** Adding costs the same however long it is. */
    interface ListOf<T> {
        void add(T element);

        /** A copy, oldest first. */
        List<T> get();

        void clear();
    }

    /** One entry costs the same however many there are. */
    interface MapOf<K, V> {
        @Nullable
        V get(K key);

        void put(K key, V value);

        void remove(K key);

        /** A copy, in the order of the keys. */
        Map<K, V> entries();

        void clear();
    }
}
