package io.millrace.cli.migrate;

/** Why a migration stops, in words that may span lines. */
final class Explained extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Explained(String text) {
        super(text);
    }
}
