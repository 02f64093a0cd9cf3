package io.millrace.runtime.script;

import static io.millrace.sql.error.ErrorCode.ASSERTION_FAILED;
import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.SYNTAX_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes the steps of one test in order, and judges each failure against what the directives expect. */
final class TestRun {
    private static final int MAX_INCLUDES = 1000;
    private static final Pattern SKIPPED = Pattern.compile("(\\S+)\\s+(\\w+)\\s+([0-9]{1,18})");
    private static final Pattern ADVANCE =
            Pattern.compile("\\+\\s*([0-9]{1,18})\\s+(MILLISECOND|SECOND|MINUTE|HOUR|DAY)S?", Pattern.CASE_INSENSITIVE);
    private static final List<String> DIRECTIVES = List.of(
            "test",
            "expected.error",
            "expected.message",
            "refused",
            "value",
            "tombstone",
            "drained",
            "rows",
            "skipped",
            "clock");

    private final Sandbox sandbox;
    private final Deque<Step> remaining = new ArrayDeque<>();
    private int includes;

    /** Says that some later step fails, which ends the test. */
    private @Nullable Step expectedError;

    /** Says that the next statement fails, and the test goes on. */
    private @Nullable Step refusal;

    /** Gives the value bytes of the next statement's record. */
    private @Nullable Step payload;

    TestRun(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    Optional<String> run(List<Step> steps) {
        remaining.addAll(steps);
        for (Step step = remaining.poll(); step != null; step = remaining.poll()) {
            Step refused = step.isDirective() ? null : refusal;
            try {
                take(step);
                if (refused != null) {
                    return Optional.of(step.render(failed("expected %s, but it was accepted", refused.argument())));
                }
            } catch (SqlException error) {
                if (refused == null || !error.code().name().equals(refused.argument())) {
                    return refused == null && isExpected(step, error)
                            ? Optional.empty()
                            : Optional.of(step.render(error));
                }
                refusal = null;
            }
        }
        Step unused = refusal != null ? refusal : payload;
        if (unused != null) {
            return Optional.of(unused.render(misuse("no statement follows this directive")));
        }
        return Optional.ofNullable(expectedError)
                .map(step -> step.render(failed("expected an error, but every later statement succeeded")));
    }

    /** An argument that is no error code, such as one of ksqlDB's class names, asks for any true rejection. */
    private boolean isExpected(Step step, SqlException error) {
        if (expectedError == null || (step.isDirective() && error.code() != ASSERTION_FAILED)) {
            return false;
        }
        String wanted = expectedError.argument();
        return Arrays.stream(ErrorCode.values()).anyMatch(code -> code.name().equals(wanted))
                ? error.code().name().equals(wanted)
                : error.code() != NOT_SUPPORTED;
    }

    private void take(Step step) {
        if (step.isDirective()) {
            direct(step);
            return;
        }
        Step given = payload;
        payload = null;
        for (Statement statement : sandbox.parse(step.text())) {
            if (given != null) {
                boolean tombstone = given.directive().equals("tombstone");
                sandbox.executeWithValue(
                        statement, tombstone ? null : given.argument().getBytes(UTF_8));
            } else if (statement instanceof Statement.RunScript script) {
                include(step.file(), script.path());
            } else {
                sandbox.execute(statement);
            }
        }
    }

    private void direct(Step step) {
        switch (step.directive()) {
            case "expected.error" -> expectedError = step;
            case "expected.message" -> expectedError = expectedError == null ? step : expectedError;
            case "refused" -> refusal = step;
            case "value", "tombstone" -> payload = step;
            case "drained" -> sandbox.assertDrained(step.argument());
            case "rows" -> assertRows(step.argument());
            case "skipped" -> assertSkipped(step.argument());
            case "clock" -> moveClock(step.argument());
            case "test" -> throw misuse("a script that is included cannot start a test");
            default -> throw misuse("there is no such directive").suggest(step.directive(), DIRECTIVES);
        }
    }

    private void moveClock(String argument) {
        Matcher advance = ADVANCE.matcher(argument);
        if (advance.matches()) {
            TimeUnit unit = TimeUnit.valueOf(advance.group(2).toUpperCase(Locale.ROOT) + "S");
            sandbox.moveClock(unit.toMillis(Long.parseLong(advance.group(1))), true);
            return;
        }
        SqlException malformed = misuse("expected a time since 1970, or a step forward")
                .hint("Write 2024-03-09T08:00:00Z, a number of milliseconds, or +5 MINUTES.");
        long millis;
        try {
            millis = argument.matches("[0-9]{1,18}")
                    ? Long.parseLong(argument)
                    : Instant.parse(argument).toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw malformed.causedBy(e);
        }
        if (millis < 0) {
            throw malformed;
        }
        sandbox.moveClock(millis, false);
    }

    private void assertRows(String argument) {
        List<String> lists = new ArrayList<>();
        int depth = 0;
        int start = 0;
        boolean quoted = false;
        for (int at = 0; at < argument.length(); at++) {
            char next = argument.charAt(at);
            quoted ^= next == '\'';
            if (!quoted && next == '(' && depth++ == 0) {
                start = at;
            } else if (!quoted && next == ')' && --depth == 0) {
                lists.add(argument.substring(start, at + 1));
            }
        }
        if (lists.isEmpty() || depth != 0) {
            throw misuse("expected a stream or table, a list of its columns, and a list of values for each row")
                    .hint("Write sales (shop, total) ('a', 7), ('b', 2).");
        }
        sandbox.assertRows(
                argument.substring(0, argument.indexOf('(')).strip(), lists.get(0), lists.subList(1, lists.size()));
    }

    private void assertSkipped(String argument) {
        Matcher words = SKIPPED.matcher(argument);
        SkipReason reason = Arrays.stream(SkipReason.values())
                .filter(candidate -> words.matches() && candidate.name().equalsIgnoreCase(words.group(2)))
                .findFirst()
                .orElseThrow(() -> misuse("expected a stream or table, a reason and a count")
                        .hint("The reasons are %s.", Arrays.toString(SkipReason.values())));
        sandbox.assertSkipped(words.group(1), reason, Long.parseLong(words.group(3)));
    }

    /** An absolute path that names no file is taken from the script's directory too, as ksqlDB's tests need. */
    private void include(Path from, String path) {
        if (++includes > MAX_INCLUDES) {
            throw SqlException.of(LIMIT_EXCEEDED)
                    .because("the test runs more than %d scripts", MAX_INCLUDES)
                    .hint("Does a script run itself?");
        }
        try {
            Path given = from.resolveSibling(path);
            List<Step> steps =
                    Step.readAll(Files.exists(given) ? given : from.resolveSibling(path.replaceFirst("^/+", "")));
            for (int index = steps.size() - 1; index >= 0; index--) {
                remaining.push(steps.get(index));
            }
        } catch (IOException | InvalidPathException e) {
            throw SqlException.of(INVALID_VALUE)
                    .because("%s is not a readable file of UTF-8 text", path)
                    .causedBy(e);
        }
    }

    private static SqlException misuse(String cause) {
        return SqlException.of(SYNTAX_ERROR).because("%s", cause);
    }

    private static SqlException failed(String format, Object... arguments) {
        return SqlException.of(ASSERTION_FAILED).because(format, arguments);
    }
}
