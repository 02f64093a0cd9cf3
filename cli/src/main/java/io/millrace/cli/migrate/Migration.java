package io.millrace.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.client.Failure;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One numbered file. */
public record Migration(long version, String name, Path path, String text) {
    private static final Pattern FILE_NAME = Pattern.compile("(?i)V?(\\d{1,18})(?:[ _-]+(.*))?\\.sql");

    /** In order. A SQL file without a number is refused, since passing over it would go unnoticed. */
    public static List<Migration> allIn(Path directory) {
        Map<Long, Migration> all = new TreeMap<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                if (name.toLowerCase(Locale.ROOT).endsWith(".sql") && !name.startsWith(".")) {
                    Migration migration = read(file, name);
                    Migration twin = all.put(migration.version(), migration);
                    if (twin != null) {
                        throw new Failure(twin.path() + " and " + file + " have the same number.");
                    }
                }
            }
        } catch (IOException e) {
            throw new Failure("Cannot list " + directory + ": " + FileProblem.describe(e), e);
        }
        if (all.isEmpty()) {
            throw new Failure(directory + " has no file with a name such as V000001__add_orders.sql.");
        }
        return List.copyOf(all.values());
    }

    private static Migration read(Path file, String name) {
        Matcher parts = FILE_NAME.matcher(name);
        if (!parts.matches()) {
            throw new Failure(file
                    + " does not start with a whole number of up to 18 digits. Name it as in V000001__add_orders.sql.");
        }
        try {
            String title = parts.group(2) == null ? "" : parts.group(2).replace('_', ' ');
            return new Migration(Long.parseLong(parts.group(1)), title, file, Files.readString(file));
        } catch (IOException e) {
            throw new Failure("Cannot read " + file + ": " + FileProblem.describe(e), e);
        }
    }

    String checksum() {
        return checksumOf(text);
    }

    /**
     * A checkout or an editor may have changed the line endings or the byte order mark, and an imported history may hold
     * the digest's bytes as text.
     */
    boolean hasChecksum(String recorded) {
        String unix = text.replaceFirst("^\uFEFF", "").replace("\r\n", "\n");
        return Stream.of(text, unix, unix.replace("\n", "\r\n"))
                .flatMap(form -> Stream.of(form, "\uFEFF" + form))
                .anyMatch(form ->
                        recorded.equalsIgnoreCase(checksumOf(form)) || recorded.equals(new String(md5(form), UTF_8)));
    }

    static String checksumOf(String text) {
        return HexFormat.of().formatHex(md5(text));
    }

    /** As ksql-migrations has it. It is to notice edits, not to resist them. */
    private static byte[] md5(String text) {
        try {
            return MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
