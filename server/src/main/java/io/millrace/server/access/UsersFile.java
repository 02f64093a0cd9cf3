package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.server.boot.FileProblem;
import io.millrace.server.boot.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Lines of {@code name: password,role,...}, as in the property files of ksqlDB's JAAS module. Every method throws {@link
 * StartupException} if the file cannot be used.
 */
public record UsersFile(Path path) {
    /** A backslash, unless it is itself escaped, joins two lines. Other line breaks of Unicode may be bytes of UTF-8. */
    private static final String LINE_END = "(?<!(?<!\\\\)\\\\\\r?)(?:\\r\\n|[\\r\\n])";

    /** That of UTF-8, read as Latin-1. */
    private static final String BYTE_ORDER_MARK = "\357\273\277";

    /** One user. {@code password} is as the file has it. */
    public record Entry(String password, List<String> roles) {
        @Override
        public String toString() {
            return String.join(",", roles);
        }
    }

    /** By name. */
    public Map<String, Entry> read() {
        return parse(text());
    }

    /** Adds a user, or replaces one. */
    public void put(String name, String password, Privilege role) {
        if (!name.matches("[\\w.@+-]{1,128}")) {
            throw new StartupException("A user's name is up to 128 of A to Z, a to z, 0 to 9 and . _ @ + -");
        }
        if (password.isEmpty()) {
            throw new StartupException("The password is empty.");
        }
        rewrite(name, name + ": " + PasswordVerifier.of(password).stored() + "," + role.role());
    }

    public void remove(String name) {
        if (!read().containsKey(name)) {
            throw new StartupException(path + " has no user " + name + ".");
        }
        rewrite(name, null);
    }

    private String text() {
        try {
            String text = Files.readString(path, ISO_8859_1);
            if (text.indexOf(0) >= 0) {
                throw new StartupException(path + " seems to be UTF-16. Save it as UTF-8.");
            }
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(BYTE_ORDER_MARK.length()) : text;
        } catch (IOException e) {
            throw new StartupException("Cannot read the users in " + path + ": " + FileProblem.describe(e) + ".", e);
        }
    }

    private Map<String, Entry> parse(String text) {
        Properties lines = new Properties();
        try {
            lines.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw new StartupException("Cannot read the users in " + path + ": " + e.getMessage(), e);
        }
        Map<String, Entry> users = new TreeMap<>();
        for (String name : lines.stringPropertyNames()) {
            String[] parts = (lines.getProperty(name) + ",").split(",", 2);
            users.put(name, new Entry(parts[0].strip(), Roles.items(parts[1])));
        }
        return users;
    }

    /** Keeps all other lines, and a running server sees the old file or the new one. A new file is its owner's alone. */
    private void rewrite(String name, @Nullable String line) {
        boolean exists = Files.exists(path);
        List<String> lines = new ArrayList<>();
        for (String old : (exists ? text() : "").split(LINE_END, -1)) {
            if (!parse(old).containsKey(name)) {
                lines.add(old);
            }
        }
        String text = (String.join("\n", lines).stripTrailing() + (line == null ? "" : "\n" + line)).stripLeading();
        try {
            Path target = exists ? path.toRealPath() : path.toAbsolutePath();
            Path draft = Files.createTempFile(target.resolveSibling("."), ".users", null);
            try {
                Files.writeString(draft, text + "\n", ISO_8859_1);
                PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
                if (exists && view != null) {
                    PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
                    view.setPermissions(old.permissions());
                    view.setGroup(old.group());
                    view.setOwner(old.owner());
                }
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new StartupException("Cannot write " + path + ": " + FileProblem.describe(e) + ".", e);
        }
    }
}
