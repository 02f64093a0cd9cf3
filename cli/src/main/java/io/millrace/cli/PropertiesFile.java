package io.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.client.Failure;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** A file of settings, read as ksqlDB reads it: ISO 8859-1, with escapes. */
final class PropertiesFile {
    /** UTF-8's, which would else become part of the first name. */
    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private PropertiesFile() {}

    static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try {
            String text = Files.readString(file, ISO_8859_1);
            if (text.indexOf(0) >= 0) {
                throw new IOException("it is UTF-16, or not text. Save it as UTF-8");
            }
            properties.load(new StringReader(text.replaceFirst("^" + BYTE_ORDER_MARK, "")));
        } catch (IOException e) {
            throw new Failure("Cannot read " + file + ": " + FileProblem.describe(e), e);
        } catch (IllegalArgumentException e) {
            throw new Failure("Cannot read " + file + ": " + e.getMessage(), e);
        }
        Map<String, String> values = new HashMap<>();
        properties.forEach((name, value) -> values.put(name.toString(), value.toString()));
        return values;
    }
}
