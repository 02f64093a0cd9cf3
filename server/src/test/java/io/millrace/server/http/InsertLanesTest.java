package io.millrace.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class InsertLanesTest {
    /** What has been given a thread, and is blocked until the test runs it. */
    private final Queue<Runnable> threads = new ArrayDeque<>();

    private final InsertLanes lanes = new InsertLanes(threads::add);
    private final List<String> written = new ArrayList<>();

    private CompletableFuture<Void> submit(String target, int bytes) {
        CompletableFuture<Void> confirmed = new CompletableFuture<>();
        lanes.submit(target, bytes, () -> {
            written.add(target);
            return confirmed;
        });
        return confirmed;
    }

    private void unblock() {
        while (!threads.isEmpty()) {
            threads.remove().run();
        }
    }

    @Test
    void oneTargetGetsOnlySomeOfTheThreads() {
        for (int batch = 0; batch < 3 * InsertLanes.LANE_THREADS; batch++) {
            submit("stuck", 0).complete(null);
        }
        assertThat(threads).hasSize(InsertLanes.LANE_THREADS);
        submit("other", 0).complete(null);
        assertThat(threads).hasSize(InsertLanes.LANE_THREADS + 1);

        unblock();
        assertThat(written).hasSize(3 * InsertLanes.LANE_THREADS + 1);
    }

    @Test
    void oneTargetGetsOnlySomeOfTheProducersBuffer() {
        CompletableFuture<Void> first = submit("stuck", InsertLanes.LANE_BYTES);
        submit("stuck", 1).complete(null);
        submit("other", 1).complete(null);
        unblock();
        assertThat(written).containsExactly("stuck", "other");

        first.complete(null);
        unblock();
        assertThat(written).containsExactly("stuck", "other", "stuck");
    }
}
