package io.millrace.cli.load;

import java.io.IOException;

/** The input cannot be read as rows. The message says why, but not on which line. */
final class BadInput extends IOException {
    private static final long serialVersionUID = 1L;

    BadInput(String reason) {
        super(reason);
    }

    BadInput(String field, String reason) {
        super("in the column " + Cells.quote(field) + ", " + reason);
    }
}
