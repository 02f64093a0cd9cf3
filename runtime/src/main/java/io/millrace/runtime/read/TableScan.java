package io.millrace.runtime.read;

import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.Pipeline;
import io.millrace.runtime.operator.TableView;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.Store;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A fragment's operators, which turn stored entries into result rows. Used by one thread at a time. */
final class TableScan {
    static final Consumer<Row> NOWHERE = row -> {};

    private static final Logger LOG = LoggerFactory.getLogger(TableScan.class);

    final TableView view;
    final KeyRoutes routes;
    private final Row arguments;
    private final Pipeline pipeline;
    private boolean clean = true;
    private Consumer<Row> target = NOWHERE;

    TableScan(Fragment fragment) {
        this.arguments = new Row(fragment.plan.parameters().size());
        this.pipeline =
                new Pipeline(fragment.plan.root(), newContext(arguments), (row, before) -> target.accept(row), false);
        this.view = new TableView(
                fragment.keeper.plan().lastStage(), pipeline.entries().get(0).operator());
        this.routes = new KeyRoutes(fragment.read, view, fragment.partitions, arguments);
    }

    /** For operators whose state lasts no longer than the query. */
    static TaskContext newContext(Row arguments) {
        Origin origin = new Origin();
        return new TaskContext(
                new Store(new MemoryState()),
                new EventClock(true, EventClock.UNSET, origin),
                origin,
                (reason, detail) -> LOG.debug("A pull query left out a value: {}", detail.get()),
                arguments);
    }

    /** Reads some entries, and sends on all that comes of them. So the rows so far stand for just the entries so far. */
    void step(Runnable reading) {
        clean = false;
        reading.run();
        pipeline.flush();
        clean = true;
    }

    /** False if a failure may have left rows in its operators. */
    boolean isClean() {
        return clean;
    }

    void bind(Row values) {
        arguments.copy(0, values, 0, arguments.width());
        routes.evaluate();
    }

    void sendTo(Consumer<Row> rows) {
        target = rows;
    }
}
