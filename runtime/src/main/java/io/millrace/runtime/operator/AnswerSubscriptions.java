package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The second step of a foreign-key join: stores the right table and the left rows that refer to it, answers each
 * message with the right row, and answers all of a right row's left rows again when it changes.
 *
 * <p>That may be millions, so it is done in passes that keep their place in the store and take turns. A pass sends the
 * right row as it is then. If that changes midway, the pass goes on and another follows, so that the last left rows
 * get their answer however often it changes.
 *
 * <pre>
 * store id                                    the right table, as {@link TableRows}
 * store id + 1 | 0 | foreign key | left key   ->  the last message
 * store id + 1 | 1 | foreign key              ->  a pass: event time | whether another follows | the last key done
 * store id + 1 | 2                            a timer for each pass, whose time is its turn
 * </pre>
 */
final class AnswerSubscriptions implements Operator, Backlog {
    private static final int SUBSCRIPTIONS = 0;
    private static final int PASSES = 1;
    private static final int TURNS = 2;

    /** Up to this many left rows are answered as the right row arrives, without a pass. */
    private static final int ROWS_AT_ONCE = 64;

    private static final int ROWS_PER_TURN = 1_000;
    private static final long EVERY_TURN = Long.MAX_VALUE;
    private static final byte[] FROM_THE_START = {};

    private record Pass(long timeMillis, boolean again, byte[] lastKey) {}

    private final Store store;
    private final Origin origin;
    private final int storeId;
    private final TableRows right;
    private final RowCodec rightKey;
    private final RowCodec foreignKey;
    private final RowCodec leftKey;
    private final RowCodec messageCodec;
    private final Timers turns;
    private final Operator next;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row subscription;
    private final Row answer;
    private long turn;

    AnswerSubscriptions(ForeignKeyStep node, int storeId, TaskContext context, Operator next) {
        Traits messages = node.inputs().get(0).traits();
        Traits table = node.inputs().get(1).traits();
        this.store = context.store();
        this.origin = context.origin();
        this.storeId = storeId;
        this.right = new TableRows(table, storeId);
        this.rightKey = RowCodec.forKey(table.types(), table.key());
        this.foreignKey = RowCodec.forKey(messages.types(), node.foreignKey());
        this.leftKey = RowCodec.forKey(messages.types(), messages.key());
        this.messageCodec = RowCodec.forValue(
                messages.types(), RowCodec.leading(messages.schema().size()));
        this.turns = new Timers(store, storeId + 1, TURNS, this::onTurn);
        this.next = next;
        this.subscription = new Row(messages.schema().size());
        this.answer = new Row(node.traits().schema().size());
    }

    /** Takes a message about a left row. */
    @Override
    public void accept(Row message, @Nullable Row before) {
        ForeignKeyEvent event = ForeignKeyEvent.of(message);
        origin.toEveryPartition = false;
        Row match = null;
        if (!foreignKey.hasNull(message)) {
            leftKey.write(message, foreignKey.write(message, lane(SUBSCRIPTIONS)));
            if (event == ForeignKeyEvent.LEFT || event == ForeignKeyEvent.DELETED) {
                if (store.get(key) != null) {
                    store.delete(key);
                }
            } else {
                store.put(key, messageCodec.write(message, value.clear()).toArray());
            }
            match = event == ForeignKeyEvent.LEFT ? null : right.find(store, foreignKey, message);
        }
        if (event != ForeignKeyEvent.LEFT) {
            send(event, message, match, Math.max(message.timeMillis(), match == null ? 0 : match.timeMillis()));
        }
    }

    Operator rightSide() {
        return (row, before) -> change(row);
    }

    private void change(Row row) {
        right.update(store, row);
        byte[] referred = rightKey.write(row, value.clear()).toArray();
        Pass running = pass(referred);
        if (running != null) {
            save(referred, new Pass(row.timeMillis(), true, running.lastKey()));
        } else {
            proceed(referred, new Pass(row.timeMillis(), false, FROM_THE_START), ROWS_AT_ONCE);
        }
    }

    private int onTurn(long number, ByteReader payload) {
        turn = Math.max(turn, number);
        byte[] referred = payload.readSized();
        Pass pass = requireNonNull(pass(referred));
        store.delete(key);
        return proceed(referred, pass, ROWS_PER_TURN);
    }

    /** Answers up to {@code limit} more left rows, and books a turn for what is left. Returns how many there were. */
    private int proceed(byte[] referred, Pass pass, int limit) {
        KeyRange all = KeyRange.prefixedBy(lane(SUBSCRIPTIONS).write(referred));
        List<Map.Entry<byte[], byte[]>> found = new ArrayList<>();
        store.scan(
                pass.lastKey().length == 0 ? all : all.after(pass.lastKey()),
                (storedKey, stored) -> found.add(Map.entry(storedKey, stored)) && found.size() < limit);
        for (Map.Entry<byte[], byte[]> entry : found) {
            messageCodec.read(in.reset(entry.getValue()), subscription);
            send(ForeignKeyEvent.UPDATED, subscription, right.find(store, foreignKey, subscription), pass.timeMillis());
        }
        if (found.size() == limit || pass.again()) {
            save(
                    referred,
                    found.size() == limit
                            ? new Pass(
                                    pass.timeMillis(),
                                    pass.again(),
                                    found.get(limit - 1).getKey())
                            : new Pass(pass.timeMillis(), false, FROM_THE_START));
            turns.set(turn + 1, value.clear().writeSized(referred));
        }
        return found.size();
    }

    private void send(ForeignKeyEvent event, Row message, @Nullable Row match, long timeMillis) {
        int leftWidth = message.width() - 2;
        answer.setAllNull();
        answer.copy(0, message, 0, leftWidth);
        if (match != null) {
            answer.copy(leftWidth, match, 0, match.width());
        }
        next.accept(event.mark(answer, ForeignKeyEvent.versionOf(message), timeMillis), null);
    }

    private @Nullable Pass pass(byte[] referred) {
        byte[] stored = store.get(lane(PASSES).write(referred));
        return stored == null ? null : new Pass(in.reset(stored).readSigned(), in.readByte() != 0, in.readSized());
    }

    private void save(byte[] referred, Pass pass) {
        value.clear()
                .writeSigned(pass.timeMillis())
                .writeByte(pass.again() ? 1 : 0)
                .writeSized(pass.lastKey());
        store.put(lane(PASSES).write(referred), value.toArray());
    }

    private ByteWriter lane(int lane) {
        return key.clear().writeByte(storeId + 1).writeByte(lane);
    }

    @Override
    public boolean isBehind() {
        return turns.mayBeDue(EVERY_TURN);
    }

    @Override
    public void catchUp(int budget) {
        turns.fire(EVERY_TURN, budget);
    }
}
