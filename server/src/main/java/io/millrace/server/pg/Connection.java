package io.millrace.server.pg;

import io.millrace.server.access.Caller;
import io.millrace.server.http.Intake;
import io.millrace.sql.Limit;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client. Its messages are handled in order, each once the last is done. It belongs to its event loop. */
final class Connection {
    private static final String KNOWN_TYPES = "QPBDECSHFdcf";
    private static final List<String> REPORTED = List.of(
            "server_version",
            "server_encoding",
            "client_encoding",
            "DateStyle",
            "IntervalStyle",
            "TimeZone",
            "integer_datetimes",
            "standard_conforming_strings",
            "is_superuser",
            "in_hot_standby",
            "default_transaction_read_only",
            "session_authorization",
            "application_name");

    /** A client that sends without waiting gives the loop's other clients a turn after so many messages. */
    private static final int MESSAGES_PER_TURN = 256;

    private final PgApi server;
    private final Context loop;
    private final Intake intake;
    private final Wire wire;
    private final Handshake handshake;
    private final long loginTimer;
    private @Nullable Conversation conversation;
    private long key;
    private boolean busy;
    private boolean closed;

    Connection(PgApi server, Context loop, NetSocket socket) {
        this.server = server;
        this.loop = loop;
        intake = new Intake(loop.owner());
        wire = new Wire(socket, intake, this::fatal);
        handshake = new Handshake(loop, wire, server.node().access(), server.tls(), server::cancel, this::logIn);
        loginTimer = loop.owner()
                .setTimer(
                        TimeUnit.SECONDS.toMillis(Limit.REQUEST_SECONDS.get()),
                        id -> fatal(new Problem(
                                Problem.PROTOCOL_VIOLATION,
                                Limit.REQUEST_SECONDS.refusal("logging in took more than %d seconds"))));
    }

    void start() {
        wire.socket.closeHandler(ignored -> release()).exceptionHandler(failure -> close());
        wire.socket.handler(chunk -> {
            if (!closed) {
                wire.receive(chunk);
                pump();
            }
        });
        if (!server.arrive()) {
            fatal(PgApi.full());
        }
    }

    private void logIn(Caller caller, Map<String, String> settings) {
        if (closed) { // It left while its password was being checked.
            return;
        }
        String user = caller.name().isEmpty() ? handshake.claimedName() : caller.name();
        SessionState state = new SessionState(caller, user, server.node().settings(), settings);
        key = server.register(this);
        loop.owner().cancelTimer(loginTimer);
        wire.out.begin('R').int32(0).end();
        REPORTED.forEach(name -> wire.out.setting(name, String.valueOf(state.get(name))));
        wire.out.begin('K').int32((int) (key >> Integer.SIZE)).int32((int) key).end();
        conversation = new Conversation(server.node(), server.pools(), loop, wire, state);
        conversation.ready();
    }

    private void pump() {
        for (int handled = 0; !busy && !closed; handled++) {
            if (handled == MESSAGES_PER_TURN
                    || wire.out.size() > Wire.COMFORTABLE_BYTES
                    || wire.socket.writeQueueFull()) {
                busy = true;
                wire.socket
                        .write(Buffer.buffer(wire.out.take()))
                        .onComplete(written -> loop.runOnContext(ignored -> resume()));
                return;
            }
            Supplier<Future<Void>> step;
            try {
                step = nextStep();
            } catch (Problem | Limit.Reached lost) { // Where the next message starts is anyone's guess.
                fatal(Problem.of(lost));
                return;
            }
            if (step == null) {
                wire.flush();
                return;
            }
            run(step);
        }
    }

    private void resume() {
        busy = false;
        pump();
    }

    private @Nullable Supplier<Future<Void>> nextStep() {
        Conversation talk = conversation;
        Supplier<Future<Void>> pending = talk == null ? null : talk.nextStep();
        if (pending != null) {
            return pending;
        }
        Message message = wire.next(handshake.isStarted(), talk != null);
        if (message == null) {
            return null;
        }
        if (message.type() == 'X') {
            return this::close;
        }
        if (talk != null && KNOWN_TYPES.indexOf(message.type()) < 0) {
            throw new Problem(Problem.PROTOCOL_VIOLATION, "there is no message of type " + (int) message.type());
        }
        return () ->
                talk == null ? handshake.handle(message) : message.type() == 'H' ? wire.flush() : talk.handle(message);
    }

    private void run(Supplier<Future<Void>> step) {
        Future<Void> done;
        try {
            done = step.get();
        } catch (RuntimeException | StackOverflowError e) {
            done = Future.failedFuture(e);
        }
        if (done.failed()) {
            failed(done.cause());
        } else if (!done.isComplete()) {
            busy = true;
            done.onComplete(outcome -> {
                if (outcome.failed()) {
                    failed(outcome.cause());
                }
                resume();
            });
        }
    }

    private void failed(Throwable cause) {
        if (closed || cause instanceof IOException) {
            close();
        } else if (conversation == null) {
            fatal(Problem.of(cause));
        } else {
            conversation.failed(Problem.of(cause));
        }
    }

    private void fatal(Problem problem) {
        wire.out.report("FATAL", problem);
        close();
    }

    private Future<Void> close() {
        wire.flush();
        release();
        return wire.socket.close();
    }

    private void release() {
        if (!closed) {
            closed = true;
            intake.close();
            server.depart();
            loop.owner().cancelTimer(loginTimer);
            if (conversation != null) {
                server.forget(key);
                conversation.close();
            }
        }
    }

    /** Any thread may call this. */
    void cancel() {
        loop.runOnContext(ignored -> {
            if (conversation != null) {
                conversation.cancel("the query was cancelled at the client's request");
            }
        });
    }
}
