package io.millrace.runtime.read;

import io.millrace.planner.json.PlanJson;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Answers other nodes' requests for pages. Between the pages of one read it keeps the snapshot for a while; if that is
 * gone, the next page comes from a new one. Thread-safe.
 */
final class PageServer {
    static final int LEASE_SECONDS = 30;

    private static final int PAGE_BYTES = 256 << 10;
    private static final int MAX_PAGE_BYTES = 32 << 20;
    private static final long PAGE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MAX_LEASES = 256;
    private static final int CACHED_FRAGMENTS = 128;
    private static final int MAX_CACHED_PLAN_BYTES = 32 << 10;

    private record FragmentKey(int query, int version, ByteBuffer plan) {}

    private record Lease(LocalRead read, long sinceNanos) {}

    private final String cluster;
    private final Deployments deployments;
    private final Copies copies;
    private final Executor pool;
    private final BoundedCache<FragmentKey, Fragment> fragments = new BoundedCache<>(CACHED_FRAGMENTS);

    /** Whoever removes one must close it or put it back. */
    private final Map<Long, Lease> leases = new ConcurrentHashMap<>();

    PageServer(String cluster, Deployments deployments, Copies copies, Executor pool) {
        this.cluster = cluster;
        this.deployments = deployments;
        this.copies = copies;
        this.pool = pool;
    }

    /** Does not block. */
    CompletableFuture<byte[]> answer(PageRequest request) {
        Deployment keeper = deployments.current().get(request.query());
        if (keeper == null || !request.cluster().equals(cluster)) {
            return CompletableFuture.completedFuture(
                    Page.ofRefusal(request.from().partitions()));
        }
        FragmentKey key = new FragmentKey(keeper.number(), keeper.version(), ByteBuffer.wrap(request.plan()));
        Fragment known = request.plan().length > MAX_CACHED_PLAN_BYTES ? null : fragments.get(key);
        if (known != null && request.lease() == 0 && request.from().after().length == 0) {
            Rows rows = new Rows(known, request.limit());
            if (LocalRead.tryAtOnce(request.demand(known), request.from().partitions(), copies, rows)) {
                return CompletableFuture.completedFuture(rows.page(0, new Bookmark(List.of(), Bookmark.START)));
            }
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return page(request, known == null ? compile(request, keeper, key) : known);
                    } catch (LocalRead.Refused refusal) {
                        return Page.ofRefusal(refusal.partitions);
                    } catch (IOException | RuntimeException | StackOverflowError e) {
                        return Page.ofFailure(TaskFailure.forClient(e));
                    }
                },
                pool);
    }

    private Fragment compile(PageRequest request, Deployment keeper, FragmentKey key)
            throws IOException, LocalRead.Refused {
        Fragment fragment = new Fragment(PlanJson.read(request.plan(), Fragment.Plan.class), keeper);
        if (!fragment.fits(keeper)) { // One of the two nodes has yet to hear that the table was replaced.
            throw new LocalRead.Refused(request.from().partitions());
        }
        if (request.plan().length <= MAX_CACHED_PLAN_BYTES) {
            fragments.put(key, fragment);
        }
        return fragment;
    }

    private byte[] page(PageRequest request, Fragment fragment) throws LocalRead.Refused {
        Lease kept = leases.remove(request.lease());
        LocalRead read = kept == null ? new LocalRead(request.demand(fragment), request.from(), copies) : kept.read();
        long lease = 0;
        try {
            Rows rows = new Rows(fragment, request.limit());
            long startNanos = System.nanoTime();
            Bookmark left;
            do {
                left = read.advance(fragment.entriesPerStep, rows, rows::isEnough);
            } while (!left.isDone() && !rows.isEnough() && System.nanoTime() - startNanos < PAGE_NANOS);
            if (!left.isDone() && rows.count < request.limit() && leases.size() < MAX_LEASES) {
                // A new name for each page, so that a request that is sent twice cannot skip one.
                lease = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
                leases.put(lease, new Lease(read, System.nanoTime()));
            }
            return rows.page(lease, left);
        } finally {
            if (lease == 0) {
                read.close();
            }
        }
    }

    /** Releases the snapshots that nobody has come back for in so long. */
    void expire(long seconds) {
        leases.forEach((name, lease) -> {
            if (System.nanoTime() - lease.sinceNanos() >= TimeUnit.SECONDS.toNanos(seconds)
                    && leases.remove(name, lease)) {
                lease.read().close();
            }
        });
    }

    private static final class Rows implements Consumer<Row> {
        private final RowCodec codec;
        private final long limit;
        private final ByteWriter bytes = new ByteWriter();
        private int count;

        Rows(Fragment fragment, long limit) {
            this.codec = fragment.rowCodec;
            this.limit = limit;
        }

        @Override
        public void accept(Row row) {
            count++;
            if (codec.write(row, bytes).length() > MAX_PAGE_BYTES) {
                throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                        .because("one stored row makes more than %d MB of results", MAX_PAGE_BYTES >> 20);
            }
        }

        boolean isEnough() {
            return count >= limit || bytes.length() >= PAGE_BYTES;
        }

        byte[] page(long lease, Bookmark left) {
            return Page.ofRows(lease, left, count, bytes);
        }
    }
}
