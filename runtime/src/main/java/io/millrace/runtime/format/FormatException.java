package io.millrace.runtime.format;

/** A payload that a format cannot read, or a value that it cannot write. It has no stack trace, as it is common. */
public final class FormatException extends RuntimeException {
    public FormatException(String message) {
        super(message, null, false, false);
    }

    /** The same fault, said of the column or struct field in which it lies. */
    FormatException inField(String name) {
        return new FormatException("field " + name + ": " + getMessage());
    }
}
