package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.load.Cells.Kind;
import io.millrace.cli.load.LoadOptions.NewStream;
import io.millrace.client.Json;
import io.millrace.sql.SqlPrinter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The narrowest type that holds every value of a field. At the top, the fields are those of the rows. */
final class Inference {
    private static final int MOST_FIELDS = 1_000;
    private static final int MOST_DEPTH = 20;

    /** Codes such as 007, and ids too long for a BIGINT, would not survive as numbers. */
    private static final Pattern CODE = Pattern.compile("[-+]?(0\\d+|\\d{19,})|\\+\\d+|\\d+( \\d+)*-");

    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");
    private static final List<Kind> NARROWEST_FIRST =
            List.of(Kind.BOOLEAN, Kind.FRACTIONAL, Kind.TIME, Kind.DATE, Kind.TIMESTAMP);

    private final LoadOptions options;
    private final int depth;
    private final List<Cells> candidates = new ArrayList<>();
    private final Map<String, Inference> fields = new LinkedHashMap<>();
    private @Nullable Inference elements;
    private boolean hasScalars;
    private boolean hasFractions;
    /** Whole numbers that a DOUBLE would round. */
    private boolean hasLongNumbers;

    private boolean tooVaried;

    Inference(LoadOptions options) {
        this(options, 0);
    }

    private Inference(LoadOptions options, int depth) {
        this.options = options;
        this.depth = depth;
        NARROWEST_FIRST.forEach(kind -> candidates.add(new Cells("", kind, options)));
    }

    void see(JsonNode value) {
        if (value.isContainerNode() && depth == MOST_DEPTH) {
            tooVaried = true;
        } else if (value.isObject()) {
            value.forEachEntry(this::seeField);
        } else if (value.isArray()) {
            elements = elements == null ? new Inference(options, depth + 1) : elements;
            value.forEach(elements::see);
        } else if (!value.isNull()) {
            seeScalar(value);
        }
    }

    private void seeField(String field, JsonNode value) {
        // Only the top level is matched by its words. The server matches nested fields as the JSON format does.
        String name = depth == 0 ? Target.words(field) : field.toUpperCase(Locale.ROOT);
        name = name.isEmpty() ? field : name;
        if (fields.size() == MOST_FIELDS && !fields.containsKey(name)) {
            tooVaried = true;
        } else if (!name.isEmpty()) {
            fields.computeIfAbsent(name, absent -> new Inference(options, depth + 1))
                    .see(value);
        }
    }

    private void seeScalar(JsonNode value) {
        String text = Cells.strip(Json.text(value));
        if (depth > 1 && value.isTextual()) {
            hasScalars = true;
            candidates.clear();
        } else if (!Cells.isAbsent(text)) {
            hasScalars = true;
            candidates.removeIf(candidate -> !fits(candidate, value, text));
        }
    }

    private boolean fits(Cells candidate, JsonNode value, String text) {
        try {
            return switch (candidate.kind()) {
                case BOOLEAN -> text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
                case FRACTIONAL -> {
                    String number = candidate.read(value);
                    hasFractions |=
                            candidate.isInDoubt() || !WHOLE.matcher(number).matches();
                    hasLongNumbers |= WHOLE.matcher(number).matches() && Math.abs(Long.parseLong(number)) > 1L << 53;
                    yield !CODE.matcher(text).matches() && !(hasFractions && hasLongNumbers);
                }
                default ->
                    !TimeText.isCount(text)
                            && !(candidate.kind() == Kind.DATE && text.contains(":"))
                            && !candidate.read(value).isEmpty();
            };
        } catch (BadInput e) {
            return false;
        }
    }

    /** What is sometimes one thing and sometimes another is kept as text. */
    private String type() {
        if (tooVaried || (hasScalars ? 1 : 0) + (elements == null ? 0 : 1) + (fields.isEmpty() ? 0 : 1) != 1) {
            return "STRING";
        }
        if (elements != null) {
            return "ARRAY<" + elements.type() + ">";
        }
        if (!hasScalars) {
            return "STRUCT<" + declarations(List.of()) + ">";
        }
        Kind kind = candidates.isEmpty() ? Kind.OTHER : candidates.get(0).kind();
        return switch (kind) {
            case OTHER -> "STRING";
            case FRACTIONAL -> hasFractions ? "DOUBLE" : "BIGINT";
            default -> kind.name();
        };
    }

    private String declarations(List<String> keys) {
        return fields.entrySet().stream()
                .map(field -> SqlPrinter.backquoted(field.getKey()) + " "
                        + field.getValue().type() + (keys.contains(field.getKey()) ? " KEY" : ""))
                .collect(Collectors.joining(", "));
    }

    Target target(String name) throws BadInput {
        if (fields.isEmpty() || tooVaried) {
            throw new BadInput(
                    tooVaried ? "there are over " + MOST_FIELDS + " fields" : "there is no row to take columns from");
        }
        return new Target(
                name,
                fields.entrySet().stream()
                        .map(field -> new Target.Column(
                                field.getKey(), field.getValue().type()))
                        .toList());
    }

    String createStatement(String name, NewStream stream) throws BadInput {
        Target target = target(name);
        List<String> keys = new ArrayList<>();
        for (String field : stream.keyFields()) {
            keys.add(target.columnFor(field)
                    .orElseThrow(() -> new BadInput("--key " + field + " is none of the fields ("
                            + String.join(", ", target.columnNames()) + ")"))
                    .name());
        }
        String topic = name.toLowerCase(Locale.ROOT).replaceAll("[^\\w.-]", "_");
        return "CREATE STREAM %s (%s) WITH (kafka_topic='%s', partitions=%d, %s='JSON');"
                .formatted(
                        SqlPrinter.backquoted(name),
                        declarations(keys),
                        topic,
                        stream.partitions(),
                        keys.isEmpty() ? "value_format" : "format");
    }
}
