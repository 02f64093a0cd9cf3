package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Compares a decoded value with an expected one, whose shape picks the rule at every depth.
 *
 * @param approximate whether numbers with a fraction are compared as doubles, and not by value and scale
 */
record Values(boolean approximate) {
    private static final double TOLERANCE = 0.000001;

    boolean match(JsonNode expected, JsonNode actual) {
        return switch (expected.getNodeType()) {
            case NULL, MISSING -> actual.isNull();
            case NUMBER -> matchNumber(expected.decimalValue(), actual);
            case STRING ->
                expected.equals(actual)
                        || (actual.isBinary() && expected.asText().equals(actual.asText()))
                        || spellsDecimal(expected.asText(), actual);
            case ARRAY ->
                actual.isArray()
                        && actual.size() == expected.size()
                        && IntStream.range(0, expected.size())
                                .allMatch(index -> match(expected.get(index), actual.get(index)));
            case OBJECT ->
                actual.isObject()
                        && actual.size() == expected.size()
                        && expected.propertyStream().allMatch(field -> matchField(field.getKey(), expected, actual));
            case BOOLEAN, BINARY, POJO -> expected.equals(actual);
        };
    }

    private boolean matchField(String name, JsonNode expected, JsonNode actual) {
        JsonNode found = actual.path(actual.hasNonNull(name) ? name : name.toUpperCase(Locale.ROOT));
        return found.isMissingNode() ? expected.get(name).isNull() : match(expected.get(name), found);
    }

    private boolean matchNumber(BigDecimal expected, JsonNode actual) {
        if (actual.isIntegralNumber()) {
            return expected.toBigInteger().equals(actual.bigIntegerValue());
        }
        return actual.isNumber()
                && ((approximate || actual.isDouble())
                        ? Math.abs(expected.doubleValue() - actual.doubleValue()) < TOLERANCE
                        : sameValueAndScale(expected, actual.decimalValue()));
    }

    private boolean spellsDecimal(String expected, JsonNode actual) {
        try {
            return !approximate
                    && actual.isBigDecimal()
                    && sameValueAndScale(new BigDecimal(expected), actual.decimalValue());
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    private static boolean sameValueAndScale(BigDecimal expected, BigDecimal actual) {
        return expected.compareTo(actual) == 0 && expected.scale() == actual.scale();
    }
}
