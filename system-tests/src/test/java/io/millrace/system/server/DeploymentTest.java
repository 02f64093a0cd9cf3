package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Millrace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The queries file, {@code millrace migrate} and {@code millrace dump}. */
class DeploymentTest {
    private final Api api = Node.shared().api();

    @TempDir
    Path directory;

    private String history = "";

    @Test
    void migratesOnceAndGoesOnFromWhereItFailed() throws IOException {
        history = "mig_history";
        write(
                "V000001__create.sql",
                "CREATE STREAM mig_s (n INT) WITH (kafka_topic='${topic}', partitions=1, value_format='JSON');");
        String second =
                "INSERT INTO mig_s VALUES (1);\nASSERT TOPIC mig_absent TIMEOUT 1 MILLISECONDS;\nINSERT INTO mig_s VALUES (2);";
        write(
                "2_fill.sql",
                "SET 'auto.offset.reset'='earliest';\n\nINSERT INTO mig_s VALUES (0); INSERT INTO mig_s (m) VALUES (1);");
        assertThat(migrate(1, "--dry-run")).contains("2_fill.sql: COLUMN_NOT_FOUND at 3:50");
        write("2_fill.sql", second);
        assertThat(migrate(0, "--dry-run")).contains("kafka_topic='mig_t'", "2 files would be applied");
        assertThat(api.ksql("SHOW STREAMS; SHOW TOPICS;").toString()).doesNotContainIgnoringCase("mig_");

        assertThat(migrate(1)).contains("Stream created", "2_fill.sql", "ASSERTION_FAILED at 2:1");
        assertThat(migrate(0, "--status"))
                .containsPattern("1 +\\| create +\\| MIGRATED")
                .containsPattern("fill +\\| ERROR");
        write("2_fill.sql", second.replace("(1)", "(9)"));
        assertThat(migrate(1)).contains("Statement 1 of", "has changed since");
        write("2_fill.sql", second.replace("ASSERT", "ASSERT NOT EXISTS"));
        assertThat(migrate(0)).contains("Applied 1 file.");
        assertThat(migrate(0)).contains("nothing to apply");
        assertThat(api.rows("SELECT n FROM mig_s;")).containsExactly("[1]", "[2]");

        write(
                "2_fill.sql",
                "\uFEFF" + second.replace("ASSERT", "ASSERT NOT EXISTS").replace("\n", "\r\n"));
        write("20240309120000 by time.sql", "\uFEFF-- nothing");
        assertThat(migrate(0, "--until", "20240309120000")).contains("Applied 1 file.");
        write("20240309120000 by time.sql", "-- nothing");
        assertThat(migrate(0, "--status")).containsPattern("20240309120000 +\\| by time +\\| MIGRATED");

        write("0_late.sql", "");
        assertThat(migrate(1)).contains("0_late.sql was never applied");
        write("2_fill.sql", second);
        assertThat(migrate(1)).contains("has changed since it was applied");
    }

    @Test
    void asksWhatBecameOfTheStatementAtWhichARunDied() throws IOException, NoSuchAlgorithmException {
        history = "died_history";
        write("1.sql", "CREATE STREAM died_s (n INT) WITH (kafka_topic='died_s', partitions=1, value_format='JSON');");
        migrate(0);
        write("2.sql", "INSERT INTO died_s VALUES (1); INSERT INTO died_s VALUES (2);");
        int last = api.rows("SELECT * FROM died_history;").size() - 1;
        String row =
                "INSERT INTO died_history (version_key, name, state, checksum) VALUES ('%s', 'x', 'RUNNING', '%s');";
        api.ksql(row.formatted("LOCK", last)
                + row.formatted("2:1", md5("INSERT INTO DIED_S VALUES (1);"))
                + row.formatted("2", ""));
        assertThat(migrate(1)).contains("running on this cluster, or has died", "2.sql, line 1");
        migrate(0, "--resolve", "skip");
        assertThat(api.rows("SELECT n FROM died_s;")).containsExactly("[2]");
        // A claim that did not directly follow what its maker had read has lost a race, and holds nothing.
        api.ksql(row.formatted("LOCK", last));
        assertThat(migrate(0)).contains("nothing to apply");
    }

    @Test
    void continuesAHistoryOfKsqlMigrationsAndLeavesItAlone() throws IOException, NoSuchAlgorithmException {
        history = "kept_history";
        write("ksql-migrations.properties", "ksql.migrations.table.topic.name=kept_versions");
        Files.createDirectory(directory.resolve("migrations"));
        write("migrations/V000001__old.sql", "DROP STREAM never_again;");
        write("migrations/V000002__new.sql", "CREATE TYPE kept_type AS INT; DROP TYPE kept_type;");
        String row = "INSERT INTO kept VALUES ('%s', '1', 'old', 'MIGRATED', '" + md5("DROP STREAM never_again;")
                + "', '1', '2', '<none>', 'N/A');";
        api.ksql("""
                CREATE STREAM kept (version_key STRING KEY, version STRING, name STRING, state STRING, checksum STRING,
                  started_on STRING, completed_on STRING, previous STRING, error_reason STRING)
                  WITH (kafka_topic='kept_versions', partitions=1, value_format='JSON');""" + row.formatted("CURRENT") + row.formatted("1"));
        assertThat(migrate(0)).contains("Continuing", "V000002__new.sql", "Applied 1 file.");
        assertThat(migrate(0)).isEqualTo("There is nothing to apply.\n");
        assertThat(api.rows("SELECT * FROM kept;")).hasSize(2);
    }

    @Test
    void twoNodesStartFromOneFileAndADumpRecreatesWhatTheyMade() throws IOException {
        write("queries.sql", """
                SET 'auto.offset.reset' = 'earliest';
                CREATE STREAM qf_in (k STRING KEY, n INT) WITH (kafka_topic='qf_in', partitions=1, value_format='JSON');
                CREATE STREAM qf_out (k STRING KEY, n INT) WITH (kafka_topic='qf_out', partitions=1, value_format='JSON');
                INSERT INTO qf_out SELECT * FROM qf_in;
                CREATE TABLE qf_sums AS SELECT k, SUM(n) AS n FROM qf_out GROUP BY k;""");
        String[] flags = {
            "--bootstrap-servers",
            Node.shared().kafka().address(),
            "--service-id",
            "qf_",
            "-D",
            "millrace.slots=2",
            "--queries-file",
            directory.resolve("queries.sql").toString()
        };
        try (Node first = Node.launch(directory.resolve("a"), flags);
                Node second = Node.launch(directory.resolve("b"), flags)) {
            Api cluster = first.awaitHealth().api();
            second.awaitHealth();
            assertThat(cluster.ksql("SHOW QUERIES;").findValuesAsText("id"))
                    .containsExactlyInAnyOrder("INSERT_QF_OUT_1", "CTAS_QF_SUMS_2");
            String dump = run(0, "dump", cluster.url());
            cluster.ksql(
                    "TERMINATE ALL; DROP TABLE qf_sums DELETE TOPIC; DROP STREAM qf_out DELETE TOPIC; DROP STREAM qf_in DELETE TOPIC;");
            write("dump.sql", dump);
            second.run(directory.resolve("dump.sql"));
            assertThat(run(0, "dump", cluster.url())).isEqualTo(dump);
            cluster.ksql("INSERT INTO qf_in VALUES ('a', 5);");
            cluster.awaitRows("SELECT * FROM qf_sums;", "[\"a\",5]");
        }
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(directory.resolve(name), text);
    }

    private String migrate(int exitCode, String... flags) {
        List<String> arguments = new ArrayList<>(List.of(
                "migrate", directory.toString(), "--server", api.url(), "--history", history, "-d", "topic=mig_t"));
        arguments.addAll(List.of(flags));
        return run(exitCode, arguments.toArray(String[]::new));
    }

    private static String run(int exitCode, String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        assertThat(Millrace.run(writer, writer, arguments)).as(output::toString).isEqualTo(exitCode);
        return output.toString();
    }

    private static String md5(String text) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8)));
    }
}
