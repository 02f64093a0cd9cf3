package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_PROPERTY;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The properties of a WITH clause, checked against those that its statement takes. */
final class WithClause {
    enum Name {
        KAFKA_TOPIC,
        PARTITIONS,
        REPLICAS,
        RETENTION_MS,
        FORMAT,
        KEY_FORMAT,
        VALUE_FORMAT,
        KEY_DELIMITER,
        VALUE_DELIMITER,
        KEY_SCHEMA_ID,
        VALUE_SCHEMA_ID,
        KEY_SCHEMA_FULL_NAME,
        VALUE_SCHEMA_FULL_NAME,
        KEY_PROTOBUF_NULLABLE_REPRESENTATION,
        VALUE_PROTOBUF_NULLABLE_REPRESENTATION,
        WRAP_SINGLE_VALUE,
        TIMESTAMP,
        TIMESTAMP_FORMAT,
        WINDOW_TYPE,
        WINDOW_SIZE,
        SOURCE_CONNECTOR,
        SOURCED_BY_CONNECTOR,
        DECIMAL_HANDLING_MODE,
        TIME_UNIT,
        PARTITIONER,
        ON_ERROR,
        DEAD_LETTER_TOPIC,
        START_FROM,
        TTL,
        IDLE_TIMEOUT,
        GRACE_PERIOD,
        GLOBAL,
        QUERY_ID
    }

    private static final int MAX_GLOBAL_PARTITIONS = 128;

    private final Map<Name, Expression.Literal> values = new EnumMap<>(Name.class);
    private final Span statement;

    private WithClause(List<Property> properties, Set<Name> allowed, Span statement) {
        this.statement = statement;
        for (Property property : properties) {
            Name name = name(property.name(), allowed);
            if (!(property.value() instanceof Expression.NullLiteral) && values.put(name, property.value()) != null) {
                throw SqlException.at(property.span(), INVALID_PROPERTY).because("property %s is given twice", name);
            }
        }
    }

    static WithClause of(Statement.CreateSource statement) {
        return new WithClause(
                statement.properties(),
                EnumSet.complementOf(EnumSet.of(Name.QUERY_ID, Name.START_FROM, Name.IDLE_TIMEOUT, Name.GRACE_PERIOD)),
                statement.name().span());
    }

    static WithClause of(Statement.CreateAsSelect statement) {
        Set<Name> allowed = EnumSet.complementOf(EnumSet.of(
                Name.QUERY_ID, Name.WINDOW_TYPE, Name.WINDOW_SIZE, Name.SOURCE_CONNECTOR, Name.SOURCED_BY_CONNECTOR));
        return new WithClause(statement.properties(), allowed, statement.name().span());
    }

    static WithClause of(Statement.AlterSource statement) {
        return new WithClause(List.of(), Set.of(), statement.name().span());
    }

    static WithClause of(Statement.InsertSelect statement) {
        return new WithClause(
                statement.properties(),
                EnumSet.of(
                        Name.QUERY_ID,
                        Name.ON_ERROR,
                        Name.DEAD_LETTER_TOPIC,
                        Name.START_FROM,
                        Name.TTL,
                        Name.IDLE_TIMEOUT,
                        Name.GRACE_PERIOD),
                statement.target().span());
    }

    static WithClause of(Statement.AssertTopic statement) {
        return new WithClause(statement.properties(), EnumSet.of(Name.PARTITIONS, Name.REPLICAS), statement.span());
    }

    boolean has(Name name) {
        return values.containsKey(name);
    }

    /** Where the property's value is, or else the name of what the statement makes. */
    Span span(Name name) {
        Expression.Literal value = values.get(name);
        return value == null ? statement : value.span();
    }

    SqlException.Builder invalid(Name name) {
        return SqlException.at(span(name), INVALID_PROPERTY);
    }

    Optional<String> text(Name name) {
        return Optional.ofNullable(values.get(name)).map(value -> {
            if (value instanceof Expression.StringLiteral text) {
                return text.value();
            }
            throw invalid(name).because("%s must be text in single quotes", name);
        });
    }

    /** A whole number, which may be in quotes. */
    Optional<Long> number(Name name, long min, long max) {
        return spelling(name).map(text -> {
            SqlException error = invalid(name).because("%s must be a whole number from %d to %d", name, min, max);
            long number;
            try {
                number = Long.parseLong(text);
            } catch (NumberFormatException e) {
                throw error.causedBy(e);
            }
            if (number < min || number > max) {
                throw error;
            }
            return number;
        });
    }

    /** TRUE or FALSE, which may be in quotes. */
    Optional<Boolean> flag(Name name) {
        return spelling(name).map(text -> {
            if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
                throw invalid(name).because("%s must be TRUE or FALSE", name);
            }
            return Boolean.parseBoolean(text);
        });
    }

    Partitioning.@Nullable Hash partitioner() {
        return text(Name.PARTITIONER)
                .map(text -> Arrays.stream(Partitioning.Hash.values())
                        .filter(hash -> hash.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() -> invalid(Name.PARTITIONER)
                                .because("PARTITIONER must be 'murmur2', 'crc32' or 'unknown'")))
                .orElse(null);
    }

    /** The settings, with the lengths of time that the clause gives in place of theirs. */
    Settings lengthsOver(Settings settings) {
        Settings result = settings;
        for (Name name : List.of(Name.TTL, Name.IDLE_TIMEOUT, Name.GRACE_PERIOD)) {
            Setting setting = Setting.valueOf(name.name());
            String length = text(name).map(String::strip).orElse(null);
            if (length != null) {
                setting.expectation(length).ifPresent(expected -> {
                    throw invalid(name).because("%s must be %s", name, expected);
                });
                result = result.override(setting, length);
            }
        }
        return result;
    }

    /** Whether each task of a join to a stream is to read the whole table. */
    boolean global(Source source) {
        boolean global = flag(Name.GLOBAL).orElse(false);
        if (global && !source.isTable()) {
            throw invalid(Name.GLOBAL).because("only a table can be GLOBAL");
        }
        if (global && source.partitions() > MAX_GLOBAL_PARTITIONS) {
            throw invalid(Name.GLOBAL)
                    .because(
                            "a GLOBAL table can have %d partitions, since every task reads them all, and this has %d",
                            MAX_GLOBAL_PARTITIONS, source.partitions());
        }
        return global;
    }

    /** Whether {@link #completed} would replace nothing that the clause says. */
    boolean agreesWith(Source source) {
        return text(Name.KAFKA_TOPIC).stream().allMatch(source.topic()::equals)
                && number(Name.PARTITIONS, 1, Integer.MAX_VALUE).stream()
                        .allMatch(count -> count == source.partitions())
                && allows(Name.KEY_FORMAT, source.keyFormat().name())
                && allows(Name.VALUE_FORMAT, source.valueFormat().name());
    }

    private boolean allows(Name side, String format) {
        return text(side).or(() -> text(Name.FORMAT)).stream()
                .allMatch(given -> Format.named(given, span(side)).name().equals(format));
    }

    /** The clause with its defaults spelled out, in order of name. */
    List<Property> completed(Source source) {
        Map<Name, Expression.Literal> all = new TreeMap<>(Comparator.comparing(Name::name));
        all.putAll(values);
        all.remove(Name.FORMAT);
        all.put(Name.KAFKA_TOPIC, new Expression.StringLiteral(source.topic(), Span.NONE));
        all.put(Name.PARTITIONS, new Expression.IntegerLiteral(source.partitions(), Span.NONE));
        all.put(Name.KEY_FORMAT, new Expression.StringLiteral(source.keyFormat().name(), Span.NONE));
        all.put(
                Name.VALUE_FORMAT,
                new Expression.StringLiteral(source.valueFormat().name(), Span.NONE));
        return all.entrySet().stream()
                .map(entry ->
                        new Property(new Identifier(entry.getKey().name(), Span.NONE), entry.getValue(), Span.NONE))
                .toList();
    }

    private Optional<String> spelling(Name name) {
        return Optional.ofNullable(values.get(name))
                .map(value -> value instanceof Expression.StringLiteral text
                        ? text.value().strip()
                        : SqlPrinter.print(value));
    }

    private static Name name(Identifier written, Set<Name> allowed) {
        String name = written.name().toUpperCase(Locale.ROOT).replace("VALUE_AVRO_SCHEMA_FULL", "VALUE_SCHEMA_FULL");
        for (Name candidate : allowed) {
            if (candidate.name().equals(name)) {
                return candidate;
            }
        }
        SqlException error = SqlException.at(written.span(), INVALID_PROPERTY)
                .because("this statement has no property %s", written.name());
        List<String> names = allowed.stream().map(Name::name).toList();
        throw name.equals("CLEANUP_POLICY")
                ? error.hint("A new topic's cleanup policy follows from whether it holds a stream or a table.")
                : error.hint("It takes %s.", String.join(", ", names)).suggest(name, names);
    }
}
