package io.millrace.bench.race;

import io.millrace.bench.harness.Broker;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** How many Millrace nodes there are, and how many workers each has. */
public record Layout(int nodes, int workers) {
    public static final Layout USUAL = new Layout(1, Engine.THREADS);
    public static final Layout SMALLEST = new Layout(1, 1);

    private static final Pattern FORM = Pattern.compile("([1-9])x([1-9])");

    public static Layout parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(1)) > Broker.PARTITIONS) {
            throw new TypeConversionException(
                    "'" + text + "' is not NODESxWORKERS, such as 2x1, with at most " + Broker.PARTITIONS + " nodes");
        }
        return new Layout(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    /** The engine's name in results. */
    public String label() {
        return Engine.Kind.MILLRACE.label() + (equals(USUAL) ? "" : "_" + this);
    }

    @Override
    public String toString() {
        return nodes + "x" + workers;
    }
}
