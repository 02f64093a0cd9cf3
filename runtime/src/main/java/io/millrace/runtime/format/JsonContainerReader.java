package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads an ARRAY, MAP or STRUCT. Each item passes through a scratch row, so items obey the rules of columns. */
interface JsonContainerReader {
    /** The boxed value; or null, having only checked it, if it is unwanted. */
    @Nullable
    Object read(JsonScanner in);

    /** Null if the type is not a container. */
    static @Nullable JsonContainerReader of(SqlType type, boolean wanted, int depth) {
        if (type instanceof ArrayType array) {
            return array(array, wanted, depth);
        }
        if (type instanceof MapType map) {
            return map(map, wanted, depth);
        }
        if (type instanceof StructType union && JsonUnionReader.isUnion(union)) {
            JsonContainerReader branches = new JsonUnionReader(union, depth);
            return in -> in.followsSchema
                    ? branches.read(in)
                    : struct(union, wanted, depth).read(in);
        }
        return type instanceof StructType struct ? struct(struct, wanted, depth) : null;
    }

    private static JsonContainerReader array(ArrayType type, boolean wanted, int depth) {
        return array(type, wanted, new JsonValueReader(type.element(), wanted ? 0 : Formats.UNWANTED, depth + 1));
    }

    /** {@code reader} puts an element in the first column, if it is wanted. */
    static JsonContainerReader array(ArrayType type, boolean wanted, JsonValueReader reader) {
        Row scratch = new Row(1);
        return in -> {
            if (in.peek() != '[') {
                throw in.mismatch("an array");
            }
            List<@Nullable Object> elements = wanted ? new ArrayList<>() : null;
            for (boolean more = in.open(']'); more; more = in.hasMore(']')) {
                reader.read(in, scratch);
                if (elements != null) {
                    elements.add(scratch.get(0, type.element()));
                }
            }
            return elements;
        };
    }

    private static JsonContainerReader map(MapType type, boolean wanted, int depth) {
        JsonValueReader reader = new JsonValueReader(type.value(), wanted ? 0 : Formats.UNWANTED, depth + 1);
        Row scratch = new Row(1);
        return in -> {
            if (in.peek() == '[' && in.followsSchema) {
                return entries(in, reader, type, scratch, depth);
            }
            if (in.peek() != '{') {
                throw in.mismatch("an object");
            }
            Map<String, @Nullable Object> entries = wanted ? new LinkedHashMap<>() : null;
            for (boolean more = in.open('}'); more; more = in.hasMore('}')) {
                in.expectName();
                String key = null;
                if (entries == null) {
                    in.skipString();
                } else {
                    key = in.readText().toString();
                }
                in.skipColon();
                reader.read(in, scratch);
                if (entries != null) {
                    entries.put(key, scratch.get(0, type.value()));
                }
            }
            return entries == null ? null : inHashOrder(entries);
        };
    }

    /** A map in the form {@code [{"key": k, "value": v}]}. */
    private static Map<@Nullable String, @Nullable Object> entries(
            JsonScanner in, JsonValueReader values, MapType type, Row scratch, int depth) {
        Map<@Nullable String, @Nullable Object> entries = new HashMap<>();
        for (boolean more = in.open(']'); more; more = in.hasMore(']')) {
            if (in.peek() != '{') {
                throw in.mismatch("an entry of a map");
            }
            String key = null;
            scratch.setNull(0);
            for (boolean open = in.open('}'); open; open = in.hasMore('}')) {
                in.expectName();
                String name = in.readText().toString();
                in.skipColon();
                if (name.equals("value")) {
                    values.read(in, scratch);
                } else if (name.equals("key") && in.peek() != 'n') {
                    int from = in.position();
                    in.skipValue(depth + 2);
                    in.moveTo(from);
                    key = in.peek() == '"'
                            ? in.readText().toString()
                            : JsonAsText.read(in).toString();
                } else {
                    in.skipValue(depth + 2);
                }
            }
            entries.put(key, scratch.get(0, type.value()));
        }
        return entries;
    }

    /** Functions such as MAP_KEYS show a map's order, and in ksqlDB it is that of a hash table of just this capacity. */
    private static Map<String, @Nullable Object> inHashOrder(Map<String, @Nullable Object> entries) {
        Map<String, @Nullable Object> hashed = new HashMap<>(entries.size());
        // One at a time, as putAll would enlarge the table first.
        entries.forEach(hashed::put);
        return hashed;
    }

    private static JsonContainerReader struct(StructType type, boolean wanted, int depth) {
        return struct(type, wanted, new JsonObjectReader(type.fields(), Conversion.targets(type, wanted), depth));
    }

    static JsonContainerReader struct(StructType type, boolean wanted, JsonObjectReader reader) {
        List<String> names = type.names();
        Row scratch = new Row(names.size());
        return in -> {
            reader.read(in, scratch);
            return wanted ? Conversion.struct(scratch, type, names) : null;
        };
    }
}
