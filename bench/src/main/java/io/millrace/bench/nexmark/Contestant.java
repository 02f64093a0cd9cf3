package io.millrace.bench.nexmark;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.race.Cost;
import io.millrace.bench.race.Engine.Kind;
import io.millrace.bench.race.FlinkEngine;
import io.millrace.bench.race.Job;
import io.millrace.bench.race.Layout;
import io.millrace.bench.race.MillraceEngine;
import io.millrace.bench.race.Pass;
import io.millrace.bench.race.RaceOptions;
import io.millrace.bench.race.SqlEngine;
import io.millrace.client.Failure;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An engine that keeps one JVM for the whole suite, unless a failure leaves that in doubt. */
final class Contestant implements AutoCloseable {
    private final Checkout checkout;
    private final Broker broker;
    private final RaceOptions options;
    private final Kind kind;
    private @Nullable SqlEngine engine;
    private double peakMegabytes;

    Contestant(Checkout checkout, Broker broker, RaceOptions options, Kind kind) {
        this.checkout = checkout;
        this.broker = broker;
        this.options = options;
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    boolean runs(Job job) {
        return kind == Kind.MILLRACE || FlinkEngine.runs(job);
    }

    boolean isLaunched() {
        return engine != null;
    }

    /** Launches it if need be. */
    SqlEngine engine() throws IOException, InterruptedException {
        if (engine == null) {
            engine = kind == Kind.FLINK
                    ? new FlinkEngine(checkout, broker, options)
                    : new MillraceEngine(
                            checkout,
                            broker,
                            Layout.USUAL,
                            new MillraceEngine.Setup(List.of(), NexmarkSql.sources(), NexmarkSql.SETTINGS));
        }
        return engine;
    }

    Pass pass(Job job) throws IOException, InterruptedException {
        return new Pass(broker, options, job, kind.label(), engine());
    }

    /** The most of any of its JVMs. */
    double peakMegabytes() {
        return engine == null ? peakMegabytes : Math.max(peakMegabytes, Cost.peakMegabytes(engine.processes()));
    }

    /** After a failure. If the engine cannot end what it was running, the next pass gets a new JVM. */
    void recover() throws IOException, InterruptedException {
        try {
            if (engine != null) {
                engine.stop();
            }
        } catch (Failure e) {
            close();
        }
    }

    @Override
    public void close() throws IOException {
        peakMegabytes = peakMegabytes();
        try (SqlEngine ended = engine) {
            engine = null;
        }
    }
}
