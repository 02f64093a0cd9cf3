package io.millrace.sql;

import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceBaseVisitor;
import io.millrace.sql.grammar.MillraceParser.AddedColumnContext;
import io.millrace.sql.grammar.MillraceParser.AlterSourceContext;
import io.millrace.sql.grammar.MillraceParser.AlterSystemContext;
import io.millrace.sql.grammar.MillraceParser.AssertSchemaContext;
import io.millrace.sql.grammar.MillraceParser.AssertSourceContext;
import io.millrace.sql.grammar.MillraceParser.AssertTombstoneContext;
import io.millrace.sql.grammar.MillraceParser.AssertTopicContext;
import io.millrace.sql.grammar.MillraceParser.AssertValuesContext;
import io.millrace.sql.grammar.MillraceParser.ColumnDefinitionsContext;
import io.millrace.sql.grammar.MillraceParser.ControlQueryContext;
import io.millrace.sql.grammar.MillraceParser.CreateConnectorContext;
import io.millrace.sql.grammar.MillraceParser.CreateFunctionContext;
import io.millrace.sql.grammar.MillraceParser.CreateSourceContext;
import io.millrace.sql.grammar.MillraceParser.CreateTypeContext;
import io.millrace.sql.grammar.MillraceParser.CreateViewContext;
import io.millrace.sql.grammar.MillraceParser.DefineContext;
import io.millrace.sql.grammar.MillraceParser.DeleteContext;
import io.millrace.sql.grammar.MillraceParser.DescribeConnectorContext;
import io.millrace.sql.grammar.MillraceParser.DescribeFunctionContext;
import io.millrace.sql.grammar.MillraceParser.DescribeSourceContext;
import io.millrace.sql.grammar.MillraceParser.DescribeSourcesContext;
import io.millrace.sql.grammar.MillraceParser.DropConnectorContext;
import io.millrace.sql.grammar.MillraceParser.DropFunctionContext;
import io.millrace.sql.grammar.MillraceParser.DropSourceContext;
import io.millrace.sql.grammar.MillraceParser.DropTypeContext;
import io.millrace.sql.grammar.MillraceParser.DropViewContext;
import io.millrace.sql.grammar.MillraceParser.InsertSelectContext;
import io.millrace.sql.grammar.MillraceParser.InsertValuesContext;
import io.millrace.sql.grammar.MillraceParser.PrintContext;
import io.millrace.sql.grammar.MillraceParser.PropertiesContext;
import io.millrace.sql.grammar.MillraceParser.PropertyContext;
import io.millrace.sql.grammar.MillraceParser.ResourceNameContext;
import io.millrace.sql.grammar.MillraceParser.RunScriptContext;
import io.millrace.sql.grammar.MillraceParser.SelectContext;
import io.millrace.sql.grammar.MillraceParser.SetPropertyContext;
import io.millrace.sql.grammar.MillraceParser.ShowContext;
import io.millrace.sql.grammar.MillraceParser.SourceKindContext;
import io.millrace.sql.grammar.MillraceParser.StatementContext;
import io.millrace.sql.grammar.MillraceParser.UndefineContext;
import io.millrace.sql.grammar.MillraceParser.UnsetPropertyContext;
import io.millrace.sql.grammar.MillraceParser.UpdateContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Builds statements from the parse tree. */
final class StatementBuilder extends MillraceBaseVisitor<Statement> {
    private final Source source;
    private final Terminals terminals;
    private final TypeBuilder types;
    private final ExpressionBuilder expressions;
    private final QueryBuilder queries;

    StatementBuilder(Source source) {
        this.source = source;
        this.terminals = new Terminals(source);
        this.types = new TypeBuilder(source);
        this.expressions = new ExpressionBuilder(source);
        this.queries = expressions.queries();
    }

    Statement build(StatementContext node) {
        if (node.identifier() != null) {
            return new Statement.ExplainQuery(terminals.name(node.identifier()), source.span(node));
        }
        Statement command = visit(node.command());
        return node.EXPLAIN() == null ? command : new Statement.Explain(command, source.span(node));
    }

    @Override
    public Statement visitCreateSource(CreateSourceContext node) {
        SourceKind kind = kind(node.sourceKind());
        Identifier name = terminals.sourceName(node.identifier());
        List<ColumnDefinition> columns = columns(node.columnDefinitions());
        List<Property> properties = new ArrayList<>(properties(node.properties()));
        if (node.GLOBAL() != null) {
            Span word = source.span(node.GLOBAL().getSymbol());
            properties.add(
                    new Property(new Identifier("GLOBAL", word), new Expression.BooleanLiteral(true, word), word));
            requireDistinct(properties);
        }
        boolean orReplace = node.REPLACE() != null;
        boolean ifNotExists = node.ifNotExists() != null;
        boolean readOnly = node.SOURCE() != null;
        if (node.query() == null) {
            return new Statement.CreateSource(
                    kind, name, columns, properties, orReplace, ifNotExists, readOnly, source.span(node));
        }
        if (readOnly) {
            throw SqlException.at(source.span(node.SOURCE().getSymbol()), ErrorCode.SYNTAX_ERROR)
                    .because("a SOURCE %s is read-only, so a query cannot fill it", kind)
                    .hint("Remove SOURCE.");
        }
        if (!columns.isEmpty()) {
            throw SqlException.at(source.span(node.columnDefinitions()), ErrorCode.SYNTAX_ERROR)
                    .because("CREATE %s ... AS SELECT takes its columns from the query", kind)
                    .hint("Remove the column list, and name the columns with AS.");
        }
        return new Statement.CreateAsSelect(
                kind, name, properties, queries.build(node.query()), orReplace, ifNotExists, source.span(node));
    }

    @Override
    public Statement visitSelect(SelectContext node) {
        return new Statement.Select(queries.build(node.query()), source.span(node));
    }

    @Override
    public Statement visitInsertSelect(InsertSelectContext node) {
        return new Statement.InsertSelect(
                terminals.sourceName(node.identifier()),
                properties(node.properties()),
                queries.build(node.query()),
                source.span(node));
    }

    @Override
    public Statement visitInsertValues(InsertValuesContext node) {
        return new Statement.InsertValues(
                terminals.sourceName(node.identifier()),
                terminals.names(node.names()),
                queries.values(node.values()),
                source.span(node));
    }

    @Override
    public Statement visitDelete(DeleteContext node) {
        return new Statement.Delete(
                terminals.sourceName(node.identifier()), queries.optional(node.expression()), source.span(node));
    }

    @Override
    public Statement visitUpdate(UpdateContext node) {
        return new Statement.Update(
                terminals.sourceName(node.identifier()),
                node.assignment().stream()
                        .map(set -> new Statement.Update.Assignment(
                                terminals.name(set.identifier()), expressions.build(set.expression())))
                        .toList(),
                queries.optional(node.expression()),
                source.span(node));
    }

    @Override
    public Statement visitCreateView(CreateViewContext node) {
        return new Statement.CreateView(
                terminals.sourceName(node.identifier()),
                terminals.names(node.names()),
                queries.build(node.query()),
                node.REPLACE() != null,
                node.ifNotExists() != null,
                source.span(node));
    }

    @Override
    public Statement visitCreateFunction(CreateFunctionContext node) {
        return new Statement.CreateFunction(
                terminals.name(node.identifier()),
                node.fieldType().stream()
                        .map(field -> new DataType.Field(terminals.name(field.identifier()), types.type(field.type())))
                        .toList(),
                types.type(node.type()),
                expressions.build(node.expression()),
                node.REPLACE() != null,
                node.ifNotExists() != null,
                source.span(node));
    }

    @Override
    public Statement visitDropFunction(DropFunctionContext node) {
        return new Statement.DropFunction(
                terminals.name(node.identifier()), node.ifExists() != null, source.span(node));
    }

    @Override
    public Statement visitDropView(DropViewContext node) {
        return new Statement.DropView(
                terminals.sourceName(node.identifier()), node.ifExists() != null, source.span(node));
    }

    @Override
    public Statement visitDropSource(DropSourceContext node) {
        return new Statement.DropSource(
                kind(node.sourceKind()),
                terminals.sourceName(node.identifier()),
                node.ifExists() != null,
                node.DELETE() != null,
                source.span(node));
    }

    @Override
    public Statement visitAlterSource(AlterSourceContext node) {
        return new Statement.AlterSource(
                kind(node.sourceKind()),
                terminals.sourceName(node.identifier()),
                node.addedColumn().stream().map(this::addedColumn).toList(),
                source.span(node));
    }

    @Override
    public Statement visitCreateType(CreateTypeContext node) {
        return new Statement.CreateType(
                terminals.name(node.identifier()),
                types.type(node.type()),
                node.ifNotExists() != null,
                source.span(node));
    }

    @Override
    public Statement visitDropType(DropTypeContext node) {
        return new Statement.DropType(terminals.name(node.identifier()), node.ifExists() != null, source.span(node));
    }

    @Override
    public Statement visitControlQuery(ControlQueryContext node) {
        return new Statement.ControlQuery(
                QueryBuilder.keyword(Statement.ControlQuery.Action.class, node.action),
                node.ALL() != null ? null : terminals.name(node.identifier()),
                source.span(node));
    }

    @Override
    public Statement visitShow(ShowContext node) {
        return new Statement.Show(
                subject(node.plainSubject() != null ? node.plainSubject() : node.extensibleSubject()),
                node.EXTENDED() != null,
                source.span(node));
    }

    @Override
    public Statement visitDescribeSources(DescribeSourcesContext node) {
        return new Statement.DescribeSources(
                node.STREAMS() != null ? SourceKind.STREAM : SourceKind.TABLE,
                node.EXTENDED() != null,
                source.span(node));
    }

    @Override
    public Statement visitDescribeFunction(DescribeFunctionContext node) {
        return new Statement.DescribeFunction(terminals.name(node.identifier()), source.span(node));
    }

    @Override
    public Statement visitDescribeConnector(DescribeConnectorContext node) {
        return new Statement.DescribeConnector(terminals.name(node.identifier()), source.span(node));
    }

    @Override
    public Statement visitDescribeSource(DescribeSourceContext node) {
        return new Statement.DescribeSource(
                terminals.sourceName(node.identifier()), node.EXTENDED() != null, source.span(node));
    }

    @Override
    public Statement visitPrint(PrintContext node) {
        return new Statement.Print(
                resourceName(node.resourceName()),
                node.BEGINNING() != null,
                printInterval(node.INTEGER_VALUE()),
                node.limit() == null ? null : queries.limit(node.limit()).rows(),
                source.span(node));
    }

    @Override
    public Statement visitSetProperty(SetPropertyContext node) {
        return new Statement.SetProperty(Terminals.string(node.name), Terminals.string(node.value), source.span(node));
    }

    @Override
    public Statement visitUnsetProperty(UnsetPropertyContext node) {
        return new Statement.UnsetProperty(Terminals.string(node.STRING_VALUE()), source.span(node));
    }

    @Override
    public Statement visitAlterSystem(AlterSystemContext node) {
        return new Statement.AlterSystem(Terminals.string(node.name), Terminals.string(node.value), source.span(node));
    }

    @Override
    public Statement visitDefine(DefineContext node) {
        return new Statement.Define(
                Identifiers.keepCase(node.identifier().getText()),
                Terminals.string(node.STRING_VALUE()),
                source.span(node));
    }

    @Override
    public Statement visitUndefine(UndefineContext node) {
        return new Statement.Undefine(Identifiers.keepCase(node.identifier().getText()), source.span(node));
    }

    @Override
    public Statement visitRunScript(RunScriptContext node) {
        return new Statement.RunScript(Terminals.string(node.STRING_VALUE()), source.span(node));
    }

    @Override
    public Statement visitCreateConnector(CreateConnectorContext node) {
        return new Statement.CreateConnector(
                terminals.name(node.identifier()),
                node.SOURCE() != null,
                properties(node.properties()),
                node.ifNotExists() != null,
                source.span(node));
    }

    @Override
    public Statement visitDropConnector(DropConnectorContext node) {
        return new Statement.DropConnector(
                terminals.name(node.identifier()), node.ifExists() != null, source.span(node));
    }

    @Override
    public Statement visitAssertTopic(AssertTopicContext node) {
        return new Statement.AssertTopic(
                resourceName(node.resourceName()),
                node.NOT() == null,
                properties(node.properties()),
                terminals.optionalInterval(node.interval()),
                source.span(node));
    }

    @Override
    public Statement visitAssertSchema(AssertSchemaContext node) {
        return new Statement.AssertSchema(
                node.SUBJECT() == null ? null : resourceName(node.resourceName()),
                node.ID() == null ? null : terminals.count(node.INTEGER_VALUE().getSymbol()),
                node.NOT() == null,
                terminals.optionalInterval(node.interval()),
                source.span(node));
    }

    @Override
    public Statement visitAssertValues(AssertValuesContext node) {
        return new Statement.AssertValues(
                terminals.sourceName(node.identifier()),
                terminals.names(node.names()),
                queries.values(node.values()),
                source.span(node));
    }

    @Override
    public Statement visitAssertTombstone(AssertTombstoneContext node) {
        return new Statement.AssertTombstone(
                terminals.sourceName(node.identifier()),
                terminals.names(node.names()),
                queries.values(node.values()),
                source.span(node));
    }

    @Override
    public Statement visitAssertSource(AssertSourceContext node) {
        return new Statement.AssertSource(
                kind(node.sourceKind()),
                terminals.sourceName(node.identifier()),
                columns(node.columnDefinitions()),
                properties(node.properties()),
                source.span(node));
    }

    private static SourceKind kind(SourceKindContext node) {
        return QueryBuilder.keyword(SourceKind.class, node.getStart());
    }

    private static Statement.Show.Subject subject(ParserRuleContext words) {
        return Statement.Show.Subject.valueOf(words.children.stream()
                .map(word -> Identifiers.fold(word.getText()))
                .collect(Collectors.joining("_")));
    }

    private static String resourceName(ResourceNameContext node) {
        return node.identifier() == null ? Terminals.string(node.getStart()) : Identifiers.keepCase(node.getText());
    }

    private int printInterval(@Nullable TerminalNode digits) {
        if (digits == null) {
            return 1;
        }
        int interval = terminals.count(digits.getSymbol());
        if (interval == 0) {
            throw SqlException.at(source.span(digits.getSymbol()), ErrorCode.INVALID_VALUE)
                    .because("the interval must be at least 1");
        }
        return interval;
    }

    private List<ColumnDefinition> columns(@Nullable ColumnDefinitionsContext node) {
        return node == null ? List.of() : types.columns(node.columnDefinition());
    }

    private ColumnDefinition addedColumn(AddedColumnContext node) {
        return new ColumnDefinition(
                terminals.name(node.identifier()),
                types.type(node.type()),
                ColumnDefinition.Role.VALUE,
                null,
                source.span(node));
    }

    private List<Property> properties(@Nullable PropertiesContext node) {
        if (node == null) {
            return List.of();
        }
        List<Property> properties = node.property().stream().map(this::property).toList();
        requireDistinct(properties);
        return properties;
    }

    private static void requireDistinct(List<Property> properties) {
        Set<String> seen = new HashSet<>();
        for (Property property : properties) {
            if (!seen.add(property.name().name())) {
                throw SqlException.at(property.name().span(), ErrorCode.INVALID_PROPERTY)
                        .because("property %s is given twice", property.name().name());
            }
        }
    }

    private Property property(PropertyContext node) {
        Identifier name = node.identifier() != null
                ? terminals.name(node.identifier())
                : new Identifier(Terminals.string(node.getStart()), source.span(node.getStart()));
        Expression.Literal value = node.literal() != null
                ? terminals.literal(node.literal())
                : terminals.number(node.MINUS().getSymbol(), node.getStop());
        return new Property(name, value, source.span(node));
    }
}
