package io.millrace.server.pg;

import io.millrace.server.http.Intake;
import io.millrace.sql.Limit;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts what a socket receives into messages, and sends what has gathered in the outbox. It belongs to its event loop. */
final class Wire {
    /** More than this is not kept waiting, in either direction, unless it is one message. */
    static final int COMFORTABLE_BYTES = 64 << 10;

    final NetSocket socket;
    final Outbox out = new Outbox();

    private Buffer unread = Buffer.buffer();
    private int position;
    private final Intake intake;
    private final Consumer<Problem> whenLate;
    private boolean paused;

    Wire(NetSocket socket, Intake intake, Consumer<Problem> whenLate) {
        this.socket = socket;
        this.intake = intake;
        this.whenLate = whenLate;
    }

    void receive(Buffer chunk) {
        unread = position == 0 ? unread : unread.getBuffer(position, unread.length());
        position = 0;
        unread.appendBuffer(chunk);
        if (!paused && unread.length() > COMFORTABLE_BYTES) {
            paused = true;
            socket.pause();
        }
    }

    boolean hasUnread() {
        return position < unread.length();
    }

    /** Null until all of it has come. A length over the limit is refused as soon as it shows. */
    @Nullable
    Message next(boolean typed, boolean loggedIn) {
        int lengthAt = position + (typed ? 1 : 0);
        if (unread.length() >= lengthAt + Integer.BYTES) {
            int length = unread.getInt(lengthAt);
            if (length < Integer.BYTES || (!loggedIn && length > Handshake.MOST_BYTES)) {
                throw new Problem(Problem.PROTOCOL_VIOLATION, "a message says it has " + length + " bytes");
            }
            if (length > Limit.REQUEST_BYTES.get()) {
                throw new Problem(
                        Problem.PROTOCOL_VIOLATION,
                        Limit.REQUEST_BYTES.refusal("a message says it has " + length + " bytes, more than %d"));
            }
            if (unread.length() - lengthAt >= length) {
                char type = typed ? (char) unread.getUnsignedByte(position) : 0;
                position = lengthAt + length;
                intake.arrived();
                return new Message(type, ByteBuffer.wrap(unread.getBytes(lengthAt + Integer.BYTES, position)));
            }
        }
        if (!hasUnread() && position > 0) {
            unread = Buffer.buffer();
            position = 0;
        }
        intake.hold(unread.length() - position);
        if (hasUnread()) {
            intake.expect(() -> whenLate.accept(new Problem(
                    Problem.PROTOCOL_VIOLATION,
                    Limit.REQUEST_SECONDS.refusal("a message took more than %d seconds to come"))));
        }
        if (paused) {
            paused = false;
            socket.resume();
        }
        return null;
    }

    /** Completes when the network has taken it. */
    Future<Void> flush() {
        return out.size() == 0 ? Future.succeededFuture() : socket.write(Buffer.buffer(out.take()));
    }
}
