package io.millrace.runtime.state;

/** The local database failed. */
public final class StateException extends RuntimeException {
    StateException(String doing, Exception cause) {
        super("cannot " + doing + ": " + cause.getMessage(), cause);
    }
}
