package io.millrace.runtime.engine;

import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.sql.ast.Statement;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A push or pull query. Whoever opens one must close it, however it ends. Thread-safe, and never blocks. */
public final class TransientQuery implements AutoCloseable {
    private final String id;
    private final String sql;
    private final Statement statement;
    private final RunQuery action;
    private final Settings settings;
    private final Function<RowSink, Running> launcher;
    private final Consumer<TransientQuery> onClose;
    private @Nullable Running running;
    private @Nullable Runnable onStop;
    private boolean closed;
    private volatile String owner = "";

    TransientQuery(
            String id,
            String sql,
            Statement statement,
            RunQuery action,
            Settings settings,
            Function<RowSink, Running> launcher,
            Consumer<TransientQuery> onClose) {
        this.id = id;
        this.sql = sql;
        this.statement = statement;
        this.action = action;
        this.settings = settings;
        this.launcher = launcher;
        this.onClose = onClose;
    }

    public String id() {
        return id;
    }

    /** The user who started it. */
    public String owner() {
        return owner;
    }

    public void belongsTo(String user) {
        owner = user;
    }

    public String sql() {
        return sql;
    }

    /** If its plan is shared, this has parameters in place of some literals. */
    public Statement statement() {
        return statement;
    }

    public RunQuery action() {
        return action;
    }

    /** The overrides that it runs with. */
    public Map<String, String> settings() {
        return settings.overrides();
    }

    public TransientPlan.Kind kind() {
        return action.plan().kind();
    }

    /** Starts it. If it is stopped by its id, {@code whenStopped} runs on any thread and the sink hears nothing. */
    public void start(RowSink sink, Runnable whenStopped) {
        synchronized (this) {
            if (!closed) {
                onStop = whenStopped;
                running = launcher.apply(sink);
                return;
            }
        }
        whenStopped.run();
    }

    /** Call when the sink has stopped being full. */
    public synchronized void resume() {
        if (running != null) {
            running.resume();
        }
    }

    void stop() {
        Runnable listener;
        synchronized (this) {
            listener = onStop;
            close();
        }
        if (listener != null) {
            listener.run();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            onClose.accept(this);
            if (running != null) {
                running.cancel();
            }
        }
    }
}
