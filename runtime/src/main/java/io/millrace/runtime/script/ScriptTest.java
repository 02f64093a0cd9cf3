package io.millrace.runtime.script;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One test of a SQL script: the steps from a {@code --@test:} line to the next, run from an empty state. */
public final class ScriptTest {
    /** How a test treats the state of its queries. */
    public enum Mode {
        STRAIGHT,
        /** After every record, each task is thrown away and rebuilt from what it committed. */
        RESTORING
    }

    private final String name;
    private final List<Step> steps;

    private ScriptTest(String name, List<Step> setUp) {
        this.name = name;
        this.steps = new ArrayList<>(setUp);
    }

    /** The tests of a file. Whatever stands before the first is run at the start of each. */
    public static List<ScriptTest> readAll(Path file) throws IOException {
        List<ScriptTest> tests = new ArrayList<>();
        List<Step> setUp = new ArrayList<>();
        List<Step> current = setUp;
        for (Step step : Step.readAll(file)) {
            if (step.directive().equals("test")) {
                ScriptTest test = new ScriptTest(step.argument(), setUp);
                tests.add(test);
                current = test.steps;
            } else {
                current.add(step);
            }
        }
        return tests;
    }

    public String name() {
        return name;
    }

    /** Empty if the test passes; otherwise why it failed, in several lines. */
    public Optional<String> run(Mode mode) {
        return new TestRun(new Sandbox(mode == Mode.RESTORING)).run(steps);
    }
}
