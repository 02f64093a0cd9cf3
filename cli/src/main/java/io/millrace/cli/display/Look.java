package io.millrace.cli.display;

/**
 * How a table is laid out.
 *
 * @param wraps whether a value too wide for its column goes on in the next line, instead of being cut
 * @param columnWidth the most that a column may take, or 0 for what it needs
 */
public record Look(Expanded expanded, boolean wraps, int columnWidth) {
    public static final Look USUAL = new Look(Expanded.AUTO, true, 0);

    /** Whether each value gets a line of its own. */
    public enum Expanded {
        ON,
        OFF,
        /** Only if the columns do not fit the screen. */
        AUTO
    }
}
