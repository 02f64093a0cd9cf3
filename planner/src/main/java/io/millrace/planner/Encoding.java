package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.INVALID_FORMAT;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.analyze.Dialect;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.function.time.TimePattern;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.schema.AvroSchemas;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.Identifiers;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Settles how a new stream or table lies in its records: formats, window and event time. */
final class Encoding {
    static final String DELIMITER = "delimiter";
    private static final String QUOTING = "quoting";
    private static final Pattern DURATION = Pattern.compile(
            "\\s*([0-9]{1,18})\\s+(MILLISECOND|SECOND|MINUTE|HOUR|DAY)S?\\s*", Pattern.CASE_INSENSITIVE);

    private final WithClause with;
    private final Settings settings;
    private final @Nullable Source parent;
    private boolean inferredRecord;

    /** A derived stream or table inherits the formats of its parent, the first source of its query. */
    Encoding(WithClause with, Settings settings, @Nullable Source parent) {
        this.with = with;
        this.settings = settings;
        this.parent = parent;
        for (Name side : List.of(Name.KEY_FORMAT, Name.VALUE_FORMAT)) {
            if (with.has(Name.FORMAT) && with.has(side)) {
                throw with.invalid(side).because("FORMAT sets both formats, so %s cannot be given with it", side);
            }
        }
    }

    /** The columns that the registry has for a side of which a declaration lists none. */
    List<Column> inferred(Side side, List<SourceColumn> declared, Schemas schemas) {
        if (!SourceColumn.withRole(declared, side.role).isEmpty()) {
            if (with.has(side.schemaId)) {
                throw with.invalid(side.schemaId)
                        .because("%s gives the %s columns, so none may be declared", side.schemaId, side.word());
            }
            return List.of();
        }
        Format format = format(side, null);
        if (!format.hasRegistry()) {
            return List.of();
        }
        String topic = with.text(Name.KAFKA_TOPIC)
                .orElseThrow(() -> with.invalid(Name.KAFKA_TOPIC).because("KAFKA_TOPIC is missing"));
        if (format.isCaptured()) {
            return new SchemaChoice(side, with, schemas).inferCaptured(format, topic, declared);
        }
        boolean bare = format.unwraps()
                && (side == Side.KEY || !with.flag(Name.WRAP_SINGLE_VALUE).orElse(true));
        inferredRecord |= side == Side.VALUE && !bare;
        return new SchemaChoice(side, with, schemas).infer(format, topic, bare);
    }

    private Format format(Side side, @Nullable FormatSpec inherited) {
        Format format = given(side.format)
                .or(() -> inherited(inherited))
                // Debezium's keys come from the same converter as its values.
                .or(() -> given(Name.VALUE_FORMAT).filter(Format::isCaptured))
                .orElseGet(() -> configured(
                        side == Side.KEY ? Setting.DEFAULT_KEY_FORMAT : Setting.DEFAULT_VALUE_FORMAT, side.format));
        if (parent != null && format.isCaptured()) {
            throw SqlException.at(span(side.format), INVALID_FORMAT)
                    .because("Millrace reads the %s format, but does not write it", format)
                    .hint("Use %s.", format.plain());
        }
        return format;
    }

    /**
     * A key that the planner has derived is JSON where the inherited format cannot hold it. {@link SchemaChoice} adds the
     * schema, here and for values.
     *
     * @param name that of the stream or table
     */
    FormatSpec keyFormat(List<Column> columns, String name, boolean derived) {
        FormatSpec inherited =
                parent == null || (parent.keyFormat().name().equals(Format.NONE.name()) && !columns.isEmpty())
                        ? null
                        : parent.keyFormat();
        Format format = format(Side.KEY, inherited);
        if (derived && given(Name.KEY_FORMAT).isEmpty() && !format.holds(columns)) {
            format = Format.JSON;
        }
        format.requireHolds(columns, "KEY", span(Name.KEY_FORMAT));
        Map<String, String> options = options(format, Side.KEY, inherited);
        if (format == Format.AVRO && !with.has(Name.KEY_SCHEMA_FULL_NAME)) {
            options.put(FormatSpec.FULL_NAME, AvroSchemas.keyName(name));
        }
        return new FormatSpec(
                format.name(), format.wraps() && (columns.size() > 1 || !format.unwraps()), Map.copyOf(options));
    }

    /** For the result of PARTITION BY NULL. */
    FormatSpec noKey() {
        if (given(Name.KEY_FORMAT).orElse(Format.NONE) != Format.NONE) {
            throw SqlException.at(span(Name.KEY_FORMAT), INVALID_FORMAT)
                    .because("PARTITION BY NULL removes the key, so its format can only be NONE");
        }
        return new FormatSpec(Format.NONE.name(), false, Map.copyOf(options(Format.NONE, Side.KEY, null)));
    }

    FormatSpec valueFormat(List<Column> columns) {
        FormatSpec inherited = parent == null ? null : parent.valueFormat();
        Format format = format(Side.VALUE, inherited);
        if (parent != null && columns.isEmpty() && format != Format.JSON) {
            if (given(Name.VALUE_FORMAT).isPresent()) {
                throw with.invalid(Name.VALUE_FORMAT)
                        .because(
                                "every column of the result is part of its key, and only JSON has a value for no columns")
                        .hint("Use VALUE_FORMAT='JSON', or select one more column.");
            }
            format = Format.JSON;
        }
        format.requireHolds(columns, "VALUE", span(Name.VALUE_FORMAT));
        Map<String, String> options = options(format, Side.VALUE, inherited);
        options.remove(QUOTING);
        // Keys are always quoted one way, since their bytes decide their partition.
        if (format == Format.DELIMITED && !Dialect.of(settings).quotesEagerly()) {
            options.put(QUOTING, "minimal");
        }
        return new FormatSpec(format.name(), wrapped(format, columns), Map.copyOf(options));
    }

    @Nullable
    KeyWindow declaredWindow() {
        String type = with.text(Name.WINDOW_TYPE).orElse(null);
        WindowSpec.Kind kind = type == null
                ? null
                : Arrays.stream(WindowSpec.Kind.values())
                        .filter(candidate -> candidate.name().equalsIgnoreCase(type.strip()))
                        .findFirst()
                        .orElseThrow(() -> with.invalid(Name.WINDOW_TYPE)
                                .because("WINDOW_TYPE must be 'TUMBLING', 'HOPPING' or 'SESSION'"));
        boolean sized = kind != null && kind != WindowSpec.Kind.SESSION;
        if (sized != with.has(Name.WINDOW_SIZE)) {
            throw with.invalid(sized ? Name.WINDOW_TYPE : Name.WINDOW_SIZE)
                    .because("WINDOW_SIZE must be given exactly when WINDOW_TYPE is 'TUMBLING' or 'HOPPING'");
        }
        return kind == null
                ? null
                : new KeyWindow(
                        kind, with.text(Name.WINDOW_SIZE).map(this::windowSize).orElse(0L));
    }

    Source.@Nullable EventTime eventTime(List<SourceColumn> columns) {
        String pattern = with.text(Name.TIMESTAMP_FORMAT).orElse(null);
        String name = with.text(Name.TIMESTAMP)
                .map(text -> Identifiers.fold(text.strip()))
                .orElse(null);
        if (name == null) {
            if (pattern != null) {
                throw with.invalid(Name.TIMESTAMP_FORMAT)
                        .because("TIMESTAMP_FORMAT needs TIMESTAMP, to name the column that it reads");
            }
            return null;
        }
        SqlType type = columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> SqlException.at(with.span(Name.TIMESTAMP), COLUMN_NOT_FOUND)
                        .because("TIMESTAMP names %s, but there is no such column", name)
                        .suggest(name, columns.stream().map(SourceColumn::name).toList()))
                .type();
        if (!List.of(SqlType.BIGINT, SqlType.TIMESTAMP, SqlType.STRING).contains(type)) {
            throw SqlException.at(with.span(Name.TIMESTAMP), TYPE_MISMATCH)
                    .because("the TIMESTAMP column must be BIGINT, TIMESTAMP or STRING, but %s is %s", name, type);
        }
        if (type.equals(SqlType.STRING) != (pattern != null)) {
            throw with.invalid(pattern == null ? Name.TIMESTAMP : Name.TIMESTAMP_FORMAT)
                    .because(
                            "TIMESTAMP_FORMAT must be given exactly when the column is a STRING, and %s is %s",
                            name, type);
        }
        if (pattern != null) {
            try {
                TimePattern.of(pattern);
            } catch (IllegalArgumentException e) {
                throw with.invalid(Name.TIMESTAMP_FORMAT)
                        .because("TIMESTAMP_FORMAT is not a valid pattern: %s", e.getMessage())
                        .causedBy(e);
            }
        }
        return new Source.EventTime(name, pattern);
    }

    private Optional<Format> given(Name side) {
        return with.text(side).or(() -> with.text(Name.FORMAT)).map(name -> Format.named(name, span(side)));
    }

    private static Optional<Format> inherited(@Nullable FormatSpec format) {
        return Optional.ofNullable(format)
                .map(spec -> Format.valueOf(spec.name()).plain());
    }

    private Format configured(Setting setting, Name side) {
        return settings.get(setting)
                .filter(name -> !name.isEmpty())
                .map(name -> Format.named(name, span(side)))
                .orElseThrow(() -> with.invalid(side)
                        .because("%s is missing", side)
                        .hint("Add %s='JSON' to the WITH clause, or set %s.", side, setting.key()));
    }

    private Span span(Name side) {
        return with.span(with.has(side) ? side : Name.FORMAT);
    }

    private boolean wrapped(Format format, List<Column> columns) {
        Optional<Boolean> asked = with.flag(Name.WRAP_SINGLE_VALUE);
        if (asked.isPresent() && columns.size() != 1) {
            throw with.invalid(Name.WRAP_SINGLE_VALUE)
                    .because("WRAP_SINGLE_VALUE needs exactly one value column, but there are %d", columns.size());
        }
        if (asked.isPresent() && !(asked.get() ? format.wraps() : format.unwraps())) {
            throw with.invalid(Name.WRAP_SINGLE_VALUE)
                    .because("the %s format %s a value", format, asked.get() ? "cannot wrap" : "always wraps");
        }
        return format.wraps()
                && (columns.size() != 1
                        || inferredRecord
                        || !format.unwraps()
                        || asked.orElse(!settings.is(Setting.WRAP_SINGLE_VALUES, "false")));
    }

    /** A comma is left out, so that formats that give the same bytes are equal. */
    private Map<String, String> options(Format format, Side side, @Nullable FormatSpec inherited) {
        Map<String, String> options = new HashMap<>(
                inherited != null && inherited.name().equals(format.name()) ? inherited.options() : Map.of());
        option(side.delimiter, format, format == Format.DELIMITED, "the DELIMITED format")
                .ifPresent(text -> options.put(DELIMITER, delimiter(text, side.delimiter)));
        options.remove(DELIMITER, ",");
        if (format.isCaptured() && side == Side.VALUE) {
            options.put(FormatSpec.ENVELOPE, "true");
        }
        if (format == Format.DEBEZIUM_JSON || side == Side.VALUE) {
            debeziumOption(Name.DECIMAL_HANDLING_MODE, format, "precise", "string", "double")
                    .ifPresent(mode -> options.put(FormatSpec.DECIMALS, mode));
            debeziumOption(Name.TIME_UNIT, format, "milliseconds", "microseconds", "nanoseconds")
                    .ifPresent(unit -> options.put(FormatSpec.TIME_UNIT, unit));
        }
        if (with.has(side.schemaId)) {
            options.remove(FormatSpec.FULL_NAME);
        }
        option(side.fullName, format, format.language != null, "the formats that have schemas")
                .ifPresent(name -> {
                    if (name.isBlank()) {
                        throw with.invalid(side.fullName).because("%s cannot be empty", side.fullName);
                    }
                    options.put(FormatSpec.FULL_NAME, name.strip());
                });
        option(side.nulls, format, format.language == Language.PROTOBUF, "the Protobuf formats")
                .ifPresent(nulls -> {
                    if (!nulls.equalsIgnoreCase("OPTIONAL") && !nulls.equalsIgnoreCase("WRAPPER")) {
                        throw with.invalid(side.nulls).because("%s must be 'OPTIONAL' or 'WRAPPER'", side.nulls);
                    }
                    options.put(SchemaChoice.NULLS, nulls.toLowerCase(Locale.ROOT));
                });
        return options;
    }

    private Optional<String> debeziumOption(Name property, Format format, String... choices) {
        Optional<String> choice = option(property, format, format == Format.DEBEZIUM_JSON, "the DEBEZIUM_JSON format")
                .map(text -> text.strip().toLowerCase(Locale.ROOT));
        if (choice.isPresent() && !List.of(choices).contains(choice.get())) {
            throw with.invalid(property).because("%s must be one of '%s'", property, String.join("', '", choices));
        }
        return choice;
    }

    private Optional<String> option(Name property, Format format, boolean applies, String formats) {
        if (with.has(property) && !applies) {
            throw with.invalid(property).because("%s is for %s, not %s", property, formats, format);
        }
        return with.text(property);
    }

    private String delimiter(String text, Name property) {
        if (text.equals("TAB") || text.equals("SPACE")) {
            return text.equals("TAB") ? "\t" : " ";
        }
        if (text.length() != 1 || text.isBlank() || text.equals("\"") || Character.isSurrogate(text.charAt(0))) {
            throw with.invalid(property)
                    .because(
                            "%s must be 'TAB', 'SPACE', or one character that is neither blank nor a double quote",
                            property);
        }
        return text;
    }

    private long windowSize(String text) {
        Matcher duration = DURATION.matcher(text);
        long millis = duration.matches()
                ? TimeUnit.valueOf(duration.group(2).toUpperCase(Locale.ROOT) + "S")
                        .toMillis(Long.parseLong(duration.group(1)))
                : 0;
        if (millis == 0 || millis > Long.MAX_VALUE / 4) {
            throw with.invalid(Name.WINDOW_SIZE).because("WINDOW_SIZE must be a length of time such as '30 SECONDS'");
        }
        return millis;
    }
}
