package io.millrace.runtime.fetch;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.task.TaskFailure;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Checks now and then that a running task's topics are still the ones it started with. */
public final class TopicWatch {
    private static final long INTERVAL_MILLIS = 10_000;

    private final List<ExpectedTopic> topics;
    private final Brokers brokers;
    private CompletableFuture<?> check = CompletableFuture.completedFuture(null);
    private long checkedMillis;

    public TopicWatch(List<ExpectedTopic> topics, Brokers brokers, long nowMillis) {
        this.topics = topics;
        this.brokers = brokers;
        this.checkedMillis = nowMillis;
    }

    /** Throws {@link TaskFailure} once a change has been seen. Brokers that do not answer prove nothing. */
    public void poll(long nowMillis) {
        if (check.isCompletedExceptionally()) {
            Throwable cause =
                    check.handle((unused, failure) -> Brokers.cause(failure)).join();
            if (cause instanceof TaskFailure failure) {
                throw failure;
            }
            check = CompletableFuture.completedFuture(null);
        }
        if (nowMillis - checkedMillis >= INTERVAL_MILLIS && check.isDone()) {
            checkedMillis = nowMillis;
            check = ExpectedTopic.verify(topics, brokers::recentTopic);
        }
    }
}
