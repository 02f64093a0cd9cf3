package io.millrace.sql;

import static io.millrace.sql.QueryPrinter.clause;
import static io.millrace.sql.SqlPrinter.join;
import static io.millrace.sql.SqlPrinter.name;
import static io.millrace.sql.SqlPrinter.string;

import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Prints statements, without the semicolon. */
final class StatementPrinter implements Statement.Visitor<String> {
    static final StatementPrinter INSTANCE = new StatementPrinter();

    private StatementPrinter() {}

    @Override
    public String createSource(Statement.CreateSource node) {
        return "CREATE " + when(node.orReplace(), "OR REPLACE ") + when(node.readOnly(), "SOURCE ") + node.kind()
                + when(node.ifNotExists(), " IF NOT EXISTS") + " " + name(node.name())
                + list(node.columns(), StatementPrinter::column) + with(node.properties());
    }

    @Override
    public String createAsSelect(Statement.CreateAsSelect node) {
        return "CREATE " + when(node.orReplace(), "OR REPLACE ") + node.kind()
                + when(node.ifNotExists(), " IF NOT EXISTS") + " " + name(node.name()) + with(node.properties())
                + " AS " + SqlPrinter.print(node.query());
    }

    @Override
    public String insertSelect(Statement.InsertSelect node) {
        return "INSERT INTO " + name(node.target()) + with(node.properties()) + " " + SqlPrinter.print(node.query());
    }

    @Override
    public String insertValues(Statement.InsertValues node) {
        return "INSERT INTO " + row(node.target(), node.columns(), "VALUES", node.values());
    }

    @Override
    public String select(Statement.Select node) {
        return SqlPrinter.print(node.query());
    }

    @Override
    public String delete(Statement.Delete node) {
        return "DELETE FROM " + name(node.target()) + clause(" WHERE ", node.where(), SqlPrinter::print);
    }

    @Override
    public String update(Statement.Update node) {
        return "UPDATE " + name(node.target()) + " SET "
                + join(node.assignments(), set -> name(set.column()) + " = " + SqlPrinter.print(set.value()))
                + clause(" WHERE ", node.where(), SqlPrinter::print);
    }

    @Override
    public String createView(Statement.CreateView node) {
        return "CREATE " + when(node.orReplace(), "OR REPLACE ") + "VIEW" + when(node.ifNotExists(), " IF NOT EXISTS")
                + " " + name(node.name()) + QueryPrinter.names(node.columns()) + " AS "
                + SqlPrinter.print(node.query());
    }

    @Override
    public String createFunction(Statement.CreateFunction node) {
        return "CREATE " + when(node.orReplace(), "OR REPLACE ") + "FUNCTION"
                + when(node.ifNotExists(), " IF NOT EXISTS")
                + " " + name(node.name()) + "("
                + join(
                        node.parameters(),
                        parameter -> name(parameter.name()) + " " + SqlPrinter.print(parameter.type()))
                + ") RETURNS " + SqlPrinter.print(node.result()) + " RETURN " + SqlPrinter.print(node.body());
    }

    @Override
    public String dropFunction(Statement.DropFunction node) {
        return "DROP FUNCTION" + when(node.ifExists(), " IF EXISTS") + " " + name(node.name());
    }

    @Override
    public String dropView(Statement.DropView node) {
        return "DROP VIEW" + when(node.ifExists(), " IF EXISTS") + " " + name(node.name());
    }

    @Override
    public String dropSource(Statement.DropSource node) {
        return "DROP " + node.kind() + when(node.ifExists(), " IF EXISTS") + " " + name(node.name())
                + when(node.deleteTopic(), " DELETE TOPIC");
    }

    @Override
    public String alterSource(Statement.AlterSource node) {
        return "ALTER " + node.kind() + " " + name(node.name()) + " "
                + join(node.addedColumns(), added -> "ADD COLUMN " + column(added));
    }

    @Override
    public String createType(Statement.CreateType node) {
        return "CREATE TYPE" + when(node.ifNotExists(), " IF NOT EXISTS") + " " + name(node.name()) + " AS "
                + SqlPrinter.print(node.type());
    }

    @Override
    public String dropType(Statement.DropType node) {
        return "DROP TYPE" + when(node.ifExists(), " IF EXISTS") + " " + name(node.name());
    }

    @Override
    public String controlQuery(Statement.ControlQuery node) {
        return node.action() + " " + (node.queryId() == null ? "ALL" : name(node.queryId()));
    }

    @Override
    public String show(Statement.Show node) {
        return "SHOW " + node.subject().name().replace('_', ' ') + when(node.extended(), " EXTENDED");
    }

    @Override
    public String describeSource(Statement.DescribeSource node) {
        String name = name(node.name());
        return "DESCRIBE " + (name.equals("TABLES") ? "`TABLES`" : name) + when(node.extended(), " EXTENDED");
    }

    @Override
    public String describeSources(Statement.DescribeSources node) {
        return "DESCRIBE " + node.kind() + "S" + when(node.extended(), " EXTENDED");
    }

    @Override
    public String describeFunction(Statement.DescribeFunction node) {
        return "DESCRIBE FUNCTION " + name(node.name());
    }

    @Override
    public String explainQuery(Statement.ExplainQuery node) {
        return "EXPLAIN " + name(node.queryId());
    }

    @Override
    public String explain(Statement.Explain node) {
        return "EXPLAIN " + node.statement().accept(this);
    }

    @Override
    public String print(Statement.Print node) {
        return "PRINT " + string(node.topic()) + when(node.fromBeginning(), " FROM BEGINNING")
                + when(node.interval() != 1, " INTERVAL " + node.interval())
                + clause(" LIMIT ", node.limit(), String::valueOf);
    }

    @Override
    public String setProperty(Statement.SetProperty node) {
        return "SET " + string(node.name()) + " = " + string(node.value());
    }

    @Override
    public String unsetProperty(Statement.UnsetProperty node) {
        return "UNSET " + string(node.name());
    }

    @Override
    public String alterSystem(Statement.AlterSystem node) {
        return "ALTER SYSTEM " + string(node.name()) + " = " + string(node.value());
    }

    @Override
    public String define(Statement.Define node) {
        return "DEFINE " + variable(node.name()) + " = " + string(node.value());
    }

    @Override
    public String undefine(Statement.Undefine node) {
        return "UNDEFINE " + variable(node.name());
    }

    @Override
    public String runScript(Statement.RunScript node) {
        return "RUN SCRIPT " + string(node.path());
    }

    @Override
    public String createConnector(Statement.CreateConnector node) {
        return "CREATE " + (node.source() ? "SOURCE" : "SINK") + " CONNECTOR"
                + when(node.ifNotExists(), " IF NOT EXISTS") + " " + name(node.name()) + with(node.properties());
    }

    @Override
    public String dropConnector(Statement.DropConnector node) {
        return "DROP CONNECTOR" + when(node.ifExists(), " IF EXISTS") + " " + name(node.name());
    }

    @Override
    public String describeConnector(Statement.DescribeConnector node) {
        return "DESCRIBE CONNECTOR " + name(node.name());
    }

    @Override
    public String assertTopic(Statement.AssertTopic node) {
        return "ASSERT " + when(!node.exists(), "NOT EXISTS ") + "TOPIC " + string(node.topic())
                + with(node.properties()) + clause(" TIMEOUT ", node.timeout(), QueryPrinter::interval);
    }

    @Override
    public String assertSchema(Statement.AssertSchema node) {
        return "ASSERT " + when(!node.exists(), "NOT EXISTS ") + "SCHEMA"
                + clause(" SUBJECT ", node.subject(), SqlPrinter::string) + clause(" ID ", node.id(), String::valueOf)
                + clause(" TIMEOUT ", node.timeout(), QueryPrinter::interval);
    }

    @Override
    public String assertValues(Statement.AssertValues node) {
        return "ASSERT VALUES " + row(node.source(), node.columns(), "VALUES", node.values());
    }

    @Override
    public String assertTombstone(Statement.AssertTombstone node) {
        return "ASSERT NULL VALUES " + row(node.source(), node.columns(), "KEY", node.values());
    }

    @Override
    public String assertSource(Statement.AssertSource node) {
        return "ASSERT " + node.kind() + " " + name(node.name()) + list(node.columns(), StatementPrinter::column)
                + with(node.properties());
    }

    private static String column(ColumnDefinition column) {
        String role = switch (column.role()) {
            case VALUE -> "";
            case KEY -> " KEY";
            case PRIMARY_KEY -> " PRIMARY KEY";
            case HEADERS -> " HEADERS";
            case HEADER -> clause(" HEADER", column.headerName(), header -> "(" + string(header) + ")");
        };
        return name(column.name()) + " " + SqlPrinter.print(column.type()) + role;
    }

    private static String with(List<Property> properties) {
        return when(!properties.isEmpty(), " WITH")
                + list(properties, property -> {
                    String name = property.name().name();
                    return (SqlPrinter.isPlain(name) ? name : string(name)) + " = "
                            + SqlPrinter.print(property.value());
                });
    }

    private static String row(Identifier source, List<Identifier> columns, String keyword, List<Expression> values) {
        return name(source) + list(columns, SqlPrinter::name) + " " + keyword + " (" + join(values, SqlPrinter::print)
                + ")";
    }

    /** Variables keep their case without quotes. */
    private static String variable(String name) {
        boolean plain = name.chars().allMatch(c -> c < 0x80) && SqlPrinter.isPlain(name.toUpperCase(Locale.ROOT));
        return plain ? name : SqlPrinter.identifier(name);
    }

    private static <T> String list(List<T> items, Function<T, String> printer) {
        return items.isEmpty() ? "" : " (" + join(items, printer) + ")";
    }

    private static String when(boolean condition, String text) {
        return condition ? text : "";
    }
}
