package io.millrace.runtime.connect;

/** An answer of Kafka Connect that is no success. It is the cause of the {@link SqlException} that reports it. */
public final class ConnectRefusal extends Exception {
    private static final long serialVersionUID = 1L;

    private final int status;

    ConnectRefusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }
}
