package io.millrace.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.millrace.planner.Planner;
import io.millrace.planner.StandingScript;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Moves;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.command.CommandBackup;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.extension.Watch;
import io.millrace.runtime.node.TaskRuntime;
import io.millrace.runtime.read.TableReads;
import io.millrace.runtime.registry.SchemaView;
import io.millrace.runtime.state.DatabaseUsage;
import io.millrace.runtime.status.Monitor;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's part in a cluster: it runs statements, and the tasks that they give rise to. Thread-safe. A method blocks
 * unless it says otherwise, and fails with a {@link SqlException}.
 */
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    /** With Kafka out of reach, a statement that only looks at the catalog is answered from what this node knows. */
    private static final Duration REFRESH_PATIENCE = Duration.ofSeconds(2);

    private final CommandLog log;
    private final Topics topics;
    private final TaskRuntime runtime;
    private final Inserts inserts;
    private final TransientQueries queries;
    private final Scripts scripts;
    private final Scripts standingScripts;
    private final Janitor janitor;
    private final Monitor monitor;
    private final ClusterWatch watch;
    private final @Nullable ProcessingLogTopic processingLog;

    /**
     * How the node is to run.
     *
     * @param slots used only if the cluster is new
     * @param onFatal stops the node, with a line that says why
     */
    public record Options(
            KafkaAccess kafka,
            UUID nodeId,
            Path stateDirectory,
            Path backupDirectory,
            int workers,
            long memoryBytes,
            int slots,
            Moves moves,

            Settings settings,
            Consumer<String> onFatal) {}

    private Engine(Options options, Admin admin, Topics topics, ClusterTopics cluster, CommandLog log) {
        this.log = log;
        this.topics = topics;
        int slots = cluster.slots().partitions();
        processingLog = ProcessingLogTopic.open(options.settings(), options.kafka(), topics);
        runtime = TaskRuntime.start(
                new TaskRuntime.Options(
                        options.kafka(),
                        cluster.identity(),
                        options.nodeId(),
                        options.stateDirectory(),
                        options.workers(),
                        options.memoryBytes(),
                        slots,
                        options.moves(),
                        processingLog == null ? ProcessingLog.OFF : processingLog,
                        options.onFatal()),
                admin,
                log);
        log.onChange(runtime::deploymentsChanged);
        runtime.deploymentsChanged(); // For a command that came before the listener.
        inserts = new Inserts(options.kafka());
        log.onChange(() -> inserts.forgetAllBut(log.state().catalog().sources()));
        CatalogWriter writer =
                new CatalogWriter(log, new Provisioner(topics, options.kafka(), slots), runtime::reports);
        queries = new TransientQueries(log, topics, writer, runtime);
        scripts = new Scripts(log, topics, writer, inserts, queries, Planner::plan);
        standingScripts = new Scripts(log, topics, writer, inserts, queries, StandingScript::plan);
        janitor = new Janitor(log, topics, runtime::reports);
        janitor.start();
        monitor = new Monitor(options.kafka(), admin, log::state, runtime::reports, runtime.replicas());
        Platform platform = options.kafka().platform();
        platform.start(monitor, options.onFatal());
        watch = new ClusterWatch(new Brokers(admin, platform), platform, cluster, runtime.replicas()::addressProblem);
        platform.start(watch, options.onFatal());
        if (processingLog != null) {
            processingLog.start();
        }
    }

    /** Rebuilds the command topic from a node's backup, and says how it went. No node may be running. */
    public static List<String> restoreCommands(KafkaAccess kafka, Admin admin, Path backupDirectory) {
        return ClusterTopics.restoreCommands(new Topics(admin, kafka), kafka, backupDirectory);
    }

    /** Joins the cluster, or founds it. The caller closes the admin client, after the engine. */
    public static Engine start(Options options, Admin admin) {
        Topics topics = new Topics(admin, options.kafka());
        ClusterTopics cluster = ClusterTopics.prepare(topics, options.kafka(), options.slots());
        CommandBackup backup = new CommandBackup(options.backupDirectory(), cluster.identity());
        if (backup.isFromElsewhere()) {
            LOG.warn(
                    "This data directory was used with another cluster, whose local state is discarded. If you did not mean to join {}, check --service-id and --bootstrap-servers",
                    options.kafka().serviceId());
        }
        CommandLog log =
                CommandLog.open(options.kafka(), admin, cluster.commands().id(), backup);
        try {
            return new Engine(options, admin, topics, cluster, log);
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /**
     * Runs statements other than SELECT, in order. Wrong SQL anywhere stops them all before any has run; a failure
     * while they run, such as a lost broker, stops the rest and undoes nothing.
     */
    public void execute(List<ParsedStatement> script, Session session, Consumer<Outcome> onOutcome) {
        refresh();
        scripts.run(script, session, onOutcome);
    }

    /** Throws what {@link #execute} would throw before it ran anything, and changes nothing. */
    public void rehearse(List<ParsedStatement> script, Session session) {
        refresh();
        scripts.rehearse(script, session);
    }

    /** Runs a {@link StandingScript}. A statement that loses a race to another node's is judged again. */
    public void establish(List<ParsedStatement> script, Settings settings, Consumer<Outcome> onOutcome) {
        refresh();
        standingScripts.run(script, new Session(settings, Map.of()), onOutcome);
    }

    /** Declares the stream over the processing log, if the settings ask for one and its name is free. */
    public void declareProcessingLog(Settings settings) {
        if (processingLog != null && settings.isOn(Setting.LOG_CREATES_STREAM)) {
            execute(
                    SqlParser.parse(processingLog.declaration(settings)),
                    new Session(settings, Map.of()),
                    outcome -> {});
        }
    }

    /** Plans a SELECT or a PRINT. The first pull query on a table that no query keeps starts one that does. */
    public TransientQuery open(QueryRequest request) {
        return onNewestCatalog(() -> queries.open(request));
    }

    /** Plans a query without running it. The request's values are only examples of their types, and may be missing. */
    public Description describe(QueryRequest request) {
        return onNewestCatalog(() -> queries.describe(request));
    }

    private <T> T onNewestCatalog(Supplier<T> planning) {
        long known = log.state().offset();
        try {
            return planning.get();
        } catch (SqlException e) {
            // Lookups cannot afford a trip to Kafka each, so only a failure asks what other nodes have just done.
            if (refresh() == known) {
                throw e;
            }
            return planning.get();
        }
    }

    /** The stream or table of this name, if rows may be inserted into it. */
    public Source insertTarget(String name) {
        refresh();
        Source target = log.state().catalog().require(new Identifier(name, Span.NONE));
        if (target.isReadOnly()) {
            throw SqlException.of(ErrorCode.READ_ONLY).because("%s is read-only", target.describe());
        }
        target.requireWritableFormats(Span.NONE);
        if (target.window() != null) {
            throw SqlException.of(ErrorCode.NOT_SUPPORTED)
                    .because("rows cannot be inserted into %s, which is windowed", target.describe());
        }
        SchemaView schemas = new SchemaView(topics.registry());
        return schemas.settle(() -> Planner.writable(target, schemas), always -> true);
    }

    public TopicWriter writer(Source target) {
        return inserts.into(target, topics);
    }

    /** Returns the offset of the newest command that this node could learn of. */
    private long refresh() {
        Waiting.get(
                log.catchUp()
                        .exceptionally(failure -> null)
                        .completeOnTimeout(null, REFRESH_PATIENCE.toMillis(), MILLISECONDS),
                "read the command topic");
        return log.state().offset();
    }

    /** Returns whether this node came to apply the command within the limit. */
    public boolean awaitCommand(long sequenceNumber, Duration limit) {
        return Waiting.until(limit, () -> log.state().offset() >= sequenceNumber);
    }

    /** Does not block. */
    public List<Command.Status> commandStatuses() {
        return log.statuses();
    }

    public Topics topics() {
        return topics;
    }

    public TransientQueries queries() {
        return queries;
    }

    public DatabaseUsage databaseUsage() {
        return runtime.databaseUsage();
    }

    public Monitor monitor() {
        return monitor;
    }

    /** Where the server connects this node to the others. */
    public TableReads reads() {
        return runtime.reads();
    }

    public Replicas replicas() {
        return runtime.replicas();
    }

    /** Says where other nodes reach this one's HTTP API. */
    public void advertise(String url) {
        runtime.advertise(url);
    }

    /** Passes this node's slots to the others, if there are any. Requests are still served meanwhile. */
    public void handOver() throws InterruptedException {
        runtime.handOver();
    }

    /** Whether every worker has taken over its slots. */
    public boolean isReady() {
        return runtime.isReady();
    }

    public @Nullable String workerProblem() {
        return Watch.problem()
                .or(() -> Optional.ofNullable(watch.clusterProblem()))
                .orElse(runtime.problem());
    }

    public @Nullable String commandProblem() {
        return log.isHalted() ? log.problem() : watch.commandProblem();
    }

    @Override
    public void close() {
        monitor.stop();
        watch.close();
        janitor.close();
        inserts.close();
        try {
            runtime.close();
        } finally {
            if (processingLog != null) {
                processingLog.close();
            }
            log.close();
        }
    }
}
