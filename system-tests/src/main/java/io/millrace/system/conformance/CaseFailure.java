package io.millrace.system.conformance;

/** Ends a case of the HTTP API that did not go as it should. */
final class CaseFailure extends RuntimeException {
    CaseFailure(String message) {
        super(message, null, false, false);
    }

    CaseFailure(String what, Object expected, Object actual) {
        this(what + ": expected " + expected + " but found " + actual);
    }
}
