package io.millrace.runtime.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's copy of the accepted commands. It shows at a start whether the topic has lost any, and the topic can be
 * rebuilt from it. One thread uses it at a time.
 *
 * <pre>
 * millrace commands 1
 * OFFSET CRC32 RECORD      one line for each; the first damaged line ends the copy
 * </pre>
 */
public final class CommandBackup {
    /** The hint for every loss of commands. */
    public static final String REMEDY = "Stop all nodes, and run one with --restore-commands added.";

    private static final Logger LOG = LoggerFactory.getLogger(CommandBackup.class);
    private static final String FILE_PREFIX = "commands-";
    private static final String HEADER = "millrace commands ";
    private static final int VERSION = 1;
    private static final Pattern LINE = Pattern.compile("(\\d{1,18}) \\p{XDigit}{1,8} (.*)", Pattern.DOTALL);

    /** The text has a character for each byte of the record. */
    record Entry(long offset, String text) {
        static Entry of(long offset, byte[] record) {
            return new Entry(offset, new String(record, ISO_8859_1).replace('\n', ' '));
        }

        byte[] record() {
            return text.getBytes(ISO_8859_1);
        }

        private String line() {
            CRC32 sum = new CRC32();
            sum.update((offset + text).getBytes(ISO_8859_1));
            return offset + " " + Long.toHexString(sum.getValue()) + " " + text;
        }
    }

    private final Path directory;
    private final Path file;

    /** What the file held at the start, and the topic has not yet shown. */
    private final Deque<Entry> unconfirmed = new ArrayDeque<>();

    private final StringBuilder unwritten = new StringBuilder();
    private long soundBytes;
    private boolean diverged;
    private boolean failing;

    /** @param cluster tells apart clusters that have had one service id, so that starting afresh keeps the old copy */
    public CommandBackup(Path directory, String cluster) {
        this.directory = directory;
        file = directory.resolve(FILE_PREFIX + cluster + ".log");
        String[] lines = read().split("\n", -1);
        if (lines.length < 2 || !lines[0].matches(HEADER + "\\d+")) {
            unwritten.append(HEADER + VERSION + "\n");
            return;
        }
        if (!lines[0].equals(HEADER + VERSION)) {
            throw SqlException.of(ErrorCode.NOT_SUPPORTED).because("%s was written by a newer Millrace", file);
        }
        soundBytes = lines[0].length() + 1L;
        for (int i = 1; i < lines.length - 1; i++) {
            Matcher fields = LINE.matcher(lines[i]);
            Entry entry = fields.matches() ? new Entry(Long.parseLong(fields.group(1)), fields.group(2)) : null;
            if (entry == null || !entry.line().equals(lines[i])) {
                LOG.warn("Line {} of {} is damaged, so the backup ends before it", i + 1, file);
                return;
            }
            unconfirmed.add(entry);
            soundBytes += lines[i].length() + 1;
        }
    }

    private String read() {
        try {
            return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
        } catch (IOException e) {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("cannot read the backup of the commands: %s", e);
        }
    }

    /** Whether the node has been in another cluster, and never in this one. */
    public boolean isFromElsewhere() {
        String[] names = directory.toFile().list();
        return names != null
                && Files.notExists(file)
                && Arrays.stream(names).anyMatch(name -> name.startsWith(FILE_PREFIX));
    }

    Path file() {
        return file;
    }

    List<Entry> unconfirmed() {
        return List.copyOf(unconfirmed);
    }

    /** Takes each accepted command, from the first. */
    synchronized void add(Entry entry) {
        if (unconfirmed.isEmpty()) {
            unwritten.append(entry.line()).append('\n');
        } else if (!diverged && entry.equals(unconfirmed.element())) {
            unconfirmed.remove();
        } else {
            diverged = true;
        }
    }

    /** Returns whether all is on the disk. A full disk stops no command: the next call tries again. */
    synchronized boolean flush() {
        if (unwritten.isEmpty()) {
            return true;
        }
        try {
            Files.createDirectories(directory);
            try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
                out.setLength(soundBytes);
                out.seek(soundBytes);
                out.write(unwritten.toString().getBytes(ISO_8859_1));
                out.getFD().sync();
            }
            soundBytes += unwritten.length();
            unwritten.setLength(0);
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("Cannot back up commands to {}, and will try again: {}", file, e.toString());
            }
            failing = true;
        }
        return !failing;
    }

    /** To be called when the topic has been read to its end. */
    synchronized void requireNothingLost(String topic) {
        if (!unconfirmed.isEmpty()) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because(
                            "the topic %s has lost the command at offset %d, which this node had applied",
                            topic, unconfirmed.element().offset())
                    .hint("%s Or, to go on without it, delete %s.", REMEDY, file);
        }
    }
}
