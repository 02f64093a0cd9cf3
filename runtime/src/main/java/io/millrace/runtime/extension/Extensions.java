package io.millrace.runtime.extension;

import io.millrace.planner.function.Functions;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Users' functions, which SQL can call anywhere in this process until they are closed. */
public final class Extensions implements AutoCloseable {
    private static final List<Extensions> OPEN = new ArrayList<>();

    private final Findings findings = new Findings();
    private final List<JarClasses> loaders = new ArrayList<>();
    private List<String> problems = List.of();

    private Extensions() {}

    /**
     * Loads each jar in the directory, and the classes. Whatever fails is left out and listed in {@link #problems()}.
     *
     * @param settings of which ksqlDB's functions see their own
     */
    public static Extensions install(@Nullable Path directory, List<Class<?>> classes, Map<String, String> settings) {
        Extensions extensions = new Extensions();
        Optional.ofNullable(settings.get(Watch.TIMEOUT_SECONDS))
                .map(Long::valueOf)
                .ifPresent(Watch::timeOutAfter);
        if (directory != null) {
            extensions.load(directory, settings);
        }
        classes.forEach(family -> extensions.findings.addFrom(family, "the class path"));
        synchronized (OPEN) {
            OPEN.add(extensions);
            extensions.problems = Stream.concat(extensions.findings.problems.stream(), publish().stream())
                    .toList();
        }
        return extensions;
    }

    private void load(Path directory, Map<String, String> settings) {
        List<Path> jars = List.of();
        try (Stream<Path> files = Files.list(directory)) {
            jars = files.filter(Extensions::isJar).sorted().toList();
        } catch (IOException e) {
            findings.problems.add("The directory of extensions, " + directory + ", cannot be read: " + e);
        }
        for (Path jar : jars) {
            try {
                JarClasses classes = new JarClasses(jar);
                loaders.add(classes);
                new JarScan(jar, classes, settings, findings).run();
            } catch (IOException | IllegalArgumentException e) {
                findings.problems.add(jar + " is not a jar that can be read: " + e.getMessage());
            }
        }
    }

    /** A name that starts with a dot is what an editor or another system has left beside the real file. */
    private static boolean isJar(Path file) {
        String name = file.getFileName().toString();
        return name.toLowerCase(Locale.ROOT).endsWith(".jar") && !name.startsWith(".");
    }

    /** Returns the clashes. Two that install the same method do not clash. */
    private static List<String> publish() {
        Findings all = new Findings();
        Set<Method> seen = new HashSet<>();
        for (Extensions open : OPEN) {
            open.findings.overloads.stream()
                    .filter(overload -> seen.add(overload.method()))
                    .forEach(all.overloads::add);
            all.refusals.putAll(open.findings.refusals);
        }
        Clashes.settle(all);
        Functions.install(all.overloads, all.refusals);
        return all.problems;
    }

    /** A line for each jar or function that was left out, or that hides another. */
    public List<String> problems() {
        return problems;
    }

    /** The problems that leave a function out. */
    public List<String> refusals() {
        return problems.stream()
                .filter(problem -> problem.contains(Findings.NOT_LOADED))
                .toList();
    }

    /** Those that SQL can call, in order. */
    public List<String> names() {
        return findings.overloads.stream()
                .filter(overload -> Functions.installed()
                        .overloads(overload.declared().name())
                        .contains(overload))
                .map(overload -> overload.declared().name())
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            OPEN.remove(this);
            publish();
        }
        for (JarClasses classes : loaders) {
            classes.close();
        }
    }
}
