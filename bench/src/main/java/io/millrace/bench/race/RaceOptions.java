package io.millrace.bench.race;

import io.millrace.client.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the core and Nexmark suites have in common. */
public final class RaceOptions {
    enum FlinkState {
        ROCKSDB,
        HASHMAP
    }

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "NAME",
            description = "Of millrace and flink, and in core also avro (Millrace on Avro), streams and reader.")
    public List<Engine.Kind> engines = List.of(Engine.Kind.values());

    @Option(
            names = "--passes",
            paramLabel = "N",
            description =
                    "Timed passes. By default three in core, or two if those take over 30 s. In nexmark, as many as"
                            + " take the slower engine 5 s, up to nine.")
    public int passes;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "Each JVM's untimed work before its passes (25 in core, 60 in nexmark).")
    private @Nullable Integer warmUpSeconds;

    @Option(
            names = "--time-limit",
            paramLabel = "SECONDS",
            description = "After which a pass has failed (${DEFAULT-VALUE}).")
    int limitSeconds = 300;

    @Option(
            names = "--peer-commit-ms",
            paramLabel = "N",
            description = "The peers' commit or checkpoint interval (${DEFAULT-VALUE}, Millrace's longest epoch).")
    public int peerCommitMillis = 2000;

    @Option(
            names = "--flink-state",
            paramLabel = "NAME",
            description = "Flink's state backend: rocksdb, the default, or hashmap.")
    FlinkState flinkState = FlinkState.ROCKSDB;

    public Duration warmUp(int defaultSeconds) {
        return Duration.ofSeconds(Objects.requireNonNullElse(warmUpSeconds, defaultSeconds));
    }

    public void check() {
        if (passes < 0 || limitSeconds < 1 || peerCommitMillis < 1 || warmUp(0).isNegative()) {
            throw new Failure("--passes, --warm-up, --time-limit and --peer-commit-ms must be positive.");
        }
    }
}
