package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The rows of an input, each as a JSON object. */
interface RowReader {
    /** Returns null at the end. */
    @Nullable
    JsonNode next() throws IOException;

    /** The line, from 1, on which the row last returned or failed on begins. */
    long line();
}
