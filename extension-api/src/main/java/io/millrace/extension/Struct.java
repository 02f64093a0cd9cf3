package io.millrace.extension;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A value of a SQL STRUCT type: named fields in declared order, any of which may be NULL. Immutable. */
public final class Struct {
    private final List<String> names;
    private final @Nullable Object[] values;

    /** Keeps the array, so the caller must not change it afterwards. */
    public Struct(List<String> names, @Nullable Object[] values) {
        if (names.size() != values.length) {
            throw new IllegalArgumentException(names.size() + " field names for " + values.length + " values");
        }
        this.names = List.copyOf(names);
        this.values = values;
    }

    public List<String> names() {
        return names;
    }

    /** The field at a position, counted from 0. */
    public @Nullable Object get(int position) {
        return values[position];
    }

    /** The field with exactly this name. */
    public @Nullable Object get(String name) {
        int position = names.indexOf(name);
        if (position < 0) {
            throw new IllegalArgumentException("no field " + name + " among " + names);
        }
        return values[position];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Struct struct && names.equals(struct.names) && Arrays.equals(values, struct.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    /** As SQL casts it to text: {@code Struct{A=1,B=x}}, without the NULL fields. */
    @Override
    public String toString() {
        return IntStream.range(0, values.length)
                .filter(position -> values[position] != null)
                .mapToObj(position -> names.get(position) + "=" + values[position])
                .collect(Collectors.joining(",", "Struct{", "}"));
    }
}
