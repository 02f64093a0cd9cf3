package io.millrace.server.http;

/** A request that is refused for a reason other than its SQL. The codes are ksqlDB's: an HTTP status and two digits. */
final class ApiException extends RuntimeException {
    static final int BAD_REQUEST = 40000;
    static final int BAD_STATEMENT = 40001;
    static final int WRONG_ENDPOINT = 40002;
    static final int TOO_MANY_QUERIES = 40003;
    static final int UNAUTHORIZED = 40100;
    static final int FORBIDDEN = 40300;
    static final int KAFKA_DENIED = 40301;
    static final int NOT_FOUND = 40400;
    static final int NOT_ACCEPTABLE = 40600;
    static final int TOO_SLOW = 40800;
    static final int TOO_LARGE = 41300;
    static final int NO_SCHEMA_REGISTRY = 42801;
    static final int ASSERTION_FAILED = 41700;
    static final int BUSY = 42900;
    static final int SERVER_ERROR = 50000;
    static final int UNAVAILABLE = 50300;
    static final int COMMAND_NOT_REACHED = 50301;

    private static final long serialVersionUID = 1L;

    private final int code;

    ApiException(int code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    int code() {
        return code;
    }
}
