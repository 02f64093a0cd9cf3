package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.ALREADY_EXISTS;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.INVALID_SETTING;
import static io.millrace.sql.error.ErrorCode.RESERVED_NAME;
import static io.millrace.sql.error.ErrorCode.TYPE_NOT_FOUND;

import io.millrace.planner.analyze.AnalyzedQuery;
import io.millrace.planner.analyze.QueryAnalyzer;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.function.Functions;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.rule.Optimizer;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.List;

/** Hands each statement to its planner, and plans the small ones itself. */
final class StatementPlanner implements Statement.Visitor<Action> {

    private final Context context;
    private final Catalog catalog;

    StatementPlanner(Context context) {
        this.context = context;
        this.catalog = context.catalog();
    }

    @Override
    public Action createSource(Statement.CreateSource node) {
        Views.requireNoView(node.name(), catalog);
        return new Declarations(context).create(node);
    }

    @Override
    public Action alterSource(Statement.AlterSource node) {
        return new Declarations(context).alter(node);
    }

    @Override
    public Action createAsSelect(Statement.CreateAsSelect node) {
        Views.requireNoView(node.name(), catalog);
        return new PersistentQueries(context).create(node);
    }

    @Override
    public Action insertSelect(Statement.InsertSelect node) {
        return new PersistentQueries(context).insert(node);
    }

    @Override
    public Action insertValues(Statement.InsertValues node) {
        return InsertedRow.plan(node, context);
    }

    @Override
    public Action select(Statement.Select node) {
        Query query = node.query();
        boolean push = query.emit() != null;
        QueryAnalyzer analyzer = context.queries();
        AnalyzedQuery analyzed = push
                ? analyzer.push(query)
                : analyzer.pull(query, context.topics().systemTables());
        TransientPlan.Kind kind = push
                ? TransientPlan.Kind.PUSH
                : analyzed.sources().stream().allMatch(Source::isTable)
                        ? TransientPlan.Kind.TABLE_PULL
                        : TransientPlan.Kind.STREAM_PULL;
        TransientPlan plan = new TransientPlan(
                kind,
                push
                        ? Optimizer.local(new Surveys(context).started(analyzed.root()))
                        : Optimizer.pull(analyzed.root(), analyzer::narrow),
                query.limit() == null || !query.orderBy().isEmpty()
                        ? Long.MAX_VALUE
                        : query.limit().rows(),
                context.settings().mergesUpdates(),
                new ErrorPolicies(context).forClient(analyzed.sources()),
                push ? context.settings().millis(Setting.IDLE_TIMEOUT) : 0);
        Traits result = analyzed.root().traits();
        return new Action.RunQuery(plan, result.schema(), result.key(), analyzed.sources(), analyzed.alias());
    }

    @Override
    public Action delete(Statement.Delete node) {
        return ChangedRows.delete(node, context);
    }

    @Override
    public Action update(Statement.Update node) {
        return ChangedRows.update(node, context);
    }

    @Override
    public Action createView(Statement.CreateView node) {
        return Views.create(node, context);
    }

    @Override
    public Action dropView(Statement.DropView node) {
        return Views.drop(node, catalog);
    }

    @Override
    public Action dropSource(Statement.DropSource node) {
        return new Removals(context).drop(node);
    }

    @Override
    public Action controlQuery(Statement.ControlQuery node) {
        return new Removals(context).control(node);
    }

    @Override
    public Action createType(Statement.CreateType node) {
        String name = node.name().name();
        String commandId = "type/" + name + "/create";
        if (TypeResolver.isBuiltIn(name)) {
            throw SqlException.at(node.name().span(), RESERVED_NAME).because("%s is a built-in type", name);
        }
        SqlType existing = catalog.types().get(name);
        if (existing != null) {
            if (!node.ifNotExists()) {
                throw SqlException.at(node.name().span(), ALREADY_EXISTS).because("type %s already exists", name);
            }
            return Commands.of(List.of(), commandId, name + " is already registered with type " + existing, node);
        }
        SqlType type = context.type(node.type());
        return Commands.of(
                List.of(new CatalogChange.PutType(name, type)),
                commandId,
                "Registered custom type with name '" + name + "' and SQL type " + type,
                node);
    }

    @Override
    public Action dropType(Statement.DropType node) {
        String name = node.name().name();
        String commandId = "type/" + name + "/drop";
        if (catalog.types().containsKey(name)) {
            return Commands.of(
                    List.of(new CatalogChange.DropType(name)), commandId, "Dropped type '" + name + "'", node);
        }
        if (!node.ifExists()) {
            throw SqlException.at(node.name().span(), TYPE_NOT_FOUND)
                    .because("type %s does not exist", name)
                    .suggest(name, catalog.types().keySet());
        }
        return Commands.of(List.of(), commandId, "Type '" + name + "' does not exist", node);
    }

    @Override
    public Action show(Statement.Show node) {
        return switch (node.subject()) {
            case STREAMS -> sources(SourceKind.STREAM, node.extended());
            case TABLES -> sources(SourceKind.TABLE, node.extended());
            case QUERIES -> new Action.ListQueries(catalog.queries(), node.extended());
            case TOPICS -> new Action.ListTopics(false, node.extended());
            case ALL_TOPICS -> new Action.ListTopics(true, node.extended());
            case FUNCTIONS -> new Action.ListFunctions(catalog.functions().describeAll());
            case CATALOG -> new Action.ListCatalog(CatalogScript.of(context));
            case VIEWS -> new Action.ListViews(catalog.views());
            case TYPES -> new Action.ListTypes(catalog.types());
            case PROPERTIES -> new Action.ListSettings(context.settings().entries());
            case VARIABLES -> new Action.ListVariables();
            case CONNECTORS -> ConnectorStatements.list("");
            case SOURCE_CONNECTORS -> ConnectorStatements.list("source");
            case SINK_CONNECTORS -> ConnectorStatements.list("sink");
            case CONNECTOR_PLUGINS -> ConnectorStatements.listPlugins();
        };
    }

    private Action sources(SourceKind kind, boolean extended) {
        List<Source> sources = catalog.sources(kind);
        return extended ? new Action.DescribeSources(sources, true) : new Action.ListSources(kind, sources);
    }

    @Override
    public Action describeSource(Statement.DescribeSource node) {
        return new Action.DescribeSource(catalog.require(node.name()), node.extended());
    }

    @Override
    public Action describeSources(Statement.DescribeSources node) {
        return new Action.DescribeSources(catalog.sources(node.kind()), node.extended());
    }

    @Override
    public Action describeFunction(Statement.DescribeFunction node) {
        Functions functions = catalog.functions();
        return new Action.DescribeFunction(
                functions.describe(node.name().name()).orElseThrow(() -> functions.unknown(node.name())));
    }

    @Override
    public Action createFunction(Statement.CreateFunction node) {
        return Routines.create(node, context);
    }

    @Override
    public Action dropFunction(Statement.DropFunction node) {
        return Routines.drop(node, catalog);
    }

    @Override
    public Action explainQuery(Statement.ExplainQuery node) {
        return Explanations.of(catalog.requireQuery(node.queryId()), catalog, true);
    }

    @Override
    public Action explain(Statement.Explain node) {
        Statement statement = node.statement();
        if (!(statement instanceof Statement.Select
                || statement instanceof Statement.CreateAsSelect
                || statement instanceof Statement.InsertSelect)) {
            throw SqlException.at(statement.span(), INVALID_QUERY)
                    .because("EXPLAIN takes the id of a query, or a statement that has a SELECT");
        }
        Action action = statement.accept(this);
        if (action instanceof Action.ChangeCatalog command) {
            return Explanations.of(command.startedQuery().orElseThrow(), catalog.apply(command.changes()), false);
        }
        return action instanceof Action.RunQuery query ? Explanations.of(query, statement) : action;
    }

    @Override
    public Action setProperty(Statement.SetProperty node) {
        return new Action.ChangeSettings(context.settings().with(node.name(), node.value()));
    }

    @Override
    public Action unsetProperty(Statement.UnsetProperty node) {
        return new Action.ChangeSettings(context.settings().without(node.name()));
    }

    @Override
    public Action define(Statement.Define node) {
        return new Action.SetVariable(node.name(), node.value());
    }

    @Override
    public Action undefine(Statement.Undefine node) {
        return new Action.SetVariable(node.name(), null);
    }

    @Override
    public Action print(Statement.Print node) {
        return TopicStatements.print(node, context);
    }

    @Override
    public Action alterSystem(Statement.AlterSystem node) {
        throw SqlException.at(node.span(), INVALID_SETTING)
                .because("a server's settings cannot be altered while it runs")
                .hint("Use SET, or change the server's configuration.");
    }

    @Override
    public Action runScript(Statement.RunScript node) {
        throw SqlException.at(node.span(), INVALID_QUERY)
                .because("RUN SCRIPT is a command of the shell, and a server reads no files")
                .hint("Send the script's statements instead.");
    }

    @Override
    public Action createConnector(Statement.CreateConnector node) {
        return ConnectorStatements.create(node);
    }

    @Override
    public Action dropConnector(Statement.DropConnector node) {
        return ConnectorStatements.drop(node);
    }

    @Override
    public Action describeConnector(Statement.DescribeConnector node) {
        return ConnectorStatements.describe(node);
    }

    @Override
    public Action assertTopic(Statement.AssertTopic node) {
        return TopicStatements.assertion(node, context);
    }

    @Override
    public Action assertSchema(Statement.AssertSchema node) {
        return TopicStatements.assertion(node, context);
    }

    @Override
    public Action assertValues(Statement.AssertValues node) {
        throw onlyInTests(node);
    }

    @Override
    public Action assertTombstone(Statement.AssertTombstone node) {
        throw onlyInTests(node);
    }

    @Override
    public Action assertSource(Statement.AssertSource node) {
        throw onlyInTests(node);
    }

    private static SqlException onlyInTests(Statement statement) {
        return SqlException.at(statement.span(), INVALID_QUERY)
                .because("this assertion belongs in a script for 'millrace test'");
    }
}
