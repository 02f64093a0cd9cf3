package io.millrace.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.cli.display.Display;
import io.millrace.cli.shell.SqlSession;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Refusal;
import io.millrace.client.Session;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlPrinter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a server up to date with some files. Statements cannot be undone, so each is recorded before and after it runs:
 * a later run goes on from the one that failed, and asks if it cannot know how one ended.
 *
 * <p>Each public method returns false after it has shown an error.
 */
public final class Migrator {
    private final Client client;
    private final History history;
    private final List<Migration> files;
    private final Display display;
    private final Options options;

    /** What to do about a statement whose outcome is unknown. */
    public enum Resolution {
        RETRY,
        SKIP
    }

    public record Options(
            long until,
            Map<String, String> variables,
            @Nullable Resolution resolution) {}

    private interface Work {
        void run() throws InterruptedException;
    }

    public Migrator(Client client, History history, List<Migration> files, Display display, Options options) {
        this.client = client;
        this.history = history;
        this.files = files;
        this.display = display;
        this.options = options;
    }

    public boolean status() throws InterruptedException {
        return attempt(() -> {
            List<List<JsonNode>> rows = new ArrayList<>();
            for (Migration file : files) {
                Event event = recordOf(file).orElse(new Event("", "", "PENDING", "", "", ""));
                String when = event.completedOn().matches("\\d{1,15}")
                        ? Instant.ofEpochSecond(Long.parseLong(event.completedOn()) / 1000)
                                .toString()
                        : "";
                rows.add(Stream.of(
                                Long.toString(file.version()),
                                file.name(),
                                event.state(),
                                when,
                                event.is(Event.ERROR) ? event.error() : "")
                        .<JsonNode>map(TextNode::valueOf)
                        .toList());
            }
            display.table(List.of("Version", "Name", "State", "Since", "Error"), rows);
            verify();
        });
    }

    public boolean dryRun() throws InterruptedException {
        return attempt(() -> {
            Map<Migration, List<Step>> pending = pending();
            pending.forEach((file, steps) -> {
                display.remark("-- " + file.path());
                steps.forEach(step ->
                        display.remark(Secrets.maskStatement(step.parsed().text())));
            });
            List<Step> all = pending.values().stream().flatMap(List::stream).toList();
            int checked = rehearse(all);
            if (checked < all.size()) {
                display.hint("From " + all.get(checked).place()
                        + " on, only the syntax was checked: it may depend on a connector or an assertion.");
            }
            display.remark("-- " + count(pending.size()) + " would be applied.");
        });
    }

    public boolean apply() throws InterruptedException {
        return attempt(() -> {
            Map<Migration, List<Step>> pending = pending();
            if (!pending.isEmpty() || history.isImported() || history.holder().isPresent()) {
                history.lock();
                try {
                    for (Map.Entry<Migration, List<Step>> file : pending.entrySet()) {
                        apply(file.getKey(), file.getValue());
                    }
                } finally {
                    tryTo(history::unlock);
                }
            }
            display.remark(pending.isEmpty() ? "There is nothing to apply." : "Applied " + count(pending.size()) + ".");
        });
    }

    private boolean attempt(Work work) throws InterruptedException {
        if (history.isImported()) {
            display.hint("Continuing the history that ksql-migrations made. What it applied is taken to exist here.");
        }
        try {
            work.run();
            return true;
        } catch (Explained e) {
            display.error(String.valueOf(e.getMessage()));
            return false;
        }
    }

    /** For what must not hide the error that led to it. */
    private void tryTo(Work work) throws InterruptedException {
        try {
            work.run();
        } catch (Failure e) {
            display.hint(e.getMessage() + " The next run will ask for --resolve.");
        }
    }

    private Optional<Event> recordOf(Migration file) {
        return history.get(Long.toString(file.version()));
    }

    /** The files must tell the same story as the history. */
    private void verify() {
        long newest = -1;
        for (Event event : history.files()) {
            long version = Long.parseLong(event.key());
            Migration file = files.stream()
                    .filter(candidate -> candidate.version() == version)
                    .findFirst()
                    .orElseThrow(() -> new Explained("The history has version " + version + " (" + event.name()
                            + "), but there is no such file."));
            if (event.is(Event.MIGRATED) && !file.hasChecksum(event.checksum())) {
                throw new Explained(file.path()
                        + " has changed since it was applied. Restore it, and put the change in a new file.");
            }
            newest = Math.max(newest, version);
        }
        for (Migration file : files) {
            if (file.version() < newest && recordOf(file).isEmpty()) {
                throw new Explained(file.path() + " was never applied, but version " + newest
                        + " was. Give it a higher number, or remove it.");
            }
        }
    }

    private Map<Migration, List<Step>> pending() {
        verify();
        if (options.resolution() == null && history.holder().isPresent()) {
            String doubt = files.stream()
                    .filter(file -> recordOf(file)
                            .filter(event -> !event.is(Event.MIGRATED))
                            .isPresent())
                    .flatMap(file -> Step.allOf(file, options.variables()).stream())
                    .filter(step -> history.get(step.key())
                            .filter(event -> event.is(Event.RUNNING))
                            .isPresent())
                    .map(step -> " It is at " + step.place() + ".")
                    .findFirst()
                    .orElse("");
            throw new Explained(
                    "Another migration is running on this cluster, or has died." + doubt
                            + "\nIf it has died, run again with --resolve skip if its last statement took effect, or else --resolve retry.");
        }
        Map<Migration, List<Step>> pending = new LinkedHashMap<>();
        for (Migration file : files) {
            if (file.version() <= options.until()
                    && recordOf(file).filter(event -> event.is(Event.MIGRATED)).isEmpty()) {
                pending.put(file, remaining(file));
            }
        }
        return pending;
    }

    private List<Step> remaining(Migration file) {
        List<Step> steps = Step.allOf(file, options.variables());
        if (recordOf(file).isPresent() && history.get(Step.key(file, 1)).isEmpty()) {
            return skips("ksql-migrations did not finish " + file.path() + ", and it is not known how far it came")
                    ? List.of()
                    : steps;
        }
        int done = 0;
        while (true) {
            Event event = history.get(Step.key(file, done + 1)).orElse(null);
            boolean present = done < steps.size();
            if (event == null || event.is(Event.ERROR)) {
                break;
            }
            if (event.is(Event.RUNNING)
                    && !skips("It is not known whether the statement at "
                            + (present ? steps.get(done).place() : "the end of " + file.path()) + " took effect")) {
                break;
            }
            if (!present || !event.checksum().equals(steps.get(done).checksum())) {
                throw new Explained(
                        "Statement " + (done + 1) + " of " + file.path()
                                + " has been applied, and has changed since. Edit only the statement that failed and those after it.");
            }
            done++;
        }
        return steps.subList(done, steps.size());
    }

    private boolean skips(String doubt) {
        if (options.resolution() == null) {
            throw new Explained(
                    doubt + ".\nRun again with --resolve skip to count it as done, or --resolve retry to run it.");
        }
        return options.resolution() == Resolution.SKIP;
    }

    private void apply(Migration file, List<Step> steps) throws InterruptedException {
        display.remark("Applying " + file.path());
        // A statement that --resolve has just skipped must not be in doubt again.
        Optional<Event> skipped = steps.stream()
                .findFirst()
                .flatMap(first -> history.get(Step.key(file, first.number() - 1)))
                .filter(event -> event.is(Event.RUNNING));
        if (skipped.isPresent()) {
            history.record(Event.now(
                    skipped.get().key(),
                    file.name(),
                    Event.MIGRATED,
                    skipped.get().checksum(),
                    ""));
        }
        int checked = 0;
        for (int i = 0; i < steps.size(); i++) {
            if (i == checked) {
                checked += rehearse(steps.subList(i, steps.size()));
            }
            run(steps.get(i));
        }
        history.record(event(file, Event.MIGRATED, ""));
    }

    private void run(Step step) throws InterruptedException {
        history.record(step.event(Event.RUNNING, ""), event(step.file(), Event.RUNNING, ""));
        List<JsonNode> entities;
        try {
            entities = new SqlSession(client, new Session(step.settings(), Map.of()))
                    .execute(step.parsed().text());
        } catch (Failure e) {
            // After a timeout, a lost connection or a fault of the server's, the statement may yet take effect.
            boolean refused = e instanceof Refusal refusal
                    && refusal.body().path("error_code").asInt() / 10_000 == 4;
            String reason = e instanceof Refusal refusal ? refusal.reason() : String.valueOf(e.getMessage());
            tryTo(() -> history.record(
                    step.event(refused ? Event.ERROR : Event.RUNNING, reason),
                    event(step.file(), Event.ERROR, reason)));
            throw step.explain(e, "");
        }
        history.record(step.event(Event.MIGRATED, ""));
        entities.forEach(display::entity);
    }

    private static Event event(Migration file, String state, String error) {
        return Event.now(Long.toString(file.version()), file.name(), state, file.checksum(), error);
    }

    /** Has the server try as many of the steps as it can judge beforehand, and returns how many that was. */
    private int rehearse(List<Step> steps) throws InterruptedException {
        StringBuilder script = new StringBuilder();
        TreeMap<Integer, Step> byStart = new TreeMap<>();
        for (Step step : steps) {
            int start = script.length();
            step.settings()
                    .forEach((name, value) ->
                            script.append("SET " + SqlPrinter.string(name) + "=" + SqlPrinter.string(value) + ";\n"));
            script.append(step.parsed().text()).append('\n');
            step.settings().keySet().forEach(name -> script.append("UNSET " + SqlPrinter.string(name) + ";\n"));
            byStart.put(start, step);
            if (step.reachesOutside()) {
                break;
            }
        }
        try {
            if (!byStart.isEmpty()) {
                client.rehearse(script.toString(), Session.EMPTY);
            }
        } catch (Refusal e) {
            int at = e.body().at("/position/start").asInt(-1);
            Map.Entry<Integer, Step> guilty = byStart.floorEntry(at);
            if (guilty == null) {
                throw e;
            }
            Step step = guilty.getValue();
            int textStart = script.indexOf(step.parsed().text(), guilty.getKey());
            throw at < textStart
                    ? new Explained(step.place() + ": a setting before this statement is wrong: " + e.reason())
                    : step.explain(e, script.substring(0, textStart));
        }
        return byStart.size();
    }

    private static String count(int files) {
        return files + (files == 1 ? " file" : " files");
    }
}
