package io.millrace.cli.display;

import io.millrace.client.Failure;
import java.io.PrintWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** The output, and a copy of it while SPOOL is on. */
final class Tee extends Writer {
    private final PrintWriter output;
    private @Nullable PrintWriter copy;

    Tee(PrintWriter output) {
        this.output = output;
    }

    /** Closes the previous file. Null ends the copying. */
    void copyTo(@Nullable PrintWriter file) {
        close();
        copy = file;
    }

    void noteInCopy(String line) {
        if (copy != null) {
            copy.append(line).append('\n').flush();
        }
    }

    @Override
    public void write(char[] text, int start, int length) {
        output.write(text, start, length);
        if (copy != null) {
            copy.write(text, start, length);
        }
    }

    @Override
    public void flush() {
        output.flush();
        if (copy != null) {
            copy.flush();
        }
    }

    /** Flushes, and throws if anything has been lost. */
    void check() {
        if (output.checkError()) {
            throw new Failure("Cannot write the output: it is closed or full.");
        }
        if (copy != null && copy.checkError()) {
            copyTo(null);
            throw new Failure("Cannot write the spool file, so spooling has stopped.");
        }
    }

    /** Leaves the output open. */
    @Override
    public void close() {
        if (copy != null) {
            copy.close();
        }
    }
}
