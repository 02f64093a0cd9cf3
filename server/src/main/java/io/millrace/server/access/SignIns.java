package io.millrace.server.access;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Runs the slow checks of secrets on a few threads of their own, and remembers those that passed. So a request costs one
 * hash, and a flood of wrong passwords delays nobody who is already known.
 */
final class SignIns implements AutoCloseable {
    private static final int THREADS = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
    private static final int MOST_WAITING = 256;
    private static final int MOST_KNOWN = 10_000;
    private static final long RECHECK_MILLIS = MINUTES.toMillis(1);

    /** Under way, or passed. */
    private record Check(CompletableFuture<Optional<Caller>> result, long beganMillis) {}

    /** By a salted hash of the secret. */
    private final Map<String, Check> checks = new ConcurrentHashMap<>();

    private final String salt = HexFormat.of().formatHex(PasswordVerifier.random(8));
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            THREADS, THREADS, 1, MINUTES, new LinkedBlockingQueue<>(MOST_WAITING), SignIns::daemon);

    private final InstantSource clock;

    SignIns(InstantSource clock) {
        this.clock = clock;
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "millrace-access");
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Fails with {@link RejectedExecutionException} if too many are waiting.
     *
     * @param revocable whether it can turn bad without its caller losing their role, and so must be checked again
     */
    CompletableFuture<Optional<Caller>> check(String secret, boolean revocable, Supplier<Optional<Caller>> verify) {
        String key = DigestUtils.sha256Hex(salt + secret);
        Check known = checks.get(key);
        if (known != null && (!known.result().isDone() || holds(known, revocable))) {
            return known.result();
        }
        if (checks.size() >= MOST_KNOWN) {
            checks.clear();
        }
        try {
            Check check = new Check(CompletableFuture.supplyAsync(verify, pool), clock.millis());
            checks.put(key, check);
            return check.result().whenComplete((caller, failure) -> {
                if (!holds(check, false)) {
                    checks.remove(key, check);
                }
            });
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private boolean holds(Check done, boolean revocable) {
        return !done.result().isCompletedExceptionally()
                && done.result()
                        .join()
                        .filter(caller -> caller.may(Privilege.READ))
                        .isPresent()
                // The clock may have been put back.
                && (!revocable || Math.abs(clock.millis() - done.beganMillis()) < RECHECK_MILLIS);
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
