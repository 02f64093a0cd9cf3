package io.millrace.system.server;

import static io.millrace.system.server.RawSocket.PG_LOGIN;
import static io.millrace.system.server.RawSocket.pgMessage;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.fuzz.Fuzzing;
import io.millrace.system.fuzz.WireTarget;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What no driver would send. */
class PostgresWireTest {
    private static final String SYNC = pgMessage("S", "");

    private static String query(String sql) {
        return pgMessage("Q", sql + "\0");
    }

    /** The types of the replies up to the end of the connection, less those of logging in, and errors as their SQLSTATE. */
    private static String replies(String sent) throws IOException {
        URI url = URI.create(Node.shared().pgUrl());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.setSoTimeout((int) Eventually.LIMIT.toMillis());
            socket.getOutputStream().write((sent + pgMessage("X", "")).getBytes(ISO_8859_1));
            DataInputStream in = new DataInputStream(socket.getInputStream());
            StringBuilder seen = new StringBuilder();
            for (int type = in.read(); type >= 0; type = in.read()) {
                String body = new String(in.readNBytes(in.readInt() - 4), ISO_8859_1);
                seen.append(type == 'E' ? body.replaceFirst("(?s).*?\0C(.{5}).*", "[$1]") : (char) type);
            }
            return seen.toString().replaceFirst("RS+KZ", "");
        }
    }

    @Test
    void endsAConnectionThatItCannotFollow() throws IOException {
        assertThat(replies("GET / HTTP/1.1\r\n\r\n")).isEqualTo("[08P01]");
        assertThat(replies(pgMessage("", "\0\2\0\0"))).isEqualTo("[0A000]");
        assertThat(replies(PG_LOGIN + "Q\177\0\0\0")).isEqualTo("[08P01]");
        assertThat(replies(PG_LOGIN + pgMessage("?", ""))).isEqualTo("[08P01]");
    }

    @Test
    void noInputKnownFromFuzzingFindsAFault() throws IOException {
        WireTarget target = new WireTarget(Node.shared().pgUrl());
        assertThat(Fuzzing.inputs(Path.of("src/test/resources/fuzz"), "wire"))
                .isNotEmpty()
                .allSatisfy(input -> Fuzzing.replay(target, input));
    }

    @Test
    void offersItsOwnVersionToANewerClient() throws IOException {
        assertThat(replies(pgMessage("", "\0\3\0\2user\0me\0_pq_.more\0on\0\0") + query("")))
                .isEqualTo("vIZ");
    }

    @Test
    void skipsToTheNextSyncAfterAnError() throws IOException {
        String parse = pgMessage("P", "\0SELECT $1::int\0\0\0");
        String execute = pgMessage("E", "\0\0\0\0\0");
        String truncated = pgMessage("B", "\0\0\0\0\0\1\177\0\0\0");
        String whole = pgMessage("B", "\0\0\0\0\0\1\0\0\0\0017\0\0");

        assertThat(replies(PG_LOGIN + parse + truncated + execute + SYNC + whole + execute + SYNC + execute + SYNC))
                .isEqualTo("1[08P01]Z2DCZ[34000]Z");
    }

    @Test
    void stopsASimpleQueryAtItsFirstError() throws IOException {
        assertThat(replies(
                        PG_LOGIN + query("SELECT 1; SELECT x; SELECT 2") + query("SELECT '\377'") + query("SELECT $1")))
                .isEqualTo("TDC[42703]Z[22021]Z[08P01]Z");
    }

    @Test
    void refusesWhatIsTooDeepOrWouldGrowTooLarge() throws IOException {
        assertThat(replies(PG_LOGIN
                        + query("SELECT " + "(".repeat(10_000))
                        + query("SELECT " + "quote_ident(".repeat(50) + "1" + ")".repeat(50))))
                .isEqualTo("[54000]Z[54000]Z");
    }

    @Test
    void boundsWhatAConnectionKeeps() throws IOException {
        assertThat(replies(PG_LOGIN + numbered(10_001, name -> pgMessage("P", name + "\0\0\0\0")) + SYNC))
                .isEqualTo("1".repeat(10_000) + "[54000]Z");
        assertThat(replies(PG_LOGIN
                        + pgMessage("P", "\0\0\0\0")
                        + numbered(101, name -> pgMessage("B", name + "\0\0\0\0\0\0\0\0"))
                        + SYNC))
                .isEqualTo("1" + "2".repeat(100) + "[54000]Z");
        assertThat(replies(PG_LOGIN + query(numbered(200, name -> "SET " + name + " = 1;"))))
                .endsWith("C[54000]Z");
    }

    /** Each parameter up to the one named takes room, so six of these fit. */
    @Test
    void boundsTheBytesOfPreparedStatements() throws IOException {
        UnaryOperator<String> large = name -> pgMessage("P", name + "\0SELECT $65535\0\0\0");

        assertThat(replies(PG_LOGIN + numbered(7, large) + SYNC + pgMessage("C", "Sn0\0") + large.apply("n6") + SYNC))
                .isEqualTo("111111[54000]Z31Z");
        assertThat(replies(PG_LOGIN + pgMessage("P", "\0SELECT $65536\0\0\0") + SYNC))
                .isEqualTo("[42601]Z");
    }

    private static String numbered(int count, UnaryOperator<String> byName) {
        return IntStream.range(0, count).mapToObj(n -> byName.apply("n" + n)).collect(Collectors.joining());
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMS", "TABLES", "ALL TOPICS", "CATALOG", "VIEWS", "TYPES", "PROPERTIES", "VARIABLES"})
    void doesNotTakeWhatMillraceShowsForASetting(String subject) throws IOException {
        assertThat(replies(PG_LOGIN + query("SHOW " + subject))).matches("TD*CZ");
    }

    @Test
    void answersThousandsOfStatementsSentAtOnce() throws IOException {
        assertThat(replies(PG_LOGIN
                        + query("BEGIN;".repeat(5_000))
                        + query("SHOW timezone").repeat(1_000)))
                .isEqualTo("C".repeat(5_000) + "Z" + "TDCZ".repeat(1_000));
    }
}
