package io.millrace.server.pg;

import io.millrace.server.access.Access;
import io.millrace.server.access.Caller;
import io.millrace.server.access.Privilege;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SSLOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The start of a connection. Any failure ends it.
 *
 * <pre>[SSLRequest, TLS] -> StartupMessage -> [SCRAM: first message, final message | a password or token] -> logged in</pre>
 */
final class Handshake {
    static final int MOST_BYTES = 10_000;

    private static final int VERSION = 3 << 16;
    private static final int CANCEL = 80_877_102;
    private static final int TLS = 80_877_103;
    private static final int GSS = 80_877_104;
    private static final Pattern OPTION = Pattern.compile("(?:-c ?|--)([\\w.-]+)=((?:\\\\.|\\S)*+)");

    private final Context loop;
    private final Wire wire;
    private final Access access;
    private final @Nullable SSLOptions tls;
    private final LongConsumer onCancel;
    private final BiConsumer<Caller, Map<String, String>> onLogin;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private @Nullable String user;
    private boolean plain;
    private @Nullable Scram scram;

    /**
     * @param tls if given, it is required
     * @param onCancel is given the key, if all that the client wants is to cancel another connection's query
     * @param onLogin is given the user and the settings
     */
    Handshake(
            Context loop,
            Wire wire,
            Access access,
            @Nullable SSLOptions tls,
            LongConsumer onCancel,
            BiConsumer<Caller, Map<String, String>> onLogin) {
        this.loop = loop;
        this.wire = wire;
        this.access = access;
        this.tls = tls;
        this.onCancel = onCancel;
        this.onLogin = onLogin;
    }

    /** What the client calls itself, which proves nothing. */
    String claimedName() {
        return user == null ? "" : user;
    }

    /** Whether messages have come to start with their type. */
    boolean isStarted() {
        return user != null;
    }

    Future<Void> handle(Message message) {
        if (user != null && plain) {
            return checkPlain(user, message);
        }
        if (user != null) {
            authenticate(user, message);
            return Future.succeededFuture();
        }
        int code = message.int32();
        if (code == CANCEL) {
            onCancel.accept((long) message.int32() << Integer.SIZE | Integer.toUnsignedLong(message.int32()));
            return wire.socket.close();
        }
        if (code == TLS && tls != null && !wire.socket.isSsl()) {
            if (wire.hasUnread()) { // It would pass for having come through TLS.
                throw new Problem(Problem.PROTOCOL_VIOLATION, "unencrypted data came after the request for TLS");
            }
            return wire.flush().compose(sent -> wire.socket.upgradeToSsl(tls, Buffer.buffer("S")));
        }
        if (code == TLS || code == GSS) {
            wire.out.int8('N');
        } else {
            start(code, message);
        }
        return Future.succeededFuture();
    }

    private void start(int version, Message message) {
        if (version >> 16 != VERSION >> 16) {
            throw new Problem(Problem.NOT_SUPPORTED, "this port speaks version 3 of the Postgres protocol");
        }
        if (tls != null && !wire.socket.isSsl()) {
            throw new Problem("28000", "this server takes only TLS connections; set sslmode=require");
        }
        for (String name = message.string(); !name.isEmpty(); name = message.string()) {
            settings.put(name, message.string());
        }
        List<String> extensions = settings.keySet().stream()
                .filter(name -> name.startsWith("_pq_."))
                .toList();
        if (version != VERSION || !extensions.isEmpty()) {
            wire.out.begin('v').int32(VERSION).int32(extensions.size());
            extensions.forEach(wire.out::string);
            wire.out.end();
        }
        user = settings.getOrDefault("user", "");
        OPTION.matcher(settings.getOrDefault("options", ""))
                .results()
                .forEach(option -> settings.put(option.group(1), option.group(2).replaceAll("\\\\(.)", "$1")));
        settings.keySet().removeAll(Set.of("user", "database", "options"));
        extensions.forEach(settings::remove);
        plain = wire.socket.isSsl() && !access.scramSuffices();
        if (!access.asksForPasswords()) {
            onLogin.accept(access.unasked(wire.socket.sslSession()), settings);
        } else if (plain) {
            wire.out.begin('R').int32(3).end();
        } else {
            wire.out.begin('R').int32(10).string(Scram.MECHANISM).int8(0).end();
        }
    }

    /** Tokens and ksqlDB's hashes can be checked only against the secret itself, so that is asked for only within TLS. */
    private Future<Void> checkPlain(String name, Message message) {
        if (message.type() != 'p') {
            throw new Problem(Problem.PROTOCOL_VIOLATION, "a password was expected");
        }
        return Future.fromCompletionStage(
                        access.withPasswordOrToken(name, message.string(), wire.socket.remoteAddress()), loop)
                .compose(caller -> {
                    logIn(caller.orElseThrow(() -> wrongPassword(name)));
                    return Future.succeededFuture();
                });
    }

    private static Problem wrongPassword(String name) {
        return new Problem("28P01", "password authentication failed for user \"" + name + "\"");
    }

    private void logIn(Caller caller) {
        caller.require(Privilege.READ);
        onLogin.accept(caller, settings);
    }

    private void authenticate(String name, Message message) {
        if (message.type() != 'p' || (scram == null && !message.string().equals(Scram.MECHANISM))) {
            throw new Problem(Problem.PROTOCOL_VIOLATION, "a password by " + Scram.MECHANISM + " was expected");
        }
        if (scram == null) {
            message.int32(); // The length of the rest.
            scram = new Scram(access.verifier(name), Message.utf8(message.body()));
            wire.out.begin('R').int32(11).text(scram.challenge()).end();
            return;
        }
        String signature = scram.finish(Message.utf8(message.body())).orElse(null);
        if (signature == null) {
            access.disproven(name, wire.socket.remoteAddress());
            throw wrongPassword(name);
        }
        wire.out.begin('R').int32(12).text(signature).end();
        logIn(access.proven(name, scram.verifier));
    }
}
