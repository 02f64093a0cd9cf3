package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Expr;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression that calls functions which return futures, without blocking. Evaluation stops at the first
 * future that is not complete. Once it is, evaluation starts over, and finds the outcomes of the calls it has made. So a
 * call under a CASE is made only if it is needed, and one call can use the result of another.
 */
public final class Awaiting {
    /** An error, so that nothing on the way takes it for a failure of the expression. */
    static final class Pending extends Error {
        private static final long serialVersionUID = 1L;

        private Pending() {
            super(null, null, false, false);
        }
    }

    private record Call(Node node, CompletableFuture<?> future) {}

    /** The evaluation for one row. */
    public static final class Attempt {
        private final List<Call> calls = new ArrayList<>();
        private final List<RuntimeException> failures = new ArrayList<>();
        private int reached;
        private boolean done;

        /** Whether {@link #advance} would get further. */
        public boolean canAdvance() {
            return !done
                    && (calls.isEmpty() || calls.get(calls.size() - 1).future().isDone());
        }

        public boolean isDone() {
            return done;
        }

        public List<RuntimeException> failures() {
            return failures;
        }
    }

    private final Node root;
    private Attempt current = new Attempt();
    private int concurrency = Integer.MAX_VALUE;

    public Awaiting(Expr expr) {
        root = new NodeBuilder(failure -> current.failures.add(failure), new Row(0), this).build(expr);
    }

    /** How many rows may wait at once. */
    public int concurrency() {
        return concurrency;
    }

    void limit(int most) {
        concurrency = Math.min(concurrency, most);
    }

    /** Sets the column, if the attempt comes to its end. */
    public void advance(Attempt attempt, Row row, int column) {
        current = attempt;
        attempt.reached = 0;
        attempt.failures.clear();
        try {
            root.store(row, row, column);
        } catch (RuntimeException failure) {
            row.setNull(column);
            attempt.failures.add(failure);
        } catch (Pending pending) {
            return;
        }
        attempt.done = true;
    }

    /** The result of a node's call, which is started if this row has not got here before. */
    @Nullable
    Object outcome(Node node, long timeoutMillis, Supplier<@Nullable Object> start) {
        List<Call> calls = current.calls;
        int position = current.reached++;
        if (position < calls.size() && !calls.get(position).node().equals(node)) {
            calls.subList(position, calls.size()).clear(); // Chance has taken the expression another way.
        }
        if (position == calls.size()) {
            calls.add(new Call(node, begin(start, timeoutMillis)));
        }
        CompletableFuture<?> future = calls.get(position).future();
        if (!future.isDone()) {
            throw new Pending();
        }
        return future.join();
    }

    private static CompletableFuture<?> begin(Supplier<@Nullable Object> start, long timeoutMillis) {
        CompletableFuture<?> theirs;
        try {
            theirs = ((CompletionStage<?>) Objects.requireNonNull(start.get(), "it returned null instead of a future"))
                    .toCompletableFuture();
        } catch (RuntimeException | LinkageError | AssertionError failure) {
            return CompletableFuture.failedFuture(failure);
        }
        return theirs.copy().orTimeout(timeoutMillis, TimeUnit.MILLISECONDS).exceptionally(failure -> {
            if (failure instanceof TimeoutException && theirs.cancel(true)) {
                throw new EvaluationException("no answer within " + timeoutMillis + " ms");
            }
            throw failure instanceof CompletionException wrapped ? wrapped : new CompletionException(failure);
        });
    }
}
