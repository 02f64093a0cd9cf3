package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.SqlFunction;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Functions that keep a number's kind: signs, rounding and extremes. */
public final class NumericFunctions {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private NumericFunctions() {}

    @SqlFunction(
            name = "ABS",
            doc = "The absolute value. The least integer of a type stays negative.",
            example = "ABS(-1.50)",
            result = "1.50")
    public static int abs(int value) {
        return Math.abs(value);
    }

    @SqlFunction(name = "ABS")
    public static long abs(long value) {
        return Math.abs(value);
    }

    @SqlFunction(name = "ABS")
    public static double abs(double value) {
        return Math.abs(value);
    }

    @SqlFunction(name = "ABS")
    public static BigDecimal abs(BigDecimal value) {
        return value.abs();
    }

    @SqlFunction(
            name = "CEIL",
            doc = "Rounds up to a whole number of the same type.",
            example = "CEIL(1.20)",
            result = "2.00")
    public static int ceil(int value) {
        return value;
    }

    @SqlFunction(name = "CEIL")
    public static long ceil(long value) {
        return value;
    }

    @SqlFunction(name = "CEIL")
    public static double ceil(double value) {
        return Math.ceil(value);
    }

    @SqlFunction(name = "CEIL")
    public static BigDecimal ceil(BigDecimal value) {
        return value.setScale(0, RoundingMode.CEILING);
    }

    @SqlFunction(
            name = "FLOOR",
            doc = "Rounds down to a whole number of the same type.",
            example = "FLOOR(-1.2e0)",
            result = "-2.0")
    public static int floor(int value) {
        return value;
    }

    @SqlFunction(name = "FLOOR")
    public static long floor(long value) {
        return value;
    }

    @SqlFunction(name = "FLOOR")
    public static double floor(double value) {
        return Math.floor(value);
    }

    @SqlFunction(name = "FLOOR")
    public static BigDecimal floor(BigDecimal value) {
        return value.setScale(0, RoundingMode.FLOOR);
    }

    @SqlFunction(
            name = "ROUND",
            doc =
                    "Rounds to a whole number, or to a number of places, which may be negative. Halves go towards positive infinity. With places, a DECIMAL keeps its scale.",
            example = "ROUND(1.26, 1)",
            result = "1.30")
    public static long round(long value) {
        return value;
    }

    @SqlFunction(name = "ROUND")
    public static long round(double value) {
        return Math.round(value);
    }

    @SqlFunction(name = "ROUND", scale = 0)
    public static BigDecimal round(BigDecimal value) {
        return value.add(HALF).setScale(0, RoundingMode.FLOOR);
    }

    @SqlFunction(name = "ROUND")
    public static double round(double value, int places) {
        return Double.isFinite(value) ? round(BigDecimal.valueOf(value), places).doubleValue() : value;
    }

    @SqlFunction(name = "ROUND")
    public static BigDecimal round(BigDecimal value, int places) {
        return toPlaces(value, places, value.signum() < 0 ? RoundingMode.HALF_DOWN : RoundingMode.HALF_UP);
    }

    @SqlFunction(name = "TRUNC", doc = "As ROUND, but towards zero.", example = "TRUNC(-1.79e0, 1)", result = "-1.7")
    public static long trunc(long value) {
        return value;
    }

    @SqlFunction(name = "TRUNC")
    public static long trunc(double value) {
        return (long) value;
    }

    @SqlFunction(name = "TRUNC", scale = 0)
    public static BigDecimal trunc(BigDecimal value) {
        return trunc(value, 0);
    }

    @SqlFunction(name = "TRUNC")
    public static double trunc(double value, int places) {
        return Double.isFinite(value) ? trunc(BigDecimal.valueOf(value), places).doubleValue() : value;
    }

    @SqlFunction(name = "TRUNC")
    public static BigDecimal trunc(BigDecimal value, int places) {
        return toPlaces(value, places, RoundingMode.DOWN);
    }

    /** Takes no longer for places far outside the digits of the value. */
    private static BigDecimal toPlaces(BigDecimal value, int places, RoundingMode mode) {
        if (places >= value.scale()) {
            return value;
        }
        return places < value.scale() - value.precision() ? BigDecimal.ZERO : value.setScale(places, mode);
    }

    @SqlFunction(name = "SIGN", doc = "-1, 0 or 1. NaN gives 0.", example = "SIGN(-7)", result = "-1")
    public static int sign(long value) {
        return Long.signum(value);
    }

    @SqlFunction(name = "SIGN")
    public static int sign(double value) {
        return (int) Math.signum(value);
    }

    @SqlFunction(name = "SIGN")
    public static int sign(BigDecimal value) {
        return value.signum();
    }

    @SafeVarargs
    @SqlFunction(
            name = "GREATEST",
            doc = "The greatest argument that is not NULL.",
            example = "GREATEST(1, NULL, 2.5)",
            result = "2.5")
    public static <T extends Comparable<T>> @Nullable T greatest(
            @AcceptsNull @Nullable T first, @AcceptsNull @Nullable T... others) {
        return extreme(first, Arrays.asList(others), 1);
    }

    @SafeVarargs
    @SqlFunction(
            name = "LEAST",
            doc = "The least argument that is not NULL.",
            example = "LEAST('b', 'a')",
            result = "a")
    public static <T extends Comparable<T>> @Nullable T least(
            @AcceptsNull @Nullable T first, @AcceptsNull @Nullable T... others) {
        return extreme(first, Arrays.asList(others), -1);
    }

    /** The greatest for a direction of 1, and the least for -1. */
    static <T extends Comparable<T>> @Nullable T extreme(@Nullable T first, List<T> others, int direction) {
        T best = first;
        for (T other : others) {
            if (other != null && (best == null || Integer.signum(other.compareTo(best)) == direction)) {
                best = other;
            }
        }
        return best;
    }
}
