package io.millrace.cli.console;

/** Why a command failed, in words for the user. It is shown as one line, with no stack trace. */
public class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Failure(String message) {
        super(message);
    }

    public Failure(String message, Throwable cause) {
        super(message, cause);
    }
}
