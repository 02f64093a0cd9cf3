package io.millrace.runtime.script;

import static io.millrace.sql.error.ErrorCode.ASSERTION_FAILED;
import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.extension.Struct;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Scope;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.task.NullKey;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Columns of a record by name, either as an assertion lists them or as a topic holds them. */
record RecordValues(boolean tombstone, Map<String, @Nullable Object> values) {
    private static final String ROWTIME = "ROWTIME";
    private static final String WINDOW_START = "WINDOWSTART";
    private static final String WINDOW_END = "WINDOWEND";

    /** With no names, the values are those of the key columns and then, unless it is a tombstone, the others. */
    static RecordValues listed(
            Source source,
            List<Identifier> names,
            List<Expression> expressions,
            boolean tombstone,
            ExpressionAnalyzer analyzer) {
        List<Column> declared = new ArrayList<>(source.columns(Role.KEY));
        declared.addAll(tombstone ? List.of() : source.columns(Role.VALUE));
        List<Identifier> listed = names.isEmpty()
                ? declared.stream()
                        .map(column -> new Identifier(column.name(), Span.NONE))
                        .toList()
                : names;
        if (listed.size() != expressions.size()) {
            throw SqlException.of(INVALID_VALUE)
                    .because(
                            "the number of values is %d, but the number of columns is %d",
                            expressions.size(), listed.size());
        }
        Map<String, SqlType> types = new LinkedHashMap<>();
        declared.forEach(column -> types.put(column.name(), column.type()));
        (source.window() == null ? List.of(ROWTIME) : List.of(ROWTIME, WINDOW_START, WINDOW_END))
                .forEach(name -> types.put(name, SqlType.BIGINT));
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int index = 0; index < listed.size(); index++) {
            Identifier name = listed.get(index);
            SqlType type = types.get(name.name());
            if (type == null) {
                throw SqlException.at(name.span(), COLUMN_NOT_FOUND)
                        .because("%s has no %scolumn %s", source.describe(), tombstone ? "key " : "", name.name())
                        .suggest(name.name(), types.keySet());
            }
            if (values.containsKey(name.name())) {
                throw SqlException.at(name.span(), DUPLICATE_NAME).because("column %s is listed twice", name.name());
            }
            Expression value = expressions.get(index);
            values.put(
                    name.name(),
                    ExpressionCompiler.constant(
                            analyzer.coerce(analyzer.analyze(value, Scope.EMPTY), type, value.span())));
        }
        return new RecordValues(tombstone, values);
    }

    static RecordValues of(Source source, Message message, WriterSchemas schemas) {
        RecordValues record = new RecordValues(message.value() == null, new LinkedHashMap<>());
        byte[] key = message.key();
        KeyWindow window = source.window();
        int windowBytes = window == null ? 0 : window.kind() == WindowSpec.Kind.SESSION ? 2 * Long.BYTES : Long.BYTES;
        boolean nullKey =
                key != null && source.isTable() && new NullKey(source.keyFormat()).is(key, 0, key.length - windowBytes);
        record.decode(source.keyFormat(), source.columns(Role.KEY), nullKey ? null : key, windowBytes, schemas);
        if (window != null && key != null) {
            record.values.put(WINDOW_START, Bytes.getLong(key, key.length - Long.BYTES));
            record.values.put(WINDOW_END, Bytes.getLong(key, key.length - windowBytes) + window.sizeMillis());
        }
        if (!record.tombstone) {
            record.decode(source.valueFormat(), source.columns(Role.VALUE), message.value(), 0, schemas);
        }
        record.values.put(ROWTIME, message.timestampMillis());
        return record;
    }

    private void decode(
            FormatSpec format,
            List<Column> columns,
            byte @Nullable [] payload,
            int suffixBytes,
            WriterSchemas schemas) {
        Row row = new Row(columns.size());
        try {
            if (payload != null) {
                if (payload.length < suffixBytes) {
                    throw new FormatException("its key is too short to hold window bounds");
                }
                Formats.reader(
                                format,
                                columns,
                                IntStream.range(0, columns.size()).toArray(),
                                schemas)
                        .read(payload, 0, payload.length - suffixBytes, row);
            }
        } catch (FormatException e) {
            throw SqlException.of(ASSERTION_FAILED).because("the next record is unreadable: %s", e.getMessage());
        }
        for (int index = 0; index < columns.size(); index++) {
            values.put(
                    columns.get(index).name(), row.get(index, columns.get(index).type()));
        }
    }

    /** The columns that the other has, in its order; or all of them, if only one of the two is a tombstone. */
    RecordValues only(RecordValues other) {
        if (tombstone != other.tombstone) {
            return this;
        }
        Map<String, @Nullable Object> chosen = new LinkedHashMap<>();
        other.values.keySet().forEach(name -> chosen.put(name, values.get(name)));
        return new RecordValues(tombstone, chosen);
    }

    @Override
    public String toString() {
        return join(
                tombstone ? "a tombstone (" : "(",
                values.entrySet().stream().map(entry -> entry.getKey() + "=" + show(entry.getValue())),
                ")");
    }

    private static String show(@Nullable Object value) {
        if (value instanceof String text) {
            return SqlPrinter.string(text);
        } else if (value instanceof ByteBuffer bytes) {
            return show(US_ASCII.decode(Base64.getEncoder().encode(bytes.duplicate()))
                    .toString());
        } else if (value instanceof List<?> list) {
            return join("ARRAY[", list.stream().map(RecordValues::show), "]");
        } else if (value instanceof Map<?, ?> map) {
            return join("MAP(", map.keySet().stream().map(key -> show(key) + " := " + show(map.get(key))), ")");
        } else if (value instanceof Struct struct) {
            return join("STRUCT(", struct.names().stream().map(name -> name + " := " + show(struct.get(name))), ")");
        }
        return value == null ? "NULL" : value.toString();
    }

    private static String join(String opening, Stream<String> items, String closing) {
        return items.collect(Collectors.joining(", ", opening, closing));
    }
}
