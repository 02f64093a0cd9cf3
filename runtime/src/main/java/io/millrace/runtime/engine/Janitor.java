package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.command.Cleanup;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.command.CommandLog;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicDeletionDisabledException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes the cluster's {@link Cleanup}s. Every node has one. They need no agreement, because deleting a topic by its
 * id can be repeated, and the command that follows is validated like any other.
 */
final class Janitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final CommandLog log;
    private final Topics topics;
    private final Function<Deployment, List<TaskReport>> reports;
    private final Semaphore changes = new Semaphore(0);
    private final Thread thread;

    Janitor(CommandLog log, Topics topics, Function<Deployment, List<TaskReport>> reports) {
        this.log = log;
        this.topics = topics;
        this.reports = reports;
        thread = new Thread(this::run, "millrace-janitor");
        thread.setDaemon(true);
    }

    void start() {
        log.onChange(changes::release);
        thread.start();
    }

    private void run() {
        try {
            // A node that has stopped applying commands does not know what is wanted.
            while (log.problem() == null) {
                changes.drainPermits();
                if (log.state().cleanups().isEmpty()) {
                    changes.acquire();
                } else {
                    Thread.sleep(sweep().toMillis());
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long to wait before the next sweep. */
    private Duration sweep() {
        Duration pause = POLL;
        ClusterState state = log.state();
        for (Cleanup cleanup : state.cleanups()) {
            try {
                if (isDue(cleanup, state)) {
                    finish(cleanup);
                }
            } catch (RuntimeException e) {
                if (Thread.currentThread().isInterrupted()) {
                    break;
                }
                LOG.warn("Cannot yet clean up after the command at offset {}: {}", cleanup.id(), e.getMessage());
                pause = RETRY_PAUSE;
            }
        }
        return pause;
    }

    /** A query that an earlier command stopped may still be using the topics too. */
    private boolean isDue(Cleanup cleanup, ClusterState state) {
        return state.deployments().values().stream()
                .filter(deployment -> deployment.state() == Deployment.State.STOPPING)
                .filter(deployment -> cleanup.deployments().contains(deployment.number())
                        || !Collections.disjoint(
                                cleanup.topicIds().values(),
                                deployment.topicIds().values()))
                .flatMap(deployment -> reports.apply(deployment).stream())
                .allMatch(report -> report.status() == TaskReport.Status.STOPPED);
    }

    private void finish(Cleanup cleanup) {
        try {
            topics.delete(cleanup.topicIds());
        } catch (SqlException e) {
            if (!(e.getCause() instanceof AuthorizationException
                    || e.getCause() instanceof TopicDeletionDisabledException)) {
                throw e;
            }
            LOG.warn("Leaving the topics {} in place: {}", cleanup.topicIds().keySet(), e.getMessage());
        }
        log.submit(state -> state.cleanups().contains(cleanup)
                ? Optional.of(Command.finish(List.of(cleanup.id())))
                : Optional.empty());
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
