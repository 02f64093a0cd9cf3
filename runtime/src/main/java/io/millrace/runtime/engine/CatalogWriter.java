package io.millrace.runtime.engine;

import io.millrace.planner.Action.ChangeCatalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.command.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out changes to the catalog, and leaves no topic behind from one that does not take effect. */
final class CatalogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogWriter.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final CommandLog log;
    private final Provisioner provisioner;
    private final Function<Deployment, List<TaskReport>> reports;

    CatalogWriter(CommandLog log, Provisioner provisioner, Function<Deployment, List<TaskReport>> reports) {
        this.reports = reports;
        this.log = log;
        this.provisioner = provisioner;
    }

    /**
     * @param offset that of the command, or of the last one if there was nothing to write
     * @param settled false if queries that it stops may still be writing, or those that it changes may still run as before
     */
    record Written(long offset, boolean settled) {}

    /** The planner is called again whenever another command comes first, and gives nothing if nothing is to do. */
    Written write(Function<ClusterState, Optional<ChangeCatalog>> planner) {
        Map<String, String> created = new HashMap<>();
        List<Deployment> deployed = new ArrayList<>();
        try {
            OptionalLong offset = log.submit(state -> planner.apply(state)
                    .filter(change -> !change.changes().isEmpty())
                    .map(change -> {
                        Command command = provisioner.provision(change, state, created::put);
                        deployed.clear();
                        deployed.addAll(command.deployments());
                        return command.with(new Command.Status(
                                change.commandId(),
                                change.message(),
                                change.startedQuery().map(PersistentQuery::id).orElse(null)));
                    }));
            return new Written(
                    offset.orElse(log.state().offset()),
                    awaitCleanup(offset) && (offset.isEmpty() || awaitVersions(deployed)));
        } finally {
            discardUnused(created);
        }
    }

    /**
     * Another node may be about to use a topic that was made here, and a command of ours whose fate is unknown may yet
     * be accepted. Deleting through the log is safe from both: whichever command comes second is void.
     */
    private void discardUnused(Map<String, String> created) {
        if (created.keySet().stream().allMatch(log.state()::uses)) {
            return;
        }
        try {
            awaitCleanup(log.submit(state -> {
                Map<String, String> unused = new HashMap<>(created);
                unused.keySet().removeIf(state::uses);
                return unused.isEmpty() ? Optional.empty() : Optional.of(Command.discard(unused));
            }));
        } catch (RuntimeException e) {
            LOG.warn("The topics {} may be left unused: {}", created.keySet(), e.getMessage());
        }
    }

    /** Once a task has committed under a version, none of its input is processed under an earlier one. */
    private boolean awaitVersions(List<Deployment> deployments) {
        return Waiting.until(
                PATIENCE,
                () -> deployments.stream()
                        .allMatch(deployment -> reports.apply(deployment).stream()
                                .allMatch(task -> task.version() >= deployment.version())));
    }

    private boolean awaitCleanup(OptionalLong command) {
        return command.isEmpty()
                || Waiting.until(
                        PATIENCE,
                        () -> log.state().cleanups().stream()
                                .noneMatch(cleanup -> cleanup.id() == command.getAsLong()));
    }
}
