package io.millrace.cli.display;

import java.util.Optional;
import java.util.stream.Stream;

/** How results are written. */
public enum OutputFormat {
    /** Aligned columns, for people. */
    TABLE,
    /** One object per line. */
    JSON,
    /** RFC 4180 under a header line, with line feeds. */
    CSV;

    /** In any case, and by ksqlDB's name too. */
    public static Optional<OutputFormat> named(String name) {
        return Stream.of(values())
                .filter(format ->
                        format.name().equalsIgnoreCase(name) || (format == TABLE && name.equalsIgnoreCase("tabular")))
                .findFirst();
    }
}
