package io.millrace.planner.function.builtin;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.extension.EvaluationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A path such as {@code $.order["line items"][0]}. */
public final class JsonPath {
    private static final Pattern STEP = Pattern.compile("\\.([^.\\[]++)|\\.?\\[\"([^\"]*+)\"]|\\.?\\[([^\\]\"]++)]");
    private static final Pattern INDEX = Pattern.compile("\\d{1,9}");

    /** {@code index} is where the step leads in an array, or -1. */
    private record Step(String name, int index) {}

    private final List<Step> steps;

    private JsonPath(List<Step> steps) {
        this.steps = steps;
    }

    public static JsonPath of(String path) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        int at = path.startsWith("$") ? 1 : -1;
        while (at > 0 && step.region(at, path.length()).lookingAt()) {
            String name = Stream.of(step.group(1), step.group(2), step.group(3))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            steps.add(new Step(name, INDEX.matcher(name).matches() ? Integer.parseInt(name) : -1));
            at = step.end();
        }
        if (at != path.length()) {
            throw new EvaluationException(EvaluationException.quote(path) + " is not a path such as $.name[0]");
        }
        return new JsonPath(steps);
    }

    /** A missing node if the path leads nowhere. */
    JsonNode find(JsonNode root) {
        JsonNode node = root;
        for (Step step : steps) {
            node = node.isArray() ? node.path(step.index()) : node.path(step.name());
        }
        return node;
    }
}
