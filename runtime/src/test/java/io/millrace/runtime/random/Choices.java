package io.millrace.runtime.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** The decisions that made a query. Zero is always the simplest, so a shorter or lower list makes a simpler query. */
final class Choices {
    private final Random random;
    private final List<Integer> given;
    private final List<Integer> made = new ArrayList<>();

    Choices(long seed) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.given = List.of();
    }

    /** Repeats these decisions, and then makes only the simplest. */
    Choices(List<Integer> given) {
        this.random = null;
        this.given = given;
    }

    int below(int bound) {
        int choice = random != null
                ? random.nextInt(bound)
                : made.size() < given.size() ? given.get(made.size()) % bound : 0;
        made.add(choice);
        return choice;
    }

    boolean oneIn(int odds) {
        return below(odds) == odds - 1;
    }

    <T> T of(List<T> options) {
        return options.get(below(options.size()));
    }

    String of(String... options) {
        return options[below(options.length)];
    }

    List<Integer> made() {
        return List.copyOf(made);
    }
}
