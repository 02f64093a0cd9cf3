package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that an object's field names stand for. Producers write fields in a steady order, so each name
 * remembers the one that followed it, and a right guess costs two word comparisons. A wrong one costs a hash lookup.
 */
final class JsonNames {
    static final int NO_COLUMN = -1;

    /** How many undeclared names are remembered, and up to what length, so that odd records cannot fill the heap. */
    private static final int SPARE_NAMES = 256;

    private static final int MAX_REMEMBERED_BYTES = 256;

    /** One spelling of a name. */
    static final class Name {
        /** The column with exactly this name. */
        final int exact;
        /** A different column, whose name is this one in upper case. */
        final int folded;

        /** As in the payload, with its quotes, and then a colon. */
        private final byte[] spelling;

        private final long first;
        private final long firstMask;
        private final long second;
        private final long secondMask;
        private @Nullable Name successor;

        private Name(byte[] spelling, int exact, int folded) {
            this.spelling = spelling;
            this.exact = exact;
            this.folded = folded;
            byte[] head = Arrays.copyOf(spelling, 2 * Long.BYTES);
            first = Utf8.word(head, 0);
            second = Utf8.word(head, Long.BYTES);
            firstMask = mask(spelling.length);
            secondMask = mask(spelling.length - Long.BYTES);
        }

        private static long mask(int bytes) {
            return bytes >= Long.BYTES ? -1 : (1L << (Math.max(bytes, 0) * Byte.SIZE)) - 1;
        }

        private boolean startsWith(long firstWord, long secondWord) {
            return (((firstWord & firstMask) ^ first) | ((secondWord & secondMask) ^ second)) == 0;
        }

        private boolean comesNext(JsonScanner in) {
            int at = in.position();
            return startsWith(in.word(at), in.word(at + Long.BYTES))
                    && (spelling.length <= 2 * Long.BYTES || comesNextWhole(in));
        }

        private boolean comesNextWhole(JsonScanner in) {
            int at = in.position();
            return in.remaining() >= spelling.length
                    && Arrays.equals(in.bytes(), at, at + spelling.length, spelling, 0, spelling.length);
        }
    }

    private final Map<String, Integer> columns = new HashMap<>();
    private final Name opening = new Name(new byte[0], NO_COLUMN, NO_COLUMN);
    /** Open addressing, at most half full. It grows with the names met, as most topics have few. */
    private @Nullable Name[] known = new Name[16];

    private int knownCount;

    JsonNames(List<Column> declared) {
        for (int column = 0; column < declared.size(); column++) {
            columns.put(declared.get(column).name(), column);
        }
    }

    /** Stands before an object's first name. */
    Name opening() {
        return opening;
    }

    /**
     * Takes a separator, and the name and colon that followed the previous name last time, if just those come next, the
     * name is short and the end is not near. If not, it stays put and returns null.
     */
    static @Nullable Name takeUsual(char separator, Name previous, JsonScanner in) {
        Name guess = previous.successor;
        int at = in.position();
        byte[] bytes = in.bytes();
        if (guess == null
                || in.remaining() <= 2 * Long.BYTES
                || bytes[at] != separator
                || !guess.startsWith(Utf8.word(bytes, at + 1), Utf8.word(bytes, at + 1 + Long.BYTES))
                || guess.spelling.length > 2 * Long.BYTES) {
            return null;
        }
        in.moveTo(at + 1 + guess.spelling.length);
        return guess;
    }

    /** Takes the next name and its colon. */
    Name after(Name previous, JsonScanner in) {
        int from = in.expectName();
        Name guess = previous.successor;
        if (guess != null && guess.comesNext(in)) {
            in.moveTo(from + guess.spelling.length);
            return guess;
        }
        return lookUp(previous, in, from);
    }

    private Name lookUp(Name previous, JsonScanner in, int from) {
        in.skipString();
        int to = in.position();
        Name name = known[slot(in.bytes(), from, to)];
        if (name == null) {
            in.moveTo(from);
            name = resolve(in.readText().toString(), Arrays.copyOfRange(in.bytes(), from, to));
            if (to - from <= MAX_REMEMBERED_BYTES) {
                remember(name);
            }
        }
        previous.successor = to - from <= MAX_REMEMBERED_BYTES ? name : null;
        in.skipColon();
        return name;
    }

    private Name resolve(String text, byte[] quoted) {
        byte[] spelling = Arrays.copyOf(quoted, quoted.length + 1);
        spelling[quoted.length] = ':';
        int exact = columns.getOrDefault(text, NO_COLUMN);
        int folded = columns.getOrDefault(text.toUpperCase(Locale.ROOT), NO_COLUMN);
        return new Name(spelling, exact, folded == exact ? NO_COLUMN : folded);
    }

    /** Where the quoted name is, or where it belongs. */
    private int slot(byte[] bytes, int from, int to) {
        int mask = known.length - 1;
        for (int slot = Bytes.hash(bytes, from, to - from) & mask; ; slot = (slot + 1) & mask) {
            Name name = known[slot];
            if (name == null || Arrays.equals(bytes, from, to, name.spelling, 0, name.spelling.length - 1)) {
                return slot;
            }
        }
    }

    private void remember(Name name) {
        if (knownCount == 2 * columns.size() + SPARE_NAMES) {
            forgetAll();
        } else if (2 * knownCount == known.length) {
            @Nullable Name[] crowded = known;
            known = new Name[2 * crowded.length];
            for (Name kept : crowded) {
                if (kept != null) {
                    place(kept);
                }
            }
        }
        place(name);
        knownCount++;
    }

    private void place(Name name) {
        known[slot(name.spelling, 0, name.spelling.length - 1)] = name;
    }

    /** The guesses go too, or they would keep the forgotten names alive. */
    private void forgetAll() {
        Arrays.fill(known, null);
        knownCount = 0;
        opening.successor = null;
    }
}
