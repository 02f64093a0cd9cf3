package io.millrace.sample;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.Aggregator;
import io.millrace.extension.Decimal;
import io.millrace.extension.Processor;
import io.millrace.extension.SqlFunction;
import io.millrace.extension.States;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;

/** What a user might write, for {@code extensions.sql}. */
public final class SampleFunctions {
    private SampleFunctions() {}

    public record Point(double x, double y) {}

    public record Price(@Decimal(precision = 6, scale = 2) BigDecimal amount, List<String> notes) {}

    public record Mean(long sum, long n) {}

    @SqlFunction(name = "twice")
    public static long twice(long value) {
        return 2 * value;
    }

    @SqlFunction(name = "twice")
    public static String twice(String text) {
        return text + text;
    }

    @SqlFunction(name = "last_of")
    @SafeVarargs
    public static <T> T lastOf(@AcceptsNull T... values) {
        return values[values.length - 1];
    }

    @SqlFunction(name = "mirrored")
    public static Point mirrored(Point point) {
        return new Point(point.y(), point.x());
    }

    @SqlFunction(name = "priced")
    public static Price priced(double amount) {
        return new Price(BigDecimal.valueOf(amount), List.of("net"));
    }

    @SqlFunction(name = "drained")
    public static int drained(List<Integer> items, ByteBuffer bytes) {
        items.clear();
        return bytes.get();
    }

    @SqlFunction(name = "broken")
    public static int broken(int how) {
        return switch (how) {
            case 1 -> throw new IllegalStateException("no");
            case 2 -> throw new NoClassDefFoundError("com/acme/Gone");
            case 3 -> broken(how) + 1;
            default -> how;
        };
    }

    @SqlFunction(name = "points", table = true)
    public static List<Point> points(int count) {
        return IntStream.range(0, count).mapToObj(at -> new Point(at, count)).toList();
    }

    @SqlFunction(name = "mean")
    public static Aggregator.Retracting<Long, Mean, Double> mean() {
        return new Aggregator.Retracting<>() {
            @Override
            public Mean initial() {
                return new Mean(0, 0);
            }

            @Override
            public Mean add(Mean state, Long value) {
                return value == null ? state : new Mean(state.sum() + value, state.n() + 1);
            }

            @Override
            public Mean retract(Mean state, Long value) {
                return value == null ? state : new Mean(state.sum() - value, state.n() - 1);
            }

            @Override
            public Mean merge(Mean earlier, Mean later) {
                return new Mean(earlier.sum() + later.sum(), earlier.n() + later.n());
            }

            @Override
            public Double result(Mean state) {
                return state.n() == 0 ? null : (double) state.sum() / state.n();
            }
        };
    }

    /** Fails for a negative number, and never answers for 0. */
    @SqlFunction(name = "remote", timeoutMillis = 300)
    public static CompletionStage<Integer> remote(int value) {
        return value == 0
                ? new CompletableFuture<>()
                : CompletableFuture.supplyAsync(() -> {
                    if (value < 0) {
                        throw new IllegalArgumentException("negative");
                    }
                    return value + 1;
                });
    }

    public record Order(String op, Long n) {}

    public record Note(String text) {}

    /** Does what each row says. */
    @SqlFunction(name = "obey")
    public static Processor<Order, Note> obey(States all, long ttlMillis) {
        if (ttlMillis < 0) {
            throw new IllegalArgumentException("the time to live cannot be negative");
        }
        States states = ttlMillis == 0 ? all : all.expiringAfter(Duration.ofMillis(ttlMillis));
        States.Value<Long> value = states.value("value", Long.class);
        States.ListOf<Point> list = states.list("list", Point.class);
        States.MapOf<Long, String> map = states.map("map", long.class, String.class);
        return new Processor<>() {
            @Override
            public void process(Order order, Context<Note> context) {
                switch (order.op()) {
                    case "keep", "fail" -> {
                        value.set(order.n());
                        list.add(new Point(order.n().doubleValue(), 0));
                        map.put(order.n(), "v" + order.n());
                    }
                    case "clear" -> {
                        value.clear();
                        list.clear();
                        map.clear();
                    }
                    case "remove" -> map.remove(order.n());
                    case "show" ->
                        context.emit(new Note(value.get() + " "
                                + list.get().stream()
                                        .map(point -> (int) point.x())
                                        .toList() + " " + map.entries()));
                    case "key" -> context.emit(new Note(context.key() + "@" + context.timeMillis()));
                    case "cancel" -> context.cancelTimer("alarm");
                    case "wall" -> context.setWallClockTimer("wall", context.wallClockMillis() + order.n());
                    default -> context.setTimer(order.op(), order.n());
                }
                if (order.op().equals("fail")) {
                    context.emit(new Note("never seen"));
                    context.setTimer("alarm", 0);
                    throw new IllegalStateException("as asked");
                }
            }

            @Override
            public void onTimer(String name, Context<Note> context) {
                if (name.equals("tick")) {
                    value.set(Objects.requireNonNullElse(value.get(), 0L) + 1);
                    context.setTimer(name, context.timeMillis());
                } else if (name.equals("stamp")) {
                    value.set(context.timeMillis());
                } else {
                    context.emit(new Note(name));
                }
            }
        };
    }
}
