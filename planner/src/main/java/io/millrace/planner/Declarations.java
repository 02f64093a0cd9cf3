package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_FORMAT;
import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.READ_ONLY;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;

/** Plans the statements that declare a stream or table over a topic, or change such a declaration. */
final class Declarations {
    private final Context context;
    private final Catalog catalog;

    Declarations(Context context) {
        this.context = context;
        this.catalog = context.catalog();
    }

    Action create(Statement.CreateSource statement) {
        Source existing = catalog.source(statement.name().name()).orElse(null);
        if (existing != null && (statement.ifNotExists() || !statement.orReplace())) {
            return Commands.nameTaken(existing, statement.kind(), statement.name(), statement.ifNotExists());
        }
        if (statement.orReplace() && statement.readOnly()) {
            throw SqlException.at(statement.span(), READ_ONLY)
                    .because("a SOURCE %s is read-only, so it cannot be created with OR REPLACE", statement.kind());
        }
        WithClause with = WithClause.of(statement);
        Encoding encoding = new Encoding(with, context.settings(), null);
        List<SourceColumn> columns = ColumnList.extend(List.of(), statement.columns(), statement.kind(), context);
        Schemas schemas = context.topics().schemas();
        Span span = statement.name().span();
        columns = ColumnList.withInferred(encoding.inferred(Side.KEY, columns, schemas), columns, List.of(), span);
        columns = ColumnList.withInferred(List.of(), columns, encoding.inferred(Side.VALUE, columns, schemas), span);
        FormatSpec keyFormat = encoding.keyFormat(
                SourceColumn.withRole(columns, Role.KEY), statement.name().name(), false);
        FormatSpec valueFormat = encoding.valueFormat(SourceColumn.withRole(columns, Role.VALUE));
        requireColumns(statement, columns);
        KeyWindow window = encoding.declaredWindow();
        if (window != null && SourceColumn.withRole(columns, Role.KEY).isEmpty()) {
            throw with.invalid(Name.WINDOW_TYPE)
                    .because("a window is part of a key, so WINDOW_TYPE needs a KEY column");
        }
        Source.EventTime time = encoding.eventTime(columns);
        TopicChoice topic = TopicChoice.declared(with, statement.kind(), window != null, context.topics());
        Source source = new Source(
                statement.name().name(),
                statement.kind(),
                columns,
                topic.name(),
                topic.partitions(),
                keyFormat,
                window,
                valueFormat,
                time,
                statement.readOnly() ? Source.Origin.READ_ONLY : Source.Origin.DECLARED,
                "");
        if (!source.isTable() && with.has(Name.TTL)) {
            throw with.invalid(Name.TTL)
                    .because("TTL is for a table, or for a query that keeps state")
                    .hint("RETENTION_MS bounds a stream.");
        }
        source = SchemaChoice.settle(source, with, schemas)
                .withHandling(new Source.Handling(
                        with.partitioner(),
                        ErrorPolicies.stated(with),
                        with.lengthsOver(Settings.DEFAULTS).millis(Setting.TTL),
                        with.global(source)));
        source = source.withSql(SqlPrinter.print(new Statement.CreateSource(
                statement.kind(),
                statement.name(),
                statement.columns(),
                with.completed(source),
                statement.orReplace(),
                statement.ifNotExists(),
                statement.readOnly(),
                statement.span())));
        if (existing != null) {
            requireDeclared(existing, statement.name().span());
            Replacement.requireCompatible(existing, source, statement.name().span());
        }
        List<CatalogChange> changes = Commands.put(source, catalog);
        if (source.isTable() && source.isReadOnly()) {
            changes.add(new CatalogChange.StartQuery(TableReaders.query(source, source.partitions(), catalog)));
        }
        return new Action.ChangeCatalog(
                List.copyOf(changes),
                topic.toCreate(),
                List.of(),
                Commands.createId(source),
                title(source) + " created",
                source.sql());
    }

    Action alter(Statement.AlterSource statement) {
        Source source = context.require(statement.name(), statement.kind());
        Span span = statement.name().span();
        requireDeclared(source, span);
        for (ColumnDefinition added : statement.addedColumns()) {
            if (added.role() != ColumnDefinition.Role.VALUE) {
                throw SqlException.at(added.span(), INVALID_KEY).because("ALTER adds only value columns");
            }
        }
        Source altered = source.withColumns(
                ColumnList.extend(source.columns(), statement.addedColumns(), source.kind(), context));
        Format format = Format.valueOf(source.valueFormat().name());
        format.requireHolds(altered.columns(Role.VALUE), "VALUE", statement.span());
        if (format.wraps() && !source.valueFormat().wrapped()) {
            throw SqlException.at(span, INVALID_FORMAT)
                    .because("the value of %s is one bare column, so it has no room for another", source.describe());
        }
        return Commands.of(
                Commands.put(
                        SchemaChoice.revise(
                                altered,
                                WithClause.of(statement),
                                context.topics().schemas()),
                        catalog),
                Context.word(source.kind()) + "/" + source.name() + "/alter",
                title(source) + " " + source.name() + " altered.",
                statement);
    }

    private static void requireColumns(Statement.CreateSource statement, List<SourceColumn> columns) {
        if (columns.isEmpty()) {
            throw SqlException.at(statement.name().span(), INVALID_FORMAT)
                    .because("no columns are declared, and the format has no schema to take them from")
                    .hint("List them after the name, as in (id INT, name STRING).");
        }
        if (statement.kind() == SourceKind.TABLE
                && SourceColumn.withRole(columns, Role.KEY).isEmpty()) {
            throw SqlException.at(statement.name().span(), INVALID_KEY)
                    .because("a table needs a primary key")
                    .hint("Write PRIMARY KEY after the column that the records' keys hold.");
        }
    }

    private static void requireDeclared(Source source, Span span) {
        Context.requireNotReadOnly(source, span);
        if (source.origin() == Source.Origin.DERIVED) {
            throw SqlException.at(span, READ_ONLY)
                    .because("%s takes its columns from the query that created it", source.describe());
        }
    }

    private static String title(Source source) {
        return source.isTable() ? "Table" : "Stream";
    }
}
