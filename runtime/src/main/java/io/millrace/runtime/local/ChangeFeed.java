package io.millrace.runtime.local;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.cluster.ChangeSink;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Task;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The end of a query whose client wants a snapshot and then changes. The query first runs up to the offsets that were
 * the newest when it started. Meanwhile the latest row of each key of a table is kept here, in state, and those rows are
 * the snapshot. Every later change is passed on. Both come from one reading of the log, so there is no gap or overlap.
 *
 * <pre>0 | key columns  ->  all columns</pre>
 */
final class ChangeFeed implements Operator {
    /** Well within the time for which a compacted topic keeps its deletes, which is a day by default. */
    private static final long MAX_TABLE_BOOKMARK_AGE_MILLIS = TimeUnit.HOURS.toMillis(1);

    private static final int ROWS_PER_TURN = 256;

    private final ChangeSink sink;
    private final Operator next;
    private final boolean table;

    /** A query with state would need it back, and compaction may have taken the records that it was made of. */
    private final boolean resumable;

    private final TaskState state;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;
    private final Row row;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();

    /** Null once the snapshot has been sent, or if none is wanted. */
    private @Nullable Store snapshot;

    private KeyRange unsent = KeyRange.prefixedBy(new ByteWriter().writeByte(0));
    private int sentInTurn;
    private String topicId = "";
    private long completeUpToMillis;
    private boolean rowsSinceBookmark;

    ChangeFeed(PlanNode root, ChangeSink sink, Operator next, TaskState state, long wallMillis) {
        requireKey(root);
        Traits result = root.traits();
        this.sink = sink;
        this.next = next;
        this.state = state;
        table = result.table();
        Stage stage = new Stage(root);
        resumable = stage.statefulNodes().isEmpty() && stage.leaves().size() == 1;
        keyCodec = RowCodec.forKey(result.types(), table ? result.key() : List.of());
        rowCodec = RowCodec.forValue(
                result.types(), RowCodec.leading(result.schema().size()));
        row = new Row(result.schema().size());
        snapshot = new Store(state);
        completeUpToMillis = wallMillis;
    }

    private static void requireKey(PlanNode node) {
        if (node instanceof Project project && node.traits().table()) {
            if (project.key().size() < project.input().traits().key().size()) {
                throw SqlException.of(ErrorCode.INVALID_QUERY)
                        .because("the changes to a table cannot be told apart without its key")
                        .hint("Select every key column, and for a windowed table WINDOWSTART and WINDOWEND.");
            }
            requireKey(project.input());
        }
    }

    /** Where to read: from the client's bookmark if that misses nothing, and otherwise the whole extent. */
    Extent resume(Extent found) {
        topicId = Objects.requireNonNullElse(found.topic().id(), found.topic().name());
        ChangeSink.Bookmark from = sink.resumeFrom();
        if (from == null
                || !resumable
                || !from.topicId().equals(topicId)
                || from.offsets().size() != found.ends().size()
                || (table && completeUpToMillis - from.wallMillis() > MAX_TABLE_BOOKMARK_AGE_MILLIS)
                || !IntStream.range(0, found.ends().size()).allMatch(partition -> {
                    long offset = from.offsets().get(partition);
                    return offset >= found.oldest().get(partition)
                            && offset <= found.ends().get(partition);
                })) {
            return found;
        }
        snapshot = null;
        completeUpToMillis = from.wallMillis();
        sink.resumed();
        return new Extent(found.topic(), from.offsets(), List.of(), List.of());
    }

    boolean isInSnapshot() {
        return snapshot != null;
    }

    @Override
    public void accept(Row change, @Nullable Row before) {
        if (snapshot == null || !table) {
            rowsSinceBookmark = true;
            next.accept(change, null);
            return;
        }
        keyCodec.write(change, key.clear().writeByte(0));
        if (change.isTombstone()) {
            snapshot.delete(key);
        } else {
            snapshot.put(key, rowCodec.write(change, value.clear()).toArray());
        }
    }

    @Override
    public void flush() {
        if (snapshot != null && snapshot.changedBytes() >= LocalTask.MAX_UNSTORED_BYTES) {
            state.apply(snapshot.changes(), new byte[0]);
            snapshot.markCommitted();
            snapshot.evict();
        }
    }

    @Override
    public long heldBytes() {
        return next.heldBytes() + (snapshot == null ? 0 : snapshot.changedBytes());
    }

    /** Once the task has read its extent: sends some of the snapshot, and after the last of it lets the task go on. */
    void sendSnapshot(Task task) {
        sentInTurn = 0;
        ByteReader in = new ByteReader();
        requireNonNull(snapshot).scan(unsent, (storedKey, stored) -> {
            rowCodec.read(in.reset(stored), row);
            row.stamp(0, false);
            next.accept(row, null);
            unsent = unsent.after(storedKey);
            return ++sentInTurn < ROWS_PER_TURN && !sink.isFull();
        });
        if (sentInTurn == 0) {
            snapshot = null;
            rowsSinceBookmark = false;
            task.inputs().forEach(input -> input.endAt(Long.MAX_VALUE));
            sink.snapshotEnded(resumable ? bookmark(task) : null);
        }
    }

    /** Everything that the reader has read has been passed on. */
    void passed(Task reader, long wallMillis) {
        if (snapshot == null && resumable && rowsSinceBookmark) {
            rowsSinceBookmark = false;
            completeUpToMillis = reader.isDrained() ? wallMillis : completeUpToMillis;
            sink.reached(bookmark(reader));
        }
    }

    private ChangeSink.Bookmark bookmark(Task reader) {
        return new ChangeSink.Bookmark(topicId, LocalTask.positions(reader), completeUpToMillis);
    }
}
