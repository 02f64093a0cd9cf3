package io.millrace.cli.display;

/** How results are written. */
public enum OutputFormat {
    /** Aligned columns, for people. */
    TABLE,
    /** One object per line. */
    JSON,
    /** RFC 4180 under a header line, with line feeds. */
    CSV
}
