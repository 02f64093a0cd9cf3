package io.millrace.runtime.format;

/** A payload that a format cannot read, or a value that it cannot write. It has no stack trace, as it is common. */
public final class FormatException extends RuntimeException {
    public FormatException(String message) {
        super(message, null, false, false);
    }

    static FormatException required() {
        return new FormatException("the schema needs a value, and has no default");
    }

    static FormatException severalChoices() {
        return new FormatException("only one of its fields may have a value");
    }

    static FormatException outOfRange(long value) {
        return new FormatException(value + " is out of range for the schema's type");
    }

    static FormatException noSymbol(String name) {
        return new FormatException("the text is not a symbol of the enum " + name);
    }

    /** The same fault, said of the column or struct field in which it lies. */
    FormatException inField(String name) {
        return new FormatException("field " + name + ": " + getMessage());
    }
}
