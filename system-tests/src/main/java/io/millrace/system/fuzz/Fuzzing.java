package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What Jazzer calls. Each target has a file of inputs, one on each line and with {@code %XX} for any byte, which fuzzing
 * starts from and tests replay. Lines that start with {@code #} are comments.
 */
public final class Fuzzing {
    private static final Pattern ESCAPED = Pattern.compile("%(\\p{XDigit}{2})");
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]|[%#]| $");

    private static @Nullable Consumer<byte[]> target;

    private Fuzzing() {}

    /** It runs in system-tests/target/fuzz/NAME, and its argument is that name. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {

        List<byte[]> seeds = new ArrayList<>(inputs(Path.of("../../../src/test/resources/fuzz"), arguments[0]));
        if (arguments[0].equals("wire")) {
            MillraceServer server = MillraceServer.start(ServerOptions.of(Map.of(
                    ServerOptions.DATA_DIR, "data",
                    ServerOptions.PORT, "0",
                    ServerOptions.KAFKA_PORT, "0")));
            target = new WireTarget(server.pgUrl());
        } else {
            target = offline(arguments[0]);
        }
        if (target instanceof RecordTarget records) {
            seeds.addAll(records.samples());
        }
        for (int seed = 0; seed < seeds.size(); seed++) {
            target.accept(seeds.get(seed)); // Loading classes must not count against an input's time.
            Files.write(Path.of("corpus/seed-" + seed), seeds.get(seed));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        replay(Objects.requireNonNull(target), input);
    }

    /** A target that needs no server. */
    static Consumer<byte[]> offline(String name) {
        return switch (name) {
            case "sql" -> new SqlTarget();
            case "dialect" -> new DialectTarget();
            case "records" -> new RecordTarget();
            default -> throw new IllegalArgumentException("there is no target " + name);
        };
    }

    /** A failure gives the input as a line for the target's file. */
    public static void replay(Consumer<byte[]> chosen, byte[] input) {
        try {
            chosen.accept(input);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError | AssertionError fault) {
            String line = UNPRINTABLE
                    .matcher(new String(input, ISO_8859_1))
                    .replaceAll(odd -> "%%%02X".formatted((int) odd.group().charAt(0)));
            fault.addSuppressed(new AssertionError("The input: " + line));
            throw fault;
        }
    }

    public static List<byte[]> inputs(Path directory, String name) throws IOException {
        return Files.readAllLines(directory.resolve(name + ".txt"), ISO_8859_1).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> ESCAPED.matcher(line)
                        .replaceAll(hex ->
                                Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(hex.group(1)))))
                        .getBytes(ISO_8859_1))
                .toList();
    }
}
