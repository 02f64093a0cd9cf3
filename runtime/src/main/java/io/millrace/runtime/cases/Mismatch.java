package io.millrace.runtime.cases;

/** Ends a case that did not go as it should. */
final class Mismatch extends RuntimeException {
    Mismatch(String message) {
        super(message, null, false, false);
    }

    static Mismatch of(String what, Object expected, Object actual) {
        return new Mismatch(what + ": expected " + expected + " but found " + actual);
    }

    static void unlessEqual(String what, Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw of(what, expected, actual);
        }
    }
}
