package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_SCHEMA;
import static io.millrace.sql.error.ErrorCode.SCHEMA_NOT_FOUND;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.schema.AvroSchemas;
import io.millrace.planner.schema.DebeziumShapes;
import io.millrace.planner.schema.Inference;
import io.millrace.planner.schema.JsonSchemas;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoSchemas;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles, for the keys or values of a stream or table, which columns a schema gives and which schema is written.
 *
 * <pre>
 * a schema id is given                  that schema
 * CREATE ... AS SELECT                  one made from the columns, and registered
 * declared, the subject is new          the same
 * declared, its latest schema fits      that one, so that Millrace writes what the topic's other producers write
 * declared otherwise                    one made from the columns, and registered only when something is inserted
 * </pre>
 */
final class SchemaChoice {
    static final String NULLS = "nullableRepresentation";

    private static final Map<SqlType, Object> ZEROS = Map.of(
            SqlType.BOOLEAN,
            false,
            SqlType.INTEGER,
            0,
            SqlType.BIGINT,
            0L,
            SqlType.DOUBLE,
            0.0,
            SqlType.STRING,
            "",
            SqlType.BYTES,
            ByteBuffer.allocate(0));

    private final Side side;
    private final WithClause with;
    private final Schemas schemas;

    SchemaChoice(Side side, WithClause with, Schemas schemas) {
        this.side = side;
        this.with = with;
        this.schemas = schemas;
    }

    /** The stream or table with both its schemas. */
    static Source settle(Source source, WithClause with, Schemas schemas) {
        return source.withFormats(
                new SchemaChoice(Side.KEY, with, schemas).settle(source),
                new SchemaChoice(Side.VALUE, with, schemas).settle(source));
    }

    /** After value columns have been added. The keys must go on being written as before. */
    static Source revise(Source source, WithClause with, Schemas schemas) {
        return source.withFormats(source.keyFormat(), new SchemaChoice(Side.VALUE, with, schemas).settle(source));
    }

    /** The stream or table with ids for the schemas that it writes. */
    static Source writable(Source source, Schemas schemas) {
        return source.withFormats(writable(source, Side.KEY, schemas), writable(source, Side.VALUE, schemas));
    }

    private static FormatSpec writable(Source source, Side side, Schemas schemas) {
        FormatSpec format = side.formatOf(source);
        Registered own = format.schema();
        return own != null && format.citesSchemas() && own.id() == Registered.NO_ID
                ? format.withSchema(register(side.subject(source.topic()), own.schema(), schemas))
                : format;
    }

    private static Registered register(String subject, SchemaText schema, Schemas schemas) {
        return new Registered(schemas.idOf(subject, schema), schema);
    }

    /**
     * The rows of a table whose schema is made from its columns, as its topic will hold them, so that a pull query
     * agrees with the topic's readers. Plain Protobuf writes a NULL scalar as it writes zero.
     */
    static PlanNode asWritten(PlanNode rows, Source sink) {
        FormatSpec format = sink.valueFormat();
        if (!sink.isTable()
                || Format.valueOf(format.name()).language != Language.PROTOBUF
                || format.options().containsKey(NULLS)) {
            return rows;
        }
        List<Column> schema = rows.traits().schema();
        List<Expr> values = new ArrayList<>();
        for (Column column : schema) {
            Expr value = new Expr.ColumnRef(values.size(), column.type());
            Object zero = ZEROS.get(column.type());
            boolean kept = zero == null
                    || values.size() < rows.traits().key().size()
                    || (sink.time() != null && sink.time().column().equals(column.name()));
            values.add(
                    kept
                            ? value
                            : new Expr.Case(
                                    List.of(new Expr.IsNull(value)),
                                    List.of(Expr.Literal.of(zero, column.type())),
                                    value));
        }
        return new Project(
                rows,
                List.copyOf(values),
                schema.stream().map(Column::name).toList(),
                rows.traits().key());
    }

    /** A change event's row repeats its key, whose columns are not listed twice. */
    List<Column> inferCaptured(Format format, String topic, List<SourceColumn> known) {
        Registered found = find(format, topic);
        Shape shape = explained(() -> found.schema().shape(null));
        return explained(() -> DebeziumShapes.columnsOf(side == Side.KEY ? shape : DebeziumShapes.rowOf(shape)))
                .stream()
                .filter(column -> known.stream().noneMatch(other -> other.name().equals(column.name())))
                .toList();
    }

    /** The columns of the schema that the statement cites, or else of the topic's latest. */
    List<Column> infer(Format format, String topic, boolean bare) {
        Registered found = find(format, topic);
        SqlType type = explained(() -> Inference.typeOf(
                        found.schema()
                                .shape(with.text(side.fullName)
                                        .map(String::strip)
                                        .orElse(null)),
                        with.has(side.schemaId))
                .orElseThrow(() -> new SchemaException("the schema has nothing that a column could hold")));
        if (bare) {
            return List.of(new Column(side == Side.KEY ? "ROWKEY" : "ROWVAL", type));
        }
        if (type instanceof StructType record
                && (format == Format.PROTOBUF
                        || found.schema().shape(null).nonNull().kind() == Shape.Kind.RECORD)) {
            return record.fields();
        }
        throw SqlException.at(span(), INVALID_SCHEMA)
                .because("the schema of the values is %s, not a record", type)
                .hint("Write WRAP_SINGLE_VALUE=false to read it as one column, ROWVAL.");
    }

    private Registered find(Format format, String topic) {
        String subject = side.subject(topic);
        Registered found = cited(format)
                .or(() -> schemas.latest(subject))
                .orElseThrow(() -> SqlException.at(span(), SCHEMA_NOT_FOUND)
                        .because(
                                "no %s columns are declared, and the schema registry has no subject %s to take them from",
                                side.word(), subject)
                        .hint(
                                side == Side.KEY
                                        ? "Declare a KEY column, or write KEY_FORMAT='NONE' if the records have no keys."
                                        : "Declare the columns, or wait until a producer has registered its schema."));
        requireLanguage(found, format);
        return found;
    }

    private FormatSpec settle(Source source) {
        FormatSpec spec = side.formatOf(source);
        Format format = Format.valueOf(spec.name());
        List<Column> columns = source.columns(side.role);
        Registered cited = cited(format).orElse(null);
        if (format == Format.DEBEZIUM_AVRO) {
            // Nothing is written, and each record cites the schema that it is read by.
            return spec.withSchema(
                    new Registered(Registered.NO_ID, new SchemaText(Language.AVRO, "\"null\"", List.of())));
        }
        if (format.language == null || columns.isEmpty()) {
            return spec.withSchema(null);
        }
        return explained(() -> spec.withSchema(choose(source, spec, format, cited)));
    }

    private Registered choose(Source source, FormatSpec spec, Format format, @Nullable Registered cited) {
        List<Column> columns = source.columns(side.role);
        String subject = side.subject(source.topic());
        boolean derived = source.origin() == Source.Origin.DERIVED;
        Registered latest = derived || !format.hasRegistry()
                ? null
                : schemas.latest(subject).orElse(null);
        if (cited != null) {
            Column misfit = misfit(cited.schema(), spec, columns).orElse(null);
            if (misfit == null) {
                requireSameId(cited, source.isReadOnly() ? cited.id() : schemas.idOf(subject, cited.schema()), subject);
                return cited;
            }
            if (derived) {
                throw new SchemaException("schema " + cited.id() + " has no field that holds " + misfit);
            }
        } else if (latest != null
                && latest.schema().language() == format.language
                && fits(latest.schema(), spec, columns)) {
            return latest;
        }
        SchemaText made = make(format, spec, columns);
        return format.hasRegistry() && latest == null && !source.isReadOnly()
                ? register(subject, made, schemas)
                : new Registered(Registered.NO_ID, made);
    }

    private static void requireSameId(Registered cited, int id, String subject) {
        if (id != Registered.NO_ID && id != cited.id()) {
            throw new SchemaException("under subject %s, schema %d has the id %d".formatted(subject, cited.id(), id));
        }
    }

    private static Optional<Column> misfit(SchemaText schema, FormatSpec spec, List<Column> columns) {
        Shape shape = schema.shape(spec.options().get(FormatSpec.FULL_NAME));
        if (!shape.wraps(columns, spec.wrapped())) {
            return Optional.of(columns.get(0)).filter(column -> !shape.holds(column.type()));
        }
        return shape.nonNull().kind() == Shape.Kind.RECORD
                ? shape.nonNull().misfit(columns)
                : Optional.of(columns.get(0));
    }

    /** Whether the columns can be written with the schema, and it needs no others. */
    private static boolean fits(SchemaText schema, FormatSpec spec, List<Column> columns) {
        try {
            Shape shape = schema.shape(spec.options().get(FormatSpec.FULL_NAME));
            SqlType whole = shape.wraps(columns, spec.wrapped())
                    ? new StructType(columns)
                    : columns.get(0).type();
            return misfit(schema, spec, columns).isEmpty() && shape.isFilledBy(whole);
        } catch (SchemaException unusable) {
            return false;
        }
    }

    private static SchemaText make(Format format, FormatSpec spec, List<Column> columns) {
        SqlType type = spec.wrapped() ? new StructType(columns) : columns.get(0).type();
        String name = spec.options().get(FormatSpec.FULL_NAME);
        return switch (Objects.requireNonNull(format.language)) {
            case AVRO -> AvroSchemas.of(type, name == null ? AvroSchemas.NAMESPACE + "KsqlDataSourceSchema" : name);
            case JSON -> JsonSchemas.of(type, spec.wrapped());
            case PROTOBUF ->
                ProtoSchemas.of(
                        columns,
                        name,
                        ProtoSchemas.Nulls.valueOf(
                                spec.options().getOrDefault(NULLS, "zero").toUpperCase(Locale.ROOT)));
        };
    }

    private Optional<Registered> cited(Format format) {
        return with.number(side.schemaId, 1, Integer.MAX_VALUE).map(id -> {
            if (!format.hasRegistry()) {
                throw with.invalid(side.schemaId)
                        .because("%s is for AVRO, PROTOBUF and JSON_SR, not %s", side.schemaId, format);
            }
            Registered found = schemas.byId(id.intValue())
                    .orElseThrow(() -> SqlException.at(span(), SCHEMA_NOT_FOUND)
                            .because("the schema registry has no schema with the id %d", id));
            requireLanguage(found, format);
            return found;
        });
    }

    private void requireLanguage(Registered found, Format format) {
        Language language = found.schema().language();
        if (language != format.language) {
            throw SqlException.at(span(), INVALID_SCHEMA)
                    .because("the schema of the %ss is not %s", side.word(), format)
                    .hint("Write %s='%s'.", side.format, language == Language.JSON ? Format.JSON_SR : language);
        }
    }

    private <T> T explained(Supplier<T> work) {
        try {
            return work.get();
        } catch (SchemaException e) {
            throw SqlException.at(span(), INVALID_SCHEMA)
                    .because("in the schema of the %ss, %s", side.word(), e.getMessage());
        }
    }

    private Span span() {
        return with.span(Stream.of(side.schemaId, side.format)
                .filter(with::has)
                .findFirst()
                .orElse(Name.FORMAT));
    }
}
