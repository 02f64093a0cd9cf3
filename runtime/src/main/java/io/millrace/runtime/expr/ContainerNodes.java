package io.millrace.runtime.expr;

import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Nodes that build arrays, maps and structs, and that read from them. */
final class ContainerNodes {
    private ContainerNodes() {}

    static Node field(Node struct, int position, SqlType type) {
        return new Node.Boxed(type) {
            @Override
            @Nullable
            Object boxed(Row row) {
                return struct.asObject(row) instanceof Struct value ? value.get(position) : null;
            }
        };
    }

    static Node element(Node array, Node index, SqlType type) {
        return new Node.Boxed(type) {
            @Override
            @Nullable
            Object boxed(Row row) {
                if (!(array.asObject(row) instanceof List<?> elements)) {
                    return null;
                }
                // NULL reads as 0, which is no position either.
                long position = index.readLong(row);
                long offset = position < 0 ? elements.size() + position : position - 1;
                return offset >= 0 && offset < elements.size() ? elements.get((int) offset) : null;
            }
        };
    }

    static Node entry(Node map, Node key, SqlType type) {
        return new Node.Boxed(type) {
            @Override
            @Nullable
            Object boxed(Row row) {
                if (!(map.asObject(row) instanceof Map<?, ?> entries)) {
                    return null;
                }
                Object wanted = key.boxed(row);
                return wanted == null ? null : entries.get(wanted);
            }
        };
    }

    static Node construct(Node[] parts, SqlType type) {
        List<String> names = type instanceof StructType struct ? struct.names() : List.of();
        return new Node(type) {
            @Override
            Object asObject(Row row) {
                @Nullable Object[] values = new Object[parts.length];
                for (int at = 0; at < parts.length; at++) {
                    values[at] = parts[at].boxed(row);
                }
                return switch (this.type.kind()) {
                    case STRUCT -> new Struct(names, values);
                    case MAP -> map(values);
                    default -> Arrays.asList(values);
                };
            }
        };
    }

    private static Map<@Nullable Object, @Nullable Object> map(@Nullable Object[] keysAndValues) {
        Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
        for (int at = 0; at < keysAndValues.length; at += 2) {
            map.put(keysAndValues[at], keysAndValues[at + 1]);
        }
        return map;
    }
}
