package io.millrace.cli.load;

import java.io.IOException;
import java.io.Reader;
import java.util.Locale;

/** What a file holds. JSON covers JSON Lines as well as an array. */
public enum InputFormat {
    CSV,
    TSV,
    JSON;

    /** Goes by the file's extension, or failing that by how its text begins. */
    static InputFormat guess(String fileName, String beginning) {
        String name = fileName.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        String firstLine = beginning.stripLeading().lines().findFirst().orElse("");
        return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
            case ".csv" -> CSV;
            case ".tsv" -> TSV;
            case ".json", ".jsonl", ".ndjson" -> JSON;
            default -> {
                if (firstLine.startsWith("{") || firstLine.startsWith("[")) {
                    yield JSON;
                }
                yield firstLine.contains("\t") ? TSV : CSV;
            }
        };
    }

    RowReader open(Reader text) throws IOException {
        return switch (this) {
            case CSV -> new DelimitedRows(text, ',');
            case TSV -> new DelimitedRows(text, '\t');
            case JSON -> new JsonRows(text);
        };
    }
}
