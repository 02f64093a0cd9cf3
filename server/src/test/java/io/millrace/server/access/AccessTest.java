package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.millrace.runtime.registry.Journal;
import io.millrace.server.boot.StartupException;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    @TempDir
    Path directory;

    private static String basic(String pair) {
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static String roleOf(Access access, String header) {
        return access.identify(header, "/ksql", null, null)
                .join()
                .map(caller -> caller.role().get().map(Privilege::role).orElse("none"))
                .orElse("unknown");
    }

    private String file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    @Test
    void aFileOfUsersKeepsHashesAndItsOtherLines() throws IOException {
        UsersFile file = new UsersFile(directory.resolve("users"));
        file.put("ann", "pä:ss", Privilege.WRITE);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.path())))
                .isEqualTo("rw-------");
        Files.writeString(file.path(), "# Staff\nbob: old,\\\n  admin\n" + Files.readString(file.path()));
        file.remove("bob");

        assertThat(file.path()).content().matches("# Staff\nann: SCRAM-SHA-256\\$100000:\\S+,write\n");
        assertThatThrownBy(() -> file.put("eve\nroot", "x", Privilege.READ)).isInstanceOf(StartupException.class);
        try (Access access = new Access(Map.of(Access.USERS_FILE, file.path().toString()))) {
            assertThat(roleOf(access, basic("ann:pä:ss"))).isEqualTo("write");
            assertThat(access.identify(basic("ann:pä:ss"), "/", null, null)).isDone();
            for (String wrong : new String[] {basic("ann:pä"), basic("annpä::ss"), basic("ann"), "Basic !", "", null}) {
                assertThat(roleOf(access, wrong)).as(wrong).isEqualTo("unknown");
            }
        }
    }

    @Test
    void editingAFileOfUsersSplitsItOnlyWhereItIsRead() throws IOException {
        String kept = "# Åsa: old,admin\ncarl: a,\\\r\n  read\ndora: b,read\\\\\n";
        UsersFile file = new UsersFile(Path.of(file("users", kept + "bob: b,read\n")));

        file.remove("bob");

        assertThat(file.path()).content(UTF_8).isEqualTo(kept);
    }

    @Test
    void aByteOrderMarkIsNoPartOfTheFirstName() throws IOException {
        UsersFile marked = new UsersFile(Path.of(file("users", "\uFEFFann: a,read\n")));
        UsersFile wide = new UsersFile(Files.writeString(directory.resolve("wide"), "ann: a,read", UTF_16));

        assertThat(marked.read()).containsOnlyKeys("ann");
        assertThatThrownBy(wide::read).hasMessageContaining("UTF-16");
    }

    @Test
    void aQueueOfWrongSecretsIsBoundedAndHoldsUpNoOtherKind() throws IOException {
        UsersFile users = new UsersFile(directory.resolve("users"));
        users.put("ann", "a", Privilege.READ);
        CompletableFuture<Void> brokerIsBack = new CompletableFuture<>();
        AtomicInteger readings = new AtomicInteger();
        Journal topic = new Journal() {
            private final Map<String, JsonNode> entries = new HashMap<>();

            @Override
            public Map<String, JsonNode> read() {
                brokerIsBack.join();
                readings.incrementAndGet();
                return Map.copyOf(entries);
            }

            @Override
            public void write(String key, @Nullable JsonNode value) {
                entries.compute(key, (same, old) -> value);
            }
        };
        Map<String, String> settings = Map.of(
                Access.USERS_FILE,
                users.path().toString(),
                Tokens.KEYS,
                file("keys", "{\"keys\": []}"),
                Tokens.ISSUER,
                "us",
                Tokens.AUDIENCE,
                "millrace");

        try (Access access = new Access(settings).joinCluster(topic, "this");
                Access other = new Access(Map.of())) {
            List<CompletableFuture<Optional<Caller>>> strangers = IntStream.range(0, 100)
                    .mapToObj(n -> access.identifyNode("Millrace-Node " + "%064d".formatted(n), null))
                    .toList();
            assertThat(access.identify(basic("ann:a"), "/", null, null)).succeedsWithin(Duration.ofSeconds(30));
            brokerIsBack.complete(null);
            assertThat(strangers).allMatch(stranger -> stranger.join().isEmpty());
            assertThat(readings).hasValueBetween(1, 2);

            assertThat(IntStream.range(0, 1_000).mapToObj(n -> access.identify(basic("ann:" + n), "/", null, null)))
                    .anyMatch(CompletableFuture::isCompletedExceptionally);
            String newcomer =
                    other.joinCluster(topic, "other").nodeAuthorization().orElseThrow();
            assertThat(access.identifyNode(newcomer, null).join()).isPresent();
            assertThat(topic.read().toString()).doesNotContain(newcomer.split(" ", 2)[1]);
            assertThat(roleOf(access, "Bearer a.b.c")).isEqualTo("unknown");
        }
    }

    @Test
    void aChangeToTheFileReachesThoseWhoHaveSignedIn() throws IOException {
        Users users = new Users(new UsersFile(Path.of(file("users", "ann: a,admin"))), new Roles(Map.of())::of);
        Caller ann = users.signIn("ann", "a").orElseThrow();

        for (String lines : List.of("ann: a,read", "ann: MD5:malformed,admin")) {
            file("users", lines);
            users.reload();
            assertThat(ann.role().get()).contains(Privilege.READ);
        }
        file("users", "ann: b,admin");
        users.reload();
        assertThat(ann.role().get()).isEmpty();
    }

    @Test
    void aSecretIsCheckedOnceAndOnAnotherThreadUntilItsCallerLosesTheRole() {
        AtomicInteger checks = new AtomicInteger();
        Thread asker = Thread.currentThread();
        Map<String, Privilege> roles = new HashMap<>(Map.of("ann", Privilege.READ));
        Supplier<Optional<Caller>> verify = () -> {
            assertThat(Thread.currentThread()).isNotSameAs(asker);
            checks.incrementAndGet();
            return Optional.of(new Caller("ann", () -> Optional.ofNullable(roles.get("ann"))));
        };
        CompletableFuture<Optional<Caller>> stuck = new CompletableFuture<>();
        try (SignIns signIns = new SignIns(InstantSource.system())) {
            signIns.check("secret", false, verify).join();
            CompletableFuture<Optional<Caller>> other = signIns.check("other", false, stuck::join);
            assertThat(signIns.check("secret", false, verify)).isCompleted();
            assertThat(checks).hasValue(1);

            stuck.complete(Optional.empty());
            assertThat(other.join()).isEmpty();
            roles.clear();
            signIns.check("secret", false, verify).join();
            assertThat(checks).hasValue(2);
        }
    }

    @Test
    void takesTheJaasFilesOfKsqlDb() throws IOException {
        String users = file("passwords", """
                plain: password,ops
                obscure: OBF:1v2j1uum1xtv1zej1zer1xtn1uvk1v1v,ops
                digest: MD5:5f4dcc3b5aa765d61d8327deb882cf99, ops, read
                crypt: CRYPT:abJnggxhB/yWI,ops
                outsider: password,sales
                """);
        String jaas = file("jaas", """
                Props { org.eclipse.jetty.jaas.spi.PropertyFileLoginModule required file="%s" debug="false"; };
                Ldap { org.eclipse.jetty.jaas.spi.LdapLoginModule required file="%<s"; };
                """.formatted(users));
        Map<String, String> settings = new HashMap<>(
                Map.of(Access.METHOD, "BASIC", Jaas.CONFIG, jaas, Jaas.REALM, "Props", Roles.ADMITTED, "dev, ops"));

        try (Access access = new Access(settings)) {
            Map.of("plain", "admin", "obscure", "admin", "digest", "read", "crypt", "admin", "outsider", "none")
                    .forEach((user, role) -> {
                        assertThat(roleOf(access, basic(user + ":password")))
                                .as(user)
                                .isEqualTo(role);
                        assertThat(roleOf(access, basic(user + ":other"))).isEqualTo("unknown");
                    });
        }
        settings.put(Roles.PREFIX + "write", "dev");
        try (Access access = new Access(settings)) {
            assertThat(roleOf(access, basic("plain:password"))).isEqualTo("none");
        }
        settings.put(Jaas.REALM, "Ldap");
        assertThatThrownBy(() -> new Access(settings)).hasMessageContaining("PropertyFileLoginModule");
    }

    @SuppressWarnings("JavaUtilDate") // The library's type.
    private static JWTClaimsSet.Builder claims(long secondsLeft) {
        return new JWTClaimsSet.Builder()
                .subject("ann")
                .issuer("us")
                .audience(List.of("others", "millrace"))
                .expirationTime(Date.from(Instant.now().plusSeconds(secondsLeft)))
                .claim("realm", Map.of("roles", List.of("read", "etl")));
    }

    private static String signed(JWTClaimsSet.Builder claims, ECKey key) throws JOSEException {
        SignedJWT token = new SignedJWT(new JWSHeader(JWSAlgorithm.ES256), claims.build());
        token.sign(new ECDSASigner(key));
        return "Bearer " + token.serialize();
    }

    @Test
    void takesOnlyTheIssuersCurrentTokensForThisAudience() throws IOException, JOSEException {
        ECKey key = new ECKeyGenerator(Curve.P_256).generate();
        OctetSequenceKey leaked = new OctetSequenceKeyGenerator(256).generate();
        byte[] published =
                new JWKSet(List.of(key.toPublicJWK(), leaked)).toString(false).getBytes(UTF_8);
        HttpServer issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        issuer.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, published.length);
            exchange.getResponseBody().write(published);
            exchange.close();
        });
        issuer.start();
        SignedJWT byPublicKey =
                new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims(600).build());
        byPublicKey.sign(new MACSigner(published));
        SignedJWT byPublishedSecret =
                new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims(600).build());
        byPublishedSecret.sign(new MACSigner(leaked));

        try (Access access = new Access(Map.of(
                Tokens.KEYS,
                "http://127.0.0.1:" + issuer.getAddress().getPort() + "/keys",
                Tokens.ISSUER,
                "us",
                Tokens.AUDIENCE,
                "millrace",
                Tokens.ROLES_CLAIM,
                "realm.roles",
                Roles.PREFIX + "write",
                "etl"))) {
            assertThat(roleOf(access, signed(claims(600), key))).isEqualTo("write");
            assertThat(roleOf(access, signed(claims(600).claim("realm.roles", "openid admin"), key)))
                    .isEqualTo("admin");
            assertThat(roleOf(access, signed(claims(600).claim("realm", null), key)))
                    .isEqualTo("none");
            assertThat(List.of(
                            signed(claims(-600), key),
                            signed(claims(600).expirationTime(null), key),
                            signed(claims(600).issuer("them"), key),
                            signed(claims(600).audience("others"), key),
                            signed(claims(600).subject(""), key),
                            signed(claims(600), new ECKeyGenerator(Curve.P_256).generate()),
                            "Bearer " + byPublicKey.serialize(),
                            "Bearer " + byPublishedSecret.serialize(),
                            "Bearer " + new PlainJWT(claims(600).build()).serialize(),
                            "Bearer a.b.c"))
                    .allSatisfy(token -> assertThat(roleOf(access, token)).isEqualTo("unknown"));
        } finally {
            issuer.stop(0);
        }
    }

    @Test
    void aTokenThatPassedIsRefusedOnceItsKeyIsWithdrawnAndLosesItsRoleOnceItExpires()
            throws IOException, JOSEException {
        ECKey key = new ECKeyGenerator(Curve.P_256).generate();
        String token = signed(claims(600).claim("roles", "read"), key);
        Map<String, String> settings = Map.of(
                Tokens.KEYS,
                file("keys", new JWKSet(key).toString()),
                Tokens.ISSUER,
                "us",
                Tokens.AUDIENCE,
                "millrace");
        Instant start = Instant.now();
        AtomicReference<Instant> now = new AtomicReference<>(start);

        try (Access access = new Access(settings, now::get, line -> {})) {
            Caller connected = access.identify(token, "/", null, null).join().orElseThrow();
            file("keys", "{\"keys\": []}");
            assertThat(roleOf(access, token)).isEqualTo("read");

            now.set(start.plusSeconds(60));
            assertThat(roleOf(access, token)).isEqualTo("unknown");
            assertThat(connected.role().get()).contains(Privilege.READ);
            now.set(start.plusSeconds(600 + 60));
            assertThat(connected.role().get()).isEmpty();
        }
    }

    @Test
    void aFailedSignInIsLoggedWithItsNameAsTextAndWithoutItsSecret() throws IOException {
        List<String> log = new CopyOnWriteArrayList<>();
        SocketAddress from =
                SocketAddress.inetSocketAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 1));
        Map<String, String> settings = Map.of(Access.USERS_FILE, file("users", "ann: right,read"));

        try (Access access = new Access(settings, InstantSource.system(), log::add)) {
            for (String header : new String[] {
                null,
                basic("ann:right"),
                basic("ann:hunter2"),
                basic("a\"\nb:hunter2"),
                basic("n".repeat(5_000) + ":hunter2"),
                basic("hunter2"),
                "Bearer hunter2"
            }) {
                access.identify(header, "/", null, from).join();
            }
            access.withPasswordOrToken("bob", "hunter2", from).join();
            access.identifyNode("Millrace-Node hunter2", from).join();
        }

        assertThat(log)
                .map(line -> line.replace("a sign-in from 127.0.0.1 failed with ", ""))
                .containsExactly(
                        "the name \"ann\"",
                        "the name \"a\\\"\\nb\"",
                        "the name \"" + "n".repeat(128) + "...\"",
                        "a malformed header",
                        "a token",
                        "the name \"bob\"",
                        "what is no node's key");
    }

    @Test
    void aFloodOfFailedSignInsIsOnlyCounted() {
        List<String> log = new CopyOnWriteArrayList<>();
        FailedSignIns failures = new FailedSignIns(log::add);

        IntStream.range(0, 1_000).forEach(n -> failures.ofUser("ann", null));
        failures.endMinute();
        failures.ofUser("bob", null);
        failures.endMinute();

        assertThat(log.size()).isEqualTo(62);
        assertThat(log.get(60)).isEqualTo("940 more sign-ins failed in the last minute");
        assertThat(log.get(61)).endsWith("\"bob\"");
    }

    @Test
    void aSkippedPathMayOnlyBeRead() throws IOException {
        try (Access access =
                new Access(Map.of(Access.USERS_FILE, file("users", ""), Access.SKIP_PATHS, "/metrics, /status*"))) {
            assertThat(access.identify(null, "/status/a", null, null)
                            .join()
                            .orElseThrow()
                            .role()
                            .get())
                    .contains(Privilege.READ);
            assertThat(access.identify(null, "/metrics2", null, null).join()).isEmpty();
        }
    }

    /** Nothing listens here: the address is only judged. */
    @Test
    void listensWidelyOnlyWithAuthenticationOrLeave() throws IOException {
        InetAddress everywhere = InetAddress.getByAddress(new byte[4]);
        try (Access open = new Access(Map.of());
                Access allowed = new Access(Map.of(Access.ALLOW_ANONYMOUS, "true"));
                Access guarded = new Access(Map.of(Access.USERS_FILE, file("users", "")))) {
            assertThatThrownBy(() -> open.requireSafeAt(everywhere)).hasMessageContaining("--allow-anonymous");
            open.requireSafeAt(InetAddress.getLoopbackAddress());
            allowed.requireSafeAt(everywhere);
            guarded.requireSafeAt(everywhere);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "authentication.method, BASIC",
        "authentication.method, BEARER",
        "ksql.authentication.plugin.class, a.B",
        "ksql.security.extension.class, a.B",
        "millrace.auth.jwt.issuer, us",
        "millrace.tls, true",
        "millrace.tls, yes",
        "ssl.client.authentication, REQUIRED"
    })
    void willNotServeWithoutAGuardThatWasAskedFor(String name, String value) {
        assertThatThrownBy(() -> new Access(Map.of(name, value)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(name);
    }
}
