package io.millrace.system.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.runtime.cases.QueryCase;
import io.millrace.runtime.script.ScriptTest;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs files of ksqlDB's test cases, names each failure, and ends with {@code N passed, N failed}. */
public final class Conformance {
    private final PrintWriter out;
    private int passed;
    private final List<String> failed = new ArrayList<>();
    private int limitations;
    private @Nullable LiveServer server;

    private Conformance(PrintWriter out) {
        this.out = out;
    }

    public static void main(String[] arguments) throws IOException {
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        List<Path> paths = Arrays.stream(arguments).map(Path::of).toList();
        boolean ok = switch (arguments[0]) {
            case "--check" -> check(paths.get(1), paths.subList(2, paths.size()), out);
            case "--record" -> record(paths.get(1), paths.subList(2, paths.size()), out);
            default -> run(paths, out);
        };
        System.exit(ok ? 0 : 1);
    }

    /** True if the cases that fail are exactly those that the file names, so that none can fail again unnoticed. */
    static boolean check(Path knownFailures, List<Path> paths, PrintWriter out) throws IOException {
        Conformance run = runAll(paths, new PrintWriter(Writer.nullWriter()));
        List<String> stale = new ArrayList<>(Files.readAllLines(knownFailures));
        List<String> broken = new ArrayList<>();
        for (String name : run.failed) {
            if (!stale.remove(name)) {
                broken.add(name);
            }
        }
        broken.forEach(name -> out.println("NEWLY FAILED " + name));
        stale.forEach(
                name -> out.println("NO LONGER FAILS, so remove it from " + knownFailures.getFileName() + ": " + name));
        out.println(run.totals());
        return run.passed > 0 && broken.isEmpty() && stale.isEmpty();
    }

    private static boolean record(Path knownFailures, List<Path> paths, PrintWriter out) throws IOException {
        Conformance run = runAll(paths, out);
        Files.write(knownFailures, run.failed);
        return run.passed > 0;
    }

    /** Takes files, and directories to search for them. True if something passed and nothing failed. */
    static boolean run(List<Path> paths, PrintWriter out) {
        Conformance run = runAll(paths, out);
        return run.passed > 0 && run.failed.isEmpty();
    }

    private static Conformance runAll(List<Path> paths, PrintWriter out) {
        Conformance run = new Conformance(out);
        try {
            for (Path path : paths) {
                int before = run.cases();
                run.runPath(path);
                if (run.cases() == before) {
                    run.count(path, "the file", Optional.of("it has no tests"));
                }
            }
        } finally {
            if (run.server != null) {
                run.server.close();
            }
        }
        if (run.limitations > 0) {
            out.println(run.limitations + " limitations of ksqlDB, counted apart");
        }
        out.println(run.totals());
        return run;
    }

    private int cases() {
        return passed + failed.size() + limitations;
    }

    /** Started by the first case that needs it. */
    private LiveServer server() {
        if (server == null) {
            server = new LiveServer();
        }
        return server;
    }

    private String totals() {
        return passed + " passed, " + failed.size() + " failed";
    }

    private void runPath(Path path) {
        try {
            if (Files.isDirectory(path)) {
                try (Stream<Path> entries = Files.list(path)) {
                    entries.filter(entry ->
                                    Files.isDirectory(entry) || entry.toString().matches(".*\\.(json|sql)"))
                            .sorted()
                            .forEach(this::runPath);
                }
            } else if (path.toString().endsWith(".sql")) {
                for (ScriptTest test : ScriptTest.readAll(path)) {
                    count(path, test.name(), attempt(() -> test.run(ScriptTest.Mode.STRAIGHT)));
                }
            } else {
                runCases(path);
            }
        } catch (IOException e) {
            count(path, "the file", Optional.of("unreadable: " + e));
        }
    }

    private void runCases(Path file) throws IOException {
        boolean rest = file.toAbsolutePath().endsWith("rest/" + file.getFileName());
        for (JsonNode test : QueryCase.readJson(file).path("tests")) {
            List<String> formats = new ArrayList<>();
            test.path("format").forEach(format -> formats.add(format.asText()));
            for (String format : formats.isEmpty() ? List.of("") : formats) {
                String name = test.path("name").asText() + (format.isEmpty() ? "" : " [" + format + "]");
                Optional<String> failure = rest || test.has("responses") || test.has("expectedError")
                        ? attempt(() -> server().run(test, format))
                        : attempt(() -> new QueryCase(test, format).run());
                if (test.path("limitation").asBoolean() && reachedLastStatement(test, failure)) {
                    limitations++;
                    print("LIMITATION", file, name, failure.orElse("rejected"));
                } else {
                    count(file, name, failure);
                }
            }
        }
    }

    /** What ksqlDB merely cannot run may be accepted or rejected. Anything else that goes wrong is a failure. */
    private static boolean reachedLastStatement(JsonNode test, Optional<String> failure) {
        String rejected = "statement " + test.path("statements").size() + ":";
        return failure.map(why -> why.startsWith(rejected) || why.startsWith("the last statement was accepted"))
                .orElse(true);
    }

    /** A crash fails its case whatever the case expects, and the run goes on. */
    private static Optional<String> attempt(Supplier<Optional<String>> test) {
        try {
            return test.get();
        } catch (RuntimeException | StackOverflowError crash) {
            return Optional.of("crashed: " + crash + " at "
                    + Arrays.stream(crash.getStackTrace())
                            .filter(frame -> frame.getClassName().startsWith("io.millrace."))
                            .limit(2)
                            .toList());
        }
    }

    private void count(Path file, String name, Optional<String> failure) {
        if (failure.isPresent()) {
            failed.add(Printable.line(file.getFileName() + " :: " + name));
            print("FAILED", file, name, failure.get().lines().findFirst().orElse(""));
        } else {
            passed++;
        }
    }

    private void print(String verdict, Path file, String name, String detail) {
        out.println(Printable.line(verdict + " " + file.getFileName() + " :: " + name + " :: " + detail));
    }
}
