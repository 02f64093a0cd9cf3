package io.millrace.runtime.expr;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.extension.EvaluationException;
import io.millrace.runtime.row.Text;
import io.millrace.sql.Limit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A LIKE pattern that reads UTF-8 once and never backtracks. Each byte of a literal, and each {@code _}, is a step;
 * bit n of the state says that the first n steps match the text so far, so one shift advances every attempt.
 */
final class LikePattern {
    private static final int BYTE_VALUES = 256;

    private final int words;
    /** For each byte value, the steps that it completes. */
    private final long[] advances;
    /** The steps that a {@code %} follows, which outlast any byte. */
    private final long[] runs;
    /** The steps that are a {@code _}, which outlast the rest of their character. */
    private final long[] singles;

    private final long[] state;
    private int steps;

    LikePattern(String pattern, @Nullable Character escape) {
        int length = pattern.getBytes(UTF_8).length;
        if (length > Limit.PATTERN_LENGTH.get()) {
            throw new EvaluationException(Limit.PATTERN_LENGTH.refusal("the LIKE pattern has more than %d bytes"));
        }
        words = length / Long.SIZE + 1;
        advances = new long[BYTE_VALUES * words];
        runs = new long[words];
        singles = new long[words];
        state = new long[words];
        int[] characters = pattern.codePoints().toArray();
        int at = 0;
        while (at < characters.length) {
            int character = characters[at++];
            if (escape != null && character == escape && at < characters.length) {
                addLiteral(characters[at++]);
            } else if (character == '%') {
                mark(runs, 0);
            } else if (character == '_') {
                addSingle();
            } else {
                addLiteral(character);
            }
        }
    }

    private void addLiteral(int character) {
        for (byte unit : Character.toString(character).getBytes(UTF_8)) {
            steps++;
            mark(advances, (unit & 0xFF) * words);
        }
    }

    private void addSingle() {
        steps++;
        mark(singles, 0);
        for (int unit = 0; unit < BYTE_VALUES; unit++) {
            if (!continuesCharacter(unit)) {
                mark(advances, unit * words);
            }
        }
    }

    private void mark(long[] bits, int firstWord) {
        bits[firstWord + steps / Long.SIZE] |= 1L << steps;
    }

    private static boolean continuesCharacter(int unit) {
        return (unit & 0xC0) == 0x80;
    }

    boolean matches(Text text) {
        byte[] bytes = text.bytes();
        int end = text.offset() + text.length();
        int last = steps / Long.SIZE;
        long done = 1L << steps;
        Arrays.fill(state, 0);
        state[0] = 1;
        for (int at = text.offset(); at < end && (state[last] & runs[last] & done) == 0; at++) {
            if (!advance(bytes[at] & 0xFF)) {
                return false;
            }
        }
        return (state[last] & done) != 0;
    }

    /** Whether any attempt is left. */
    private boolean advance(int unit) {
        long inCharacter = continuesCharacter(unit) ? -1 : 0;
        long carry = 0;
        long alive = 0;
        for (int word = 0; word < words; word++) {
            long before = state[word];
            long kept = before & (runs[word] | (singles[word] & inCharacter));
            state[word] = kept | ((before << 1 | carry) & advances[unit * words + word]);
            carry = before >>> 63;
            alive |= state[word];
        }
        return alive != 0;
    }
}
