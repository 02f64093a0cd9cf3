package io.millrace.planner.function.builtin;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list to which appending takes constant time. A longer version shares the array of the shorter one, which
 * never looks past its own end. Any thread may read a list, but only one may append to its versions.
 */
final class GrowingList<T> extends AbstractList<T> implements RandomAccess {
    private static final int MIN_CAPACITY = 4;

    /** What the versions that share an array have in common. */
    private static final class Family {
        /** The size of the longest, which alone may append in place. */
        int size;
        /** The elements of the longest; made when first needed. */
        @Nullable
        Set<@Nullable Object> members;
    }

    private final @Nullable Object[] elements;
    private final int size;
    private final Family family;

    private GrowingList(@Nullable Object[] elements, int size, Family family) {
        this.elements = elements;
        this.size = size;
        this.family = family;
        family.size = size;
    }

    /** The same elements in a list that may append in place. */
    static <T> GrowingList<T> of(List<T> list) {
        return list instanceof GrowingList<T> growing && growing.size == growing.family.size
                ? growing
                : new GrowingList<>(
                        Arrays.copyOf(list.toArray(), list.size(), Object[].class), list.size(), new Family());
    }

    /** Only for the result of {@link #of} or of the last call. */
    GrowingList<T> with(@Nullable T element) {
        @Nullable
        Object[] array = size < elements.length ? elements : Arrays.copyOf(elements, Math.max(MIN_CAPACITY, size * 2));
        array[size] = element;
        if (family.members != null) {
            family.members.add(element);
        }
        return new GrowingList<>(array, size + 1, family);
    }

    /** As {@link #with}, unless an equal element is there. */
    GrowingList<T> withDistinct(@Nullable T element) {
        if (family.members == null) {
            family.members = new HashSet<>(this);
        }
        return family.members.contains(element) ? this : with(element);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // Only values of T, which SQL lets be NULL, are put in.
    public T get(int index) {
        return (T) elements[Objects.checkIndex(index, size)];
    }

    @Override
    public int size() {
        return size;
    }
}
