package io.millrace.runtime.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.States;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.function.JavaTypes;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.JavaValues;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Values, lists and maps over a {@link ProcessorStore}. After a state's name come:
 *
 * <pre>
 * value              ->  the value
 * list               ->  the number of the next element
 * list  | number     ->  an element
 * map   | entry's key  ->  its value
 * </pre>
 */
record ProcessorStates(ProcessorStore store, JavaValues values, long ttlMillis) implements States {
    @Override
    public States expiringAfter(Duration timeToLive) {
        return new ProcessorStates(store, values, timeToLive.toMillis());
    }

    private final class Codec<T> {
        private final Class<T> javaType;
        private final SqlType type;
        private final RowCodec bytes;
        private final Conversions.Conversion toSql;
        private final Conversions.Conversion toJava;
        private final Row cell = new Row(1);

        @SuppressWarnings("unchecked") // The class of a primitive has its box as its type argument.
        Codec(Class<T> javaType, boolean ordered) {
            this.javaType = (Class<T>) MethodType.methodType(javaType).wrap().returnType();
            this.type = JavaTypes.exactly(javaType);
            this.bytes =
                    ordered ? RowCodec.forKey(List.of(type), List.of(0)) : RowCodec.forValue(List.of(type), List.of(0));
            this.toSql = values.toSql(javaType, type);
            this.toJava = values.toJava(javaType, type);
        }

        ByteWriter write(T value, ByteWriter out) {
            cell.set(0, type, toSql.apply(requireNonNull(value, "a state cannot hold null")));
            return bytes.write(cell, out);
        }

        T read(ByteReader in) {
            bytes.read(in, cell);
            return javaType.cast(toJava.apply(requireNonNull(cell.get(0, type))));
        }
    }

    @Override
    public <T> Value<T> value(String name, Class<T> type) {
        byte[] id = name.getBytes(UTF_8);
        Codec<T> codec = new Codec<>(type, false);
        return new Value<>() {
            @Override
            public @Nullable T get() {
                ByteReader content = store.get(store.key(id));
                return content == null ? null : codec.read(content);
            }

            @Override
            public void set(T value) {
                store.put(store.key(id), codec.write(value, store.content(ttlMillis)));
            }

            @Override
            public void clear() {
                store.delete(store.key(id));
            }
        };
    }

    @Override
    public <T> ListOf<T> list(String name, Class<T> element) {
        byte[] id = name.getBytes(UTF_8);
        Codec<T> codec = new Codec<>(element, false);
        return new ListOf<>() {
            @Override
            public void add(T added) {
                long number = store.nextNumber(store.key(id), ttlMillis);
                store.put(RowCodec.writeLong(number, store.key(id)), codec.write(added, store.content(ttlMillis)));
            }

            @Override
            public List<T> get() {
                List<T> elements = new ArrayList<>();
                if (store.get(store.key(id)) != null) {
                    store.scan(store.key(id), (number, content) -> {
                        if (number.remaining() > 0) {
                            elements.add(codec.read(content));
                        }
                    });
                }
                return elements;
            }

            @Override
            public void clear() {
                if (store.get(store.key(id)) != null) {
                    store.clear(store.key(id));
                }
            }
        };
    }

    @Override
    public <K, V> MapOf<K, V> map(String name, Class<K> keyType, Class<V> valueType) {
        byte[] id = name.getBytes(UTF_8);
        Codec<K> keys = new Codec<>(keyType, true);
        Codec<V> codec = new Codec<>(valueType, false);
        return new MapOf<>() {
            @Override
            public @Nullable V get(K key) {
                ByteReader content = store.get(keys.write(key, store.key(id)));
                return content == null ? null : codec.read(content);
            }

            @Override
            public void put(K key, V value) {
                store.put(keys.write(key, store.key(id)), codec.write(value, store.content(ttlMillis)));
            }

            @Override
            public void remove(K key) {
                store.delete(keys.write(key, store.key(id)));
            }

            @Override
            public Map<K, V> entries() {
                Map<K, V> entries = new LinkedHashMap<>();
                store.scan(store.key(id), (key, content) -> entries.put(keys.read(key), codec.read(content)));
                return entries;
            }

            @Override
            public void clear() {
                store.clear(store.key(id));
            }
        };
    }
}
