package io.millrace.cli;

import io.millrace.cli.console.Failure;
import io.millrace.cli.console.Printable;
import io.millrace.runtime.script.ScriptTest;
import io.millrace.runtime.script.ScriptTest.Mode;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "test",
        description = "Runs SQL test scripts with no broker.",
        footer = {"  millrace test orders.sql", "  millrace test --restore tests/*.sql"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TestCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "A script of tests, each begun by --@test: NAME.")
    private List<Path> files;

    @Option(names = "--restore", description = "Rebuild every query from its committed state after each record.")
    private boolean restore;

    @Override
    public Integer call() {
        PrintWriter out = spec.commandLine().getOut();
        List<ScriptTest> tests =
                files.stream().flatMap(file -> read(file).stream()).toList();
        int failed = 0;
        for (ScriptTest test : tests) {
            Optional<String> failure = test.run(restore ? Mode.RESTORING : Mode.STRAIGHT);
            if (failure.isPresent()) {
                failed++;
                out.println("FAILED " + Printable.line(test.name()));
                out.println(Printable.lines(failure.get()).indent(2));
            }
        }
        out.println((tests.size() - failed) + " passed, " + failed + " failed");
        return failed == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static List<ScriptTest> read(Path file) {
        List<ScriptTest> tests;
        try {
            tests = ScriptTest.readAll(file);
        } catch (CharacterCodingException e) {
            throw new Failure("Cannot read " + file + ": it is not UTF-8 text", e);
        } catch (IOException e) {
            throw new Failure("Cannot read " + file + ": " + FileProblem.describe(e), e);
        }
        if (tests.isEmpty()) {
            throw new Failure(file + " holds no test. Begin each with a line such as --@test: counts orders");
        }
        return tests;
    }
}
