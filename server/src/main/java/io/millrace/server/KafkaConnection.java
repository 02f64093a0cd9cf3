package io.millrace.server;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Waiting;
import io.millrace.server.boot.StartupException;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An admin client whose cluster has answered. */
record KafkaConnection(Admin admin, String clusterId) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaConnection.class);
    private static final Duration ATTEMPT = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** Tries for so long, because a broker that is started along with the server may not have a name yet. */
    static KafkaConnection open(KafkaAccess kafka, Duration patience) {
        Object servers = kafka.common().get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
        long deadline = System.nanoTime() + patience.toNanos();
        for (int attempt = 1; ; attempt++) {
            try {
                long leftMillis = Duration.ofNanos(deadline - System.nanoTime()).toMillis();
                return attempt(kafka, Math.toIntExact(Math.max(1, Math.min(leftMillis, ATTEMPT.toMillis()))));
            } catch (KafkaException | SqlException e) {
                if (Arrays.stream(rootCause(e).getStackTrace())
                        .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
                    // Its parser quotes the word that it stopped at, which is often part of the password.
                    throw new StartupException("The setting sasl.jaas.config is malformed. It must look like:"
                            + " LOGIN_MODULE required username=\"...\" password=\"...\";");
                }
                if (!mayPass(e)) {
                    throw new StartupException(
                            "Cannot connect to Kafka at " + servers + ": "
                                    + rootCause(e).getMessage(),
                            e);
                }
                if (System.nanoTime() - deadline >= 0) {
                    throw new StartupException(
                            "Cannot reach Kafka at " + servers + " after trying for " + patience.toSeconds()
                                    + " s. Check --bootstrap-servers and the security settings.",
                            e);
                }
                if (attempt == 1 && patience.compareTo(ATTEMPT) > 0) {
                    LOG.warn("Waiting up to {} s for Kafka at {}", patience.toSeconds(), servers);
                }
                LOG.debug("Attempt {} to reach Kafka failed", attempt, e);
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    private static KafkaConnection attempt(KafkaAccess kafka, int timeoutMillis) {
        int callMillis = Math.toIntExact(Waiting.KAFKA_TIMEOUT.toMillis());
        Map<String, Object> settings = kafka.client("admin");
        settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, callMillis);
        settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, callMillis);
        Admin admin = Admin.create(settings);
        try {
            String id = Waiting.get(
                    admin.describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMillis))
                            .clusterId(),
                    "reach Kafka");
            return new KafkaConnection(admin, Objects.requireNonNullElse(id, ""));
        } catch (RuntimeException e) {
            admin.close(Duration.ZERO);
            throw e;
        }
    }

    private static boolean mayPass(Throwable failure) {
        Throwable cause = rootCause(failure);
        return cause instanceof RetriableException
                || cause instanceof java.util.concurrent.TimeoutException
                || (cause instanceof ConfigException
                        && String.valueOf(cause.getMessage()).contains("No resolvable bootstrap"));
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    /** For a step of the start that can be repeated. A broker that fails just then must not end the node. */
    static <T> T persist(Duration patience, Supplier<T> step) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            try {
                return step.get();
            } catch (SqlException e) {
                if (!mayPass(e) || System.nanoTime() - deadline >= 0) {
                    throw e;
                }
                LOG.warn("Millrace {}, and will try again", e.getMessage());
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** Asking for a coordinator makes a new cluster create the topic behind it, which the workers will need next. */
    void wakeCoordinators(KafkaAccess kafka) {
        String anyName = kafka.prefix() + "none";
        admin.describeTransactions(List.of(anyName));
        admin.listConsumerGroupOffsets(anyName);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
