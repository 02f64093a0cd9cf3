package io.millrace.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Failure;
import io.millrace.runtime.cases.QueryCase;
import io.millrace.runtime.extension.Extensions;
import io.millrace.runtime.script.ScriptTest;
import io.millrace.runtime.script.ScriptTest.Mode;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "test",
        description = "Runs SQL test scripts with no broker.",
        footer = {
            "  millrace test orders.sql",
            "  millrace test --restore tests/*.sql",
            "  millrace test -s queries.sql -i input.json -o output.json"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TestCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(arity = "0..*", paramLabel = "FILE", description = "A script of tests, each begun by --@test: NAME.")
    private List<Path> files = List.of();

    @ArgGroup(exclusive = false, heading = "ksqlDB's older form, in place of FILE:%n")
    private @Nullable OlderForm older;

    static final class OlderForm {
        @Option(
                names = {"-s", "--sql-file"},
                required = true,
                paramLabel = "FILE",
                description = "The statements.")
        private Path statements;

        @Option(
                names = {"-i", "--input-file"},
                paramLabel = "FILE",
                description = "JSON with the records to write.")
        private @Nullable Path input;

        @Option(
                names = {"-o", "--output-file"},
                required = true,
                paramLabel = "FILE",
                description = "JSON with the records to expect.")
        private Path output;

        Optional<String> run() {
            return QueryCase.of(
                            read(statements, Files::readString),
                            input == null ? MissingNode.getInstance() : records(input, "inputs"),
                            records(output, "outputs"))
                    .run();
        }

        private static JsonNode records(Path file, String field) {
            JsonNode json = read(file, QueryCase::readJson);
            JsonNode list = json.path(field);
            if (!list.isArray()
                    || list.isEmpty()
                    || !list.valueStream()
                            .allMatch(record -> record.path("topic").isTextual())) {
                throw new Failure(
                        file + " must hold {\"" + field + "\": [...]} with at least one record, and a topic in each");
            }
            return json;
        }
    }

    private interface Loader<T> {
        T load(Path file) throws IOException;
    }

    @Option(names = "--restore", description = "Rebuild every query from its committed state after each record.")
    private boolean restore;

    @Option(
            names = {"--ext-dir", "-e", "--extension-dir"},
            paramLabel = "DIR",
            description = "Jars with your own functions.")
    private @Nullable Path extensionDirectory;

    @Override
    public Integer call() throws IOException {
        try (Extensions extensions = Extensions.install(extensionDirectory, List.of(), Map.of())) {
            extensions.problems().forEach(problem -> spec.commandLine().getErr().println(Printable.line(problem)));
            return runAll();
        }
    }

    private int runAll() {
        if (files.isEmpty() == (older == null) || (older != null && restore)) {
            throw new ParameterException(
                    spec.commandLine(), "Give either script files, or -s and -o without --restore");
        }
        int total = 1;
        int failed = 0;
        if (older != null) {
            failed = report(older.statements.toString(), older.run());
        } else {
            List<ScriptTest> tests =
                    files.stream().flatMap(file -> tests(file).stream()).toList();
            total = tests.size();
            for (ScriptTest test : tests) {
                failed += report(test.name(), test.run(restore ? Mode.RESTORING : Mode.STRAIGHT));
            }
        }
        spec.commandLine().getOut().println((total - failed) + " passed, " + failed + " failed");
        return failed == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Returns the number of failures. */
    private int report(String name, Optional<String> failure) {
        PrintWriter out = spec.commandLine().getOut();
        failure.ifPresent(why -> {
            out.println("FAILED " + Printable.line(name));
            out.println(Printable.lines(why).indent(2));
        });
        return failure.isPresent() ? 1 : 0;
    }

    private static <T> T read(Path file, Loader<T> loader) {
        try {
            return loader.load(file);
        } catch (JsonProcessingException e) {
            throw new Failure("Cannot read " + file + ": it is not JSON: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new Failure("Cannot read " + file + ": " + FileProblem.describe(e), e);
        }
    }

    private static List<ScriptTest> tests(Path file) {
        List<ScriptTest> tests = read(file, ScriptTest::readAll);
        if (tests.isEmpty()) {
            throw new Failure(file + " holds no test. Begin each with a line such as --@test: counts orders");
        }
        return tests;
    }
}
