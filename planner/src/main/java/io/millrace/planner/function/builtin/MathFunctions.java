package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Functions of doubles. Outside its domain, each gives NaN. */
public final class MathFunctions {
    private static final double EARTH_RADIUS_KILOMETRES = 6371;
    private static final double EARTH_RADIUS_MILES = 3959;

    private MathFunctions() {}

    @SqlFunction(name = "SQRT", doc = "The square root.", example = "SQRT(9)", result = "3.0")
    public static double sqrt(double value) {
        return Math.sqrt(value);
    }

    @SqlFunction(name = "CBRT", doc = "The cube root.", example = "CBRT(-8)", result = "-2.0")
    public static double cbrt(double value) {
        return Math.cbrt(value);
    }

    @SqlFunction(name = "EXP", doc = "Euler's number raised to a power.", example = "EXP(0)", result = "1.0")
    public static double exp(double power) {
        return Math.exp(power);
    }

    @SqlFunction(name = "LN", doc = "The natural logarithm.", example = "LN(1)", result = "0.0")
    public static double ln(double value) {
        return Math.log(value);
    }

    @SqlFunction(name = "LOG", doc = "The natural logarithm, or that to a base.", example = "LOG(2, 4)", result = "2.0")
    public static double log(double value) {
        return Math.log(value);
    }

    @SqlFunction(name = "LOG")
    public static double log(double base, double value) {
        return base <= 0 || base == 1 ? Double.NaN : Math.log(value) / Math.log(base);
    }

    @SqlFunction(name = "POWER", doc = "A base raised to a power.", example = "POWER(2, 10)", result = "1024.0")
    public static double power(double base, double exponent) {
        return Math.pow(base, exponent);
    }

    @SqlFunction(name = "SIN", doc = "The sine.", example = "SIN(PI() / 2)", result = "1.0")
    public static double sin(double radians) {
        return Math.sin(radians);
    }

    @SqlFunction(name = "COS", doc = "The cosine.", example = "COS(PI())", result = "-1.0")
    public static double cos(double radians) {
        return Math.cos(radians);
    }

    @SqlFunction(name = "TAN", doc = "The tangent.", example = "ROUND(TAN(1), 3)", result = "1.557")
    public static double tan(double radians) {
        return Math.tan(radians);
    }

    @SqlFunction(name = "COT", doc = "The cotangent.", example = "ROUND(COT(1), 3)", result = "0.642")
    public static double cot(double radians) {
        return 1 / Math.tan(radians);
    }

    @SqlFunction(name = "ASIN", doc = "The inverse sine, in radians.", example = "ROUND(ASIN(1), 3)", result = "1.571")
    public static double asin(double value) {
        return Math.asin(value);
    }

    @SqlFunction(name = "ACOS", doc = "The inverse cosine, in radians.", example = "ACOS(1)", result = "0.0")
    public static double acos(double value) {
        return Math.acos(value);
    }

    @SqlFunction(
            name = "ATAN",
            doc = "The inverse tangent, in radians.",
            example = "ROUND(ATAN(1), 3)",
            result = "0.785")
    public static double atan(double value) {
        return Math.atan(value);
    }

    @SqlFunction(
            name = "ATAN2",
            doc = "The angle of a point, in radians.",
            example = "ROUND(ATAN2(1, -1), 3)",
            result = "2.356")
    public static double atan2(double y, double x) {
        return Math.atan2(y, x);
    }

    @SqlFunction(name = "SINH", doc = "The hyperbolic sine.", example = "ROUND(SINH(1), 3)", result = "1.175")
    public static double sinh(double value) {
        return Math.sinh(value);
    }

    @SqlFunction(name = "COSH", doc = "The hyperbolic cosine.", example = "COSH(0)", result = "1.0")
    public static double cosh(double value) {
        return Math.cosh(value);
    }

    @SqlFunction(name = "TANH", doc = "The hyperbolic tangent.", example = "ROUND(TANH(1), 3)", result = "0.762")
    public static double tanh(double value) {
        return Math.tanh(value);
    }

    @SqlFunction(name = "DEGREES", doc = "Converts radians to degrees.", example = "DEGREES(PI())", result = "180.0")
    public static double degrees(double radians) {
        return Math.toDegrees(radians);
    }

    @SqlFunction(
            name = "RADIANS",
            doc = "Converts degrees to radians.",
            example = "ROUND(RADIANS(90), 3)",
            result = "1.571")
    public static double radians(double degrees) {
        return Math.toRadians(degrees);
    }

    @SqlFunction(name = "PI", doc = "The number pi.", example = "PI()", result = "3.141592653589793")
    public static double pi() {
        return Math.PI;
    }

    @SqlFunction(
            name = "RANDOM",
            doc = "A random number from 0 up to, but not including, 1.",
            example = "FLOOR(RANDOM())",
            result = "0.0",
            deterministic = false)
    public static double random() {
        return ThreadLocalRandom.current().nextDouble();
    }

    @SqlFunction(
            name = "GEO_DISTANCE",
            doc = "The great-circle distance between two places, in 'km' (the default) or 'mi'.",
            example = "ROUND(GEO_DISTANCE(0, 0, 0, 1))",
            result = "111")
    public static double geoDistance(double latitude1, double longitude1, double latitude2, double longitude2) {
        return geoDistance(latitude1, longitude1, latitude2, longitude2, null);
    }

    @SqlFunction(name = "GEO_DISTANCE")
    public static double geoDistance(
            double latitude1,
            double longitude1,
            double latitude2,
            double longitude2,
            @AcceptsNull @Nullable String unit) {
        if (Math.abs(latitude1) > 90 || Math.abs(latitude2) > 90) {
            throw new EvaluationException("a latitude must be between -90 and 90");
        }
        if (Math.abs(longitude1) > 180 || Math.abs(longitude2) > 180) {
            throw new EvaluationException("a longitude must be between -180 and 180");
        }
        double north = Math.sin(Math.toRadians(latitude2 - latitude1) / 2);
        double east = Math.sin(Math.toRadians(longitude2 - longitude1) / 2);
        double haversine =
                north * north + east * east * Math.cos(Math.toRadians(latitude1)) * Math.cos(Math.toRadians(latitude2));
        return 2 * earthRadius(unit) * Math.asin(Math.sqrt(Math.min(1, haversine)));
    }

    private static double earthRadius(@Nullable String unit) {
        String name = unit == null ? "" : unit.strip().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "", "km", "kilometer", "kilometers", "kilometre", "kilometres" -> EARTH_RADIUS_KILOMETRES;
            case "mi", "mile", "miles" -> EARTH_RADIUS_MILES;
            default ->
                throw new EvaluationException("the unit must be 'km' or 'mi', not " + EvaluationException.quote(name));
        };
    }
}
