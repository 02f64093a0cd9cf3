package io.millrace.cli;

import io.millrace.server.EmbeddedMillrace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Rehearses a server's start and its first work. The launcher has the JVM archive the classes that this loads. */
@Command(
        name = "prepare",
        description = "Archives classes, so that servers start faster. The first server does this by itself if it may.",
        footer = "  millrace prepare")
final class PrepareCommand implements Callable<Integer> {
    private static final String SCRIPT = """
            CREATE STREAM s (k STRING KEY, v BIGINT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
            CREATE TABLE t AS SELECT v, COUNT(*) AS n, SUM(v) AS total FROM s WHERE v > 0 GROUP BY v;
            """;

    @Override
    public Integer call() throws InterruptedException {
        try (EmbeddedMillrace server = EmbeddedMillrace.start(Map.of("millrace.slots", "2", "millrace.workers", "1"))) {
            server.execute(SCRIPT);
            server.insert("s", List.of(Map.of("k", "a", "v", 1)));
            server.query("SELECT * FROM t WHERE v = 1");
        }
        return ExitCode.OK;
    }
}
