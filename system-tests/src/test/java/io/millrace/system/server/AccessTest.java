package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import io.millrace.server.access.Access;
import io.millrace.server.access.PasswordVerifier;
import io.millrace.server.access.Privilege;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with TLS, passwords, and a user who may only read. */
@Tag("slow")
class AccessTest {
    private static final class TwoUsers implements Access {
        private final Map<String, PasswordVerifier> users =
                Map.of("owner", PasswordVerifier.of("pässword"), "reader", PasswordVerifier.of("other"));

        @Override
        public boolean asksForPasswords() {
            return true;
        }

        @Override
        public Optional<PasswordVerifier> verifier(String user) {
            return Optional.ofNullable(users.get(user));
        }

        @Override
        public boolean allows(String user, Privilege privilege) {
            return user.equals("owner") || (user.equals("reader") && privilege == Privilege.READ);
        }
    }

    @Test
    void holdsOnBothPorts(@TempDir Path directory) throws SQLException {
        String certificate = directory.resolve("certificate.pem").toString();
        String key = directory.resolve("key.pem").toString();
        Tool.run(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=127.0.0.1",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1",
                        "-keyout",
                        key,
                        "-out",
                        certificate)
                .succeeded();
        ServerOptions options = ServerOptions.of(Map.of(
                ServerOptions.DATA_DIR,
                directory.resolve("data").toString(),
                ServerOptions.PORT,
                "0",
                ServerOptions.KAFKA_PORT,
                "0",
                ServerOptions.MEMORY,
                "1g",
                "millrace.pg.tls.certificate",
                certificate,
                "millrace.pg.tls.key",
                key));
        try (MillraceServer server = MillraceServer.start(options, new TwoUsers())) {
            String secure = server.pgUrl() + "?sslmode=verify-full&sslrootcert=" + certificate;
            assertRefused(server.pgUrl() + "?sslmode=disable", "owner", "pässword", "28000");
            assertRefused(secure, "owner", "other", "28P01");
            assertRefused(secure, "nobody", "other", "28P01");

            try (Connection owner = DriverManager.getConnection("jdbc:" + secure, "owner", "pässword");
                    Connection reader = DriverManager.getConnection("jdbc:" + secure, "reader", "other");
                    Statement reading = reader.createStatement()) {
                owner.createStatement()
                        .execute(
                                "CREATE STREAM s (v int) WITH (kafka_topic='s', partitions=1, value_format='JSON'); INSERT INTO s VALUES (1)");
                JdbcTest.assertFails(reading, "INSERT INTO s VALUES (2)", "42501");
                JdbcTest.assertFails(reading, "DROP STREAM s", "42501");
                assertThat(JdbcTest.rows(reading.executeQuery("SELECT v FROM s")))
                        .containsExactly("1");
            }
            assertThat(Tool.run("psql", "-XAt", "-c", "SELECT current_user", secure + "&user=reader&password=other")
                            .succeeded())
                    .isEqualTo("reader\n");

            Api anonymous = new Api(server.url());
            assertThat(anonymous.tryKsql("SHOW STREAMS;").errorCode()).isEqualTo(40300);
            for (String path : List.of(
                    "/query", "/query-stream", "/changes", "/inserts-stream", "/close-query", "/ksql/terminate")) {
                assertThat(anonymous.post(path, "{}").errorCode()).as(path).isEqualTo(40300);
            }
        }
    }

    private static void assertRefused(String url, String user, String password, String sqlState) {
        assertThatThrownBy(() -> DriverManager.getConnection("jdbc:" + url, user, password))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState())
                                .as(error.getMessage())
                                .isEqualTo(sqlState));
    }
}
