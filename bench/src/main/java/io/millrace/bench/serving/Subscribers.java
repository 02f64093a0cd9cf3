package io.millrace.bench.serving;

import io.millrace.bench.harness.Pace;
import io.millrace.bench.harness.Percentiles;
import io.millrace.bench.harness.Report;
import io.millrace.client.Failure;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.parsetools.RecordParser;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Many push queries on the table, each on a connection of its own. A change is timed from when its payment was due to be
 * written, through the aggregate's commit, to its arrival at each of them.
 */
final class Subscribers {
    private static final int SUBSCRIBERS = 1_000;
    private static final int CHANGES_PER_SECOND = 50;
    private static final int PATIENCE_SECONDS = 120;
    private static final String REQUEST = """
            {"sql": "SELECT id, balance FROM accounts EMIT CHANGES;", "properties": {"auto.offset.reset": "latest"}}""";

    private final Accounts accounts;
    private final int warmUpChanges;
    private final int changes;

    /** Change n opens the account with this id plus n, so none merges with another. */
    private final long firstId;

    private final Percentiles times = new Percentiles();
    private volatile @Nullable Pace pace;

    Subscribers(Accounts accounts, ServingOptions options) {
        this.accounts = accounts;
        firstId = accounts.keys;
        warmUpChanges = (int) options.warmUp().toSeconds() * CHANGES_PER_SECOND;
        changes = warmUpChanges + 2 * options.seconds * CHANGES_PER_SECOND;
    }

    void run(Report report) throws InterruptedException {
        Vertx vertx = Vertx.vertx();
        try {
            HttpClient client =
                    vertx.createHttpClient(new HttpClientOptions(), new PoolOptions().setHttp1MaxSize(SUBSCRIBERS));
            List<Subscriber> all =
                    Stream.generate(Subscriber::new).limit(SUBSCRIBERS).toList();
            Context loop = vertx.getOrCreateContext();
            loop.runOnContext(ignored -> all.forEach(subscriber -> subscriber.open(client)));
            await(all.stream().map(subscriber -> subscriber.started.future()).toList(), "start");
            Duration cpu = accounts.server.cpuTime();
            try (Pace payments = new Pace(CHANGES_PER_SECOND, this::pay)) {
                pace = payments;
                Thread.sleep(1_000L * changes / CHANGES_PER_SECOND);
                await(
                        all.stream()
                                .map(subscriber -> subscriber.finished.future())
                                .toList(),
                        "get every change");
            }
            report.metric("serving.subscribers1000.median_ms", times.millis(0.5));
            report.metric("serving.subscribers1000.p99_ms", times.millis(0.99));
            report.line(
                    "%,d subscribers to %d changes a second: median %.0f ms, p99 %.0f ms, none missed; %.1f us of CPU a delivery",
                    SUBSCRIBERS,
                    CHANGES_PER_SECOND,
                    times.millis(0.5),
                    times.millis(0.99),
                    accounts.server.cpuTime().minus(cpu).toNanos() / 1e3 / changes / SUBSCRIBERS);
        } finally {
            vertx.close().await();
        }
    }

    private void pay(long change) {
        if (change < changes) {
            accounts.pay(firstId + change);
            accounts.sendPayments();
        }
    }

    private static void await(List<Future<Void>> all, String what) {
        try {
            Future.all(all)
                    .recover(
                            failure -> Future.failedFuture(new Failure("A subscriber failed: " + failure.getMessage())))
                    .await(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new Failure("Not every subscriber came to " + what + ".");
        }
    }

    /** All of them run on one event loop. */
    private final class Subscriber {
        final Promise<Void> started = Promise.promise();
        final Promise<Void> finished = Promise.promise();
        private final BitSet seen = new BitSet();

        void open(HttpClient client) {
            client.request(new RequestOptions()
                            .setMethod(HttpMethod.POST)
                            .setAbsoluteURI(accounts.url + "/query-stream"))
                    .compose(request -> request.send(REQUEST))
                    .onComplete(
                            response -> RecordParser.newDelimited("\n", response)
                                    .exceptionHandler(this::fail)
                                    .handler(this::take),
                            this::fail);
        }

        private void take(Buffer bytes) {
            String line = bytes.toString();
            if (line.startsWith("{\"queryId\"")) {
                started.complete();
                return;
            }
            int change = line.startsWith("[") ? (int) (Long.parseLong(line, 1, line.indexOf(','), 10) - firstId) : -1;
            if (change < 0 || seen.get(change)) {
                fail(new Failure("it got " + line));
                return;
            }
            seen.set(change);
            if (change >= warmUpChanges) {
                times.add(System.nanoTime() - Objects.requireNonNull(pace).dueNanos(change));
            }
            if (seen.nextClearBit(0) == changes) {
                finished.complete();
            }
        }

        private void fail(Throwable cause) {
            started.tryFail(cause);
            finished.tryFail(cause);
        }
    }
}
