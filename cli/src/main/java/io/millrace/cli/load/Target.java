package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.client.Client;
import io.millrace.cli.client.Refusal;
import io.millrace.cli.client.Session;
import io.millrace.cli.console.Failure;
import java.util.List;
import java.util.Locale;

/** The stream or table that rows go into. */
record Target(String name, List<String> columns) {
    /** @param written as on a command line: a plain name is upper-cased, as in SQL, and any other is taken as it is */
    static Target find(Client client, String written) throws InterruptedException {
        String name = written;
        if (written.matches("\\w+")) {
            name = written.toUpperCase(Locale.ROOT);
        } else if (written.matches("([`\"]).+\\1")) {
            name = written.substring(1, written.length() - 1);
        }
        try {
            List<JsonNode> reply = client.execute("DESCRIBE " + quote(name) + ";", Session.EMPTY);
            return new Target(
                    name,
                    reply.stream()
                            .flatMap(entity ->
                                    entity.at("/sourceDescription/fields").valueStream())
                            .map(field -> field.path("name").asText())
                            .toList());
        } catch (Refusal e) {
            throw new Failure("Cannot load into " + name + ": " + e.reason(), e);
        }
    }

    String quotedName() {
        return quote(name);
    }

    /** By the JSON format's rule, which the server applies. */
    boolean hasColumnFor(String field) {
        return columns.contains(field) || columns.contains(field.toUpperCase(Locale.ROOT));
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
