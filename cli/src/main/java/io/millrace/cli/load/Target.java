package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Refusal;
import io.millrace.client.Session;
import io.millrace.sql.SqlPrinter;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The stream or table that rows go into. */
record Target(String name, List<Column> columns) {
    private static final Pattern NOT_ALPHANUMERIC = Pattern.compile("[^\\p{L}\\p{N}]+");

    /** @param type without its parameters, as in DECIMAL or ARRAY */
    record Column(String name, String type) {}

    /** A plain name on a command line is upper-cased, as in SQL, and any other is taken as it is. */
    static String nameOf(String written) {
        if (written.matches("\\w+")) {
            return written.toUpperCase(Locale.ROOT);
        }
        return written.matches("([`\"]).+\\1") ? written.substring(1, written.length() - 1) : written;
    }

    static Target find(Client client, String name) throws InterruptedException {
        try {
            List<JsonNode> reply = client.execute("DESCRIBE " + SqlPrinter.backquoted(name) + ";", Session.EMPTY);
            return new Target(
                    name,
                    reply.stream()
                            .flatMap(entity ->
                                    entity.at("/sourceDescription/fields").valueStream())
                            .filter(field -> !field.path("type").asText().equals("HEADER"))
                            .map(field -> new Column(
                                    field.path("name").asText(),
                                    field.at("/schema/type").asText()))
                            .toList());
        } catch (Refusal e) {
            boolean missing = e.body().path("code").asText().equals("SOURCE_NOT_FOUND");
            throw new Failure(
                    "Cannot load into " + name + ": " + e.reason() + (missing ? " (--create makes it.)" : ""), e);
        }
    }

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** The one with that name; else with it in upper case; else the only one with the same letters and digits. */
    Optional<Column> columnFor(String field) {
        return only(field::equals)
                .or(() -> only(field.toUpperCase(Locale.ROOT)::equals))
                .or(() -> only(name -> !letters(name).isEmpty() && letters(name).equals(letters(field))));
    }

    private Optional<Column> only(Predicate<String> named) {
        List<Column> found =
                columns.stream().filter(column -> named.test(column.name())).toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static String letters(String name) {
        return words(name).replace("_", "");
    }

    /** As a column for the field would be named: {@code Order id} gives ORDER_ID. */
    static String words(String field) {
        String text = Normalizer.normalize(field, Normalizer.Form.NFKC).toUpperCase(Locale.ROOT);
        return NOT_ALPHANUMERIC.matcher(text).replaceAll(" ").strip().replace(' ', '_');
    }
}
