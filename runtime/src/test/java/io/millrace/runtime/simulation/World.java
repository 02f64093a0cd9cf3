package io.millrace.runtime.simulation;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Time, chance and threads. Every thread of every node is an {@link Actor} whose steps run on the caller's thread. One
 * that must wait in the middle of a step lets the rest of the world run inside its call, and so can be a zombie.
 */
final class World {
    private static final int MOST_TICK_MILLIS = 40;

    record Actor(Incarnation owner, Runnable step, boolean repeats) {}

    private record Event(long atMillis, long order, Runnable action) {}

    final Random random;
    final Sabotage sabotage;
    /** Told whenever a node passes a point, and may strike it there. */
    BiConsumer<Incarnation, Point> onPoint = (node, point) -> {};

    private final List<Actor> actors = new ArrayList<>();
    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::atMillis).thenComparingLong(Event::order));
    private final List<String> story = new ArrayList<>();
    private long nowMillis;
    private long wallOriginMillis = 1_800_000_000_000L;
    private long eventCount;
    /** The actors that are in a step, the innermost first. */
    private final Deque<Actor> stack = new ArrayDeque<>();

    private Actor current;
    private Throwable failure;

    World(long seed, Sabotage sabotage) {
        // Neighbouring seeds would start alike.
        this.random = new Random(new java.util.SplittableRandom(seed).nextLong());
        this.sabotage = sabotage;
    }

    long now() {
        return nowMillis;
    }

    long wallMillis() {
        return wallOriginMillis + nowMillis;
    }

    void skipWallTime(Duration time) {
        wallOriginMillis += time.toMillis();
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void note(String happening) {
        story.add(nowMillis + " ms: " + happening);
    }

    List<String> story() {
        return story;
    }

    void after(long delayMillis, Runnable action) {
        events.add(new Event(nowMillis + delayMillis, eventCount++, action));
    }

    void every(long millis, Runnable action) {
        after(millis, () -> {
            every(millis, action);
            action.run();
        });
    }

    void add(Actor actor) {
        actors.add(actor);
    }

    void remove(Incarnation owner) {
        actors.removeIf(actor -> actor.owner() == owner);
    }

    /** Besides any fault, other threads may get in between here. */
    void pass(Incarnation node, Point point) {
        onPoint.accept(node, point);
        if (stack.size() < 3 && oneIn(16)) {
            runFor(random.nextInt(200));
        }
        node.requireAlive();
    }

    void runFor(long millis) {
        runUntil(() -> false, millis);
    }

    /** Returns whether the condition came to hold in time. */
    boolean runUntil(BooleanSupplier condition, long limitMillis) {
        long end = nowMillis + limitMillis;
        while (nowMillis < end) {
            if (condition.getAsBoolean()) {
                return true;
            }
            // It is kept, because the product's code further up the stack may catch what is thrown.
            try {
                if (failure == null) {
                    tick();
                }
            } catch (RuntimeException | AssertionError e) {
                failure = failure == null ? e : failure;
            }
            if (failure != null) {
                throw new AssertionError(failure.getMessage(), failure);
            }
        }
        return false;
    }

    /** The actor whose code is running. Null within an event. */
    Actor current() {
        return current;
    }

    private void tick() {
        Actor caller = current;
        current = null;
        try {
            advance();
        } finally {
            current = caller;
        }
    }

    private void advance() {
        nowMillis += random.nextInt(MOST_TICK_MILLIS);
        while (!events.isEmpty() && events.element().atMillis() <= nowMillis) {
            events.remove().action().run();
        }
        Actor actor = actors.isEmpty() ? null : pick(actors);
        if (actor == null || stack.contains(actor) || !actor.owner().isRunning()) {
            return;
        }
        if (!actor.repeats()) {
            actors.remove(actor);
        }
        stack.push(actor);
        current = actor;
        try {
            actor.owner().run(actor.step());
        } finally {
            stack.pop();
        }
    }
}
