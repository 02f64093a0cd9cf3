package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.millrace.runtime.registry.Journal;
import io.millrace.server.boot.StartupException;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out who a client is, for every protocol. Once it is made, only {@link #joinCluster} blocks. */
public final class Access implements AutoCloseable {
    public static final String USERS_FILE = "millrace.auth.users.file";
    public static final String ALLOW_ANONYMOUS = "millrace.allow.anonymous";
    public static final String METHOD = "authentication.method";
    public static final String SKIP_PATHS = "authentication.skip.paths";

    private static final Logger LOG = LoggerFactory.getLogger(Access.class);
    private static final String NODE_SCHEME = "Millrace-Node ";
    private static final Caller ANYONE = Caller.of("", Privilege.ADMIN);
    private static final Caller READER = Caller.of("", Privilege.READ);
    private static final CompletableFuture<Optional<Caller>> NOBODY = completedFuture(Optional.empty());

    private final @Nullable ListenerTls tls;
    private final @Nullable Users users;
    private final @Nullable Tokens tokens;
    private final boolean allowsAnonymous;
    private final List<String> openPaths;

    // Apart, so that a flood of wrong passwords, or an issuer or broker that hangs, holds up no other kind of client.
    private final SignIns passwordChecks;
    private final SignIns tokenChecks;
    private final SignIns nodeChecks;

    private final FailedSignIns failures;

    private final ScheduledExecutorService chores = Executors.newSingleThreadScheduledExecutor(SignIns::daemon);
    private volatile @Nullable NodeKeys nodes;

    /** Throws {@link StartupException} if a setting or a file is wrong, or asks for a guard that Millrace lacks. */
    public Access(Map<String, String> settings) {
        this(settings, InstantSource.system(), Audit::note);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A chore reports its own trouble, and close() ends them.
    Access(Map<String, String> settings, InstantSource clock, Consumer<String> audit) {
        for (String name : List.of("ksql.authentication.plugin.class", "ksql.security.extension.class")) {
            if (!settings.getOrDefault(name, "").isEmpty()) {
                throw new StartupException("Millrace cannot load the " + name + ", and will not serve without it.");
            }
        }
        passwordChecks = new SignIns(clock);
        tokenChecks = new SignIns(clock);
        nodeChecks = new SignIns(clock);
        failures = new FailedSignIns(audit);
        tls = ListenerTls.of(settings).orElse(null);
        users = users(settings);
        tokens = settings.containsKey(Tokens.KEYS)
                        || settings.containsKey(Tokens.ISSUER)
                        || settings.containsKey(Tokens.AUDIENCE)
                ? new Tokens(settings, clock, failures)
                : null;
        allowsAnonymous = isOn(settings, ALLOW_ANONYMOUS);
        openPaths = Roles.items(settings.getOrDefault(SKIP_PATHS, ""));
        if (users != null) {
            chores.scheduleWithFixedDelay(users::reload, 1, 1, SECONDS);
        }
        if (authenticates()) {
            chores.scheduleWithFixedDelay(failures::endMinute, 1, 1, MINUTES);
        }
    }

    private static @Nullable Users users(Map<String, String> settings) {
        String method = settings.getOrDefault(METHOD, "NONE").toUpperCase(Locale.ROOT);
        if (!List.of("NONE", "BASIC").contains(method)) {
            throw new StartupException("The setting " + METHOD + " must be NONE or BASIC.");
        }
        Roles roles = new Roles(settings);
        if (settings.containsKey(USERS_FILE)) {
            return new Users(new UsersFile(Path.of(settings.get(USERS_FILE))), roles::of);
        }
        return method.equals("BASIC") ? new Users(Jaas.users(settings), roles::ofKsqlDbUser) : null;
    }

    /** Whether a setting is true. Anything but true and false is refused, lest a slip leave a guard off. */
    public static boolean isOn(Map<String, String> settings, String name) {
        String value = settings.getOrDefault(name, "false");
        if (!value.matches("(?i)true|false")) {
            throw new StartupException("The setting " + name + " is '" + value + "', but must be true or false.");
        }
        return Boolean.parseBoolean(value);
    }

    /** Throws {@link StartupException} if listening there would let strangers in by accident. */
    public void requireSafeAt(InetAddress address) {
        if (address.isLoopbackAddress()) {
            return;
        }
        if (!authenticates() && !allowsAnonymous) {
            throw new StartupException("Listening on " + address.getHostAddress()
                    + " would let anyone who can reach it run any statement. Add --users FILE (see 'millrace user"
                    + " --help'), or --allow-anonymous if the network is trusted.");
        }
        if (asksForPasswords() && tls == null) {
            LOG.warn("Passwords and tokens will cross the network unencrypted, unless a proxy adds TLS");
        }
    }

    public Optional<ListenerTls> tls() {
        return Optional.ofNullable(tls);
    }

    public boolean authenticates() {
        return asksForPasswords() || (tls != null && tls.requiresCertificates());
    }

    /** Or for tokens. */
    public boolean asksForPasswords() {
        return users != null || tokens != null;
    }

    public boolean hasUsers() {
        return users != null;
    }

    /** For a server that asks for no passwords. Whoever got through TLS may do anything, under their certificate's name. */
    public Caller unasked(@Nullable SSLSession session) {
        if (asksForPasswords()) {
            throw new IllegalStateException("this server asks for passwords");
        }
        try {
            String subject = session == null ? "" : session.getPeerPrincipal().getName();
            return subject.isEmpty()
                    ? ANYONE
                    : Caller.of(
                            new LdapName(subject)
                                    .getRdns().stream()
                                            .filter(part -> part.getType().equals("CN"))
                                            .map(part -> part.getValue().toString())
                                            .findFirst()
                                            .orElse(subject),
                            Privilege.ADMIN);
        } catch (SSLPeerUnverifiedException | InvalidNameException noCertificate) {
            return ANYONE;
        }
    }

    /** Who an HTTP request is from. It is complete at once for credentials that have been seen lately. */
    public CompletableFuture<Optional<Caller>> identify(
            @Nullable String authorization, String path, @Nullable SSLSession session, @Nullable SocketAddress from) {
        if (!asksForPasswords()) { // Some clients send a header regardless.
            return completedFuture(Optional.of(unasked(session)));
        }
        if (authorization == null) {
            return openPaths.stream().anyMatch(open -> covers(open, path))
                    ? completedFuture(Optional.of(READER))
                    : NOBODY;
        }
        String[] words = authorization.split(" ", 2);
        if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
            return withToken(words[1].strip(), from);
        }
        String[] pair = words.length == 2 && words[0].equalsIgnoreCase("Basic")
                ? decode(words[1].strip()).split(":", 2)
                : new String[0];
        return pair.length == 2
                ? withPassword(pair[0], pair[1], from)
                : unlessKnown(NOBODY, () -> failures.of("a malformed header", from));
    }

    private static CompletableFuture<Optional<Caller>> unlessKnown(
            CompletableFuture<Optional<Caller>> check, Runnable note) {
        return check.thenApply(caller -> {
            if (caller.isEmpty()) {
                note.run();
            }
            return caller;
        });
    }

    private static boolean covers(String pattern, String path) {
        return pattern.endsWith("*") ? path.startsWith(pattern.replaceFirst("\\*$", "")) : path.equals(pattern);
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }

    /** For a protocol that has only a password, where a token can take its place. */
    public CompletableFuture<Optional<Caller>> withPasswordOrToken(
            String name, String secret, @Nullable SocketAddress from) {
        return tokens != null && secret.matches("ey[\\w-]++\\.[\\w-]++\\.[\\w-]++")
                ? withToken(secret, from)
                : withPassword(name, secret, from);
    }

    private CompletableFuture<Optional<Caller>> withPassword(
            String name, String password, @Nullable SocketAddress from) {
        Users known = users;
        return unlessKnown(
                known == null
                        ? NOBODY
                        : passwordChecks.check(
                                "user " + name.length() + " " + name + password,
                                false,
                                () -> known.signIn(name, password)),
                () -> failures.ofUser(name, from));
    }

    private CompletableFuture<Optional<Caller>> withToken(String token, @Nullable SocketAddress from) {
        Tokens known = tokens;
        return unlessKnown(
                known == null ? NOBODY : tokenChecks.check("token " + token, true, () -> known.signIn(token)),
                () -> failures.of("a token", from));
    }

    /** Whether SCRAM can prove every kind of secret that is in use. */
    public boolean scramSuffices() {
        return tokens == null && users != null && users.allHaveVerifiers();
    }

    /** For SCRAM. A stranger gets one that accepts no proof. */
    public PasswordVerifier verifier(String name) {
        return users == null ? PasswordVerifier.decoy(name, Optional.empty()) : users.verifier(name);
    }

    /** One whose proof their verifier has accepted. */
    public Caller proven(String name, PasswordVerifier verifier) {
        return users == null ? new Caller(name, Optional::empty) : users.caller(name, verifier);
    }

    /** Says that their verifier has refused a client's proof. */
    public void disproven(String name, @Nullable SocketAddress from) {
        failures.ofUser(name, from);
    }

    /** Lets this node and the others that use the topic recognize each other. */
    public Access joinCluster(Journal topic, String nodeId) {
        nodes = new NodeKeys(topic, nodeId);
        return this;
    }

    /** The header with which this node asks another. */
    public Optional<String> nodeAuthorization() {
        return Optional.ofNullable(nodes).map(keys -> NODE_SCHEME + keys.own);
    }

    /** As {@link #identify}, where only a node of this cluster will do. */
    public CompletableFuture<Optional<Caller>> identifyNode(
            @Nullable String authorization, @Nullable SocketAddress from) {
        NodeKeys keys = nodes;
        if (!authenticates()) {
            return completedFuture(Optional.of(READER));
        }
        Runnable note = () -> failures.of("what is no node's key", from);
        if (keys == null || authorization == null || !authorization.startsWith(NODE_SCHEME)) {
            return unlessKnown(NOBODY, note);
        }
        String key = authorization.substring(NODE_SCHEME.length());
        long askedNanos = System.nanoTime();
        return unlessKnown(
                nodeChecks.check(
                        key, false, () -> Optional.of(READER).filter(node -> keys.isPublished(key, askedNanos))),
                note);
    }

    @Override
    public void close() {
        chores.shutdownNow();
        failures.endMinute();
        List.of(passwordChecks, tokenChecks, nodeChecks).forEach(SignIns::close);
    }
}
