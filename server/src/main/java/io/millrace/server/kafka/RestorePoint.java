package io.millrace.server.kafka;

import io.millrace.server.boot.StartupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where every log of the embedded broker ended at one instant, all of it forced to the disk.
 *
 * <p>Kafka leaves writing to the operating system, so a power cut takes a different tail from each log: an output may
 * survive without its checkpoint, or a transaction without its marker. Cutting all logs back to one instant gives what
 * {@code kill -9} would have left then, which is consistent.
 *
 * <pre>
 * millrace restore point 1
 * BOOT                          which start of the machine it was taken in
 * DIRECTORY ID SEGMENT BYTES    one line for each partition
 * </pre>
 */
record RestorePoint(String boot, Map<String, End> ends) {
    private static final Logger LOG = LoggerFactory.getLogger(RestorePoint.class);
    private static final String FILE = "restore-point";
    private static final String HEADER = "millrace restore point 1";

    /** Kafka's names for a segment and its indexes start with its first offset. */
    private static final Pattern SEGMENT_FILE = Pattern.compile("(\\d{20})\\.(log|index|timeindex|txnindex)");

    /** The controller forces its own log to the disk. */
    private static final Pattern PARTITION = Pattern.compile("(?!__cluster_metadata-).+-\\d+");

    private static final String BOOT = currentBoot();

    /** The first offset of a log's last segment, and that segment's length. The id tells a topic from a later namesake. */
    record End(String topicId, long segment, long bytes) {
        static final End EMPTY = new End("", 0, 0);
    }

    static RestorePoint now(Map<String, End> ends) {
        return new RestorePoint(BOOT, ends);
    }

    private static String currentBoot() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException notLinux) {
            return ProcessHandle.of(1)
                    .flatMap(first -> first.info().startInstant())
                    .map(Object::toString)
                    .orElse("unknown");
        }
    }

    /** Forces to the disk what the logs have gained since the earlier point, and then this point. */
    void save(Path directory, Map<String, End> earlier) throws IOException {
        StringBuilder text = new StringBuilder(HEADER + "\n" + boot + "\n");
        for (Map.Entry<String, End> log : ends.entrySet()) {
            End end = log.getValue();
            End before = Optional.ofNullable(earlier.get(log.getKey()))
                    .filter(old -> old.topicId.equals(end.topicId))
                    .orElse(End.EMPTY);
            Path partition = directory.resolve(log.getKey());
            if (end.segment != before.segment || (before.bytes == 0 && end.bytes > 0)) {
                for (Path file : segmentFiles(partition, before.segment)) {
                    force(file);
                }
                force(partition);
            } else if (end.bytes != before.bytes) {
                force(segment(partition, end));
            }
            text.append(log.getKey() + " " + end.topicId + " " + end.segment + " " + end.bytes + "\n");
        }
        force(directory);
        Path draft = Files.writeString(directory.resolve(FILE + ".tmp"), text);
        force(draft);
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        force(directory);
    }

    /** For when Kafka has shut down, and forced everything to the disk itself. */
    static void remove(Path directory) throws IOException {
        Files.deleteIfExists(directory.resolve(FILE));
        force(directory);
    }

    /** The point to go back to, if the machine went down under the broker. A killed process alone loses nothing. */
    static Optional<RestorePoint> due(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        List<String> lines = Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        if (lines.size() < 2
                || !lines.get(0).equals(HEADER)
                || !lines.stream()
                        .skip(2)
                        .allMatch(line -> line.matches("[\\w.-]+-\\d+ [\\w-]* \\d{1,18} \\d{1,18}"))) {
            throw damaged(directory, file);
        }
        Map<String, End> ends = new HashMap<>();
        lines.stream()
                .skip(2)
                .map(line -> line.split(" ", 4))
                .forEach(fields ->
                        ends.put(fields[0], new End(fields[1], Long.parseLong(fields[2]), Long.parseLong(fields[3]))));
        return lines.get(1).equals(BOOT) ? Optional.empty() : Optional.of(new RestorePoint(lines.get(1), ends));
    }

    /** The broker must not be running. It can be repeated, and changes nothing if a log does not reach the point. */
    void rollBack(Path directory) throws IOException {
        List<Path> partitions = list(directory, PARTITION);
        for (Path partition : partitions) {
            End end = endOf(partition);
            Path last = segment(partition, end);
            // Retention and compaction change only segments that have a successor.
            if (end.bytes > last.toFile().length()
                    && segmentFiles(partition, end.segment + 1).isEmpty()) {
                throw damaged(directory, last);
            }
        }
        long dropped = 0;
        for (Path partition : partitions) {
            End end = endOf(partition);
            Path last = segment(partition, end);
            // Kafka rebuilds missing indexes, and drops what it remembers of producers beyond a log's end.
            for (Path file : segmentFiles(partition, end.segment)) {
                if (!file.equals(last)) {
                    dropped += file.toString().endsWith(".log") ? Files.size(file) : 0;
                    Files.delete(file);
                } else if (Files.size(file) > end.bytes) {
                    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                        dropped += channel.size() - end.bytes;
                        channel.truncate(end.bytes);
                    }
                }
            }
        }
        LOG.warn(
                "The machine went down while the embedded Kafka ran. All topics are back at {}, the last moment known"
                        + " to be on the disk, which drops {} bytes. Send again whatever was written after it",
                Files.getLastModifiedTime(directory.resolve(FILE)).toInstant().truncatedTo(ChronoUnit.SECONDS),
                dropped);
    }

    private End endOf(Path partition) throws IOException {
        End end = ends.getOrDefault(partition.getFileName().toString(), End.EMPTY);
        Path identity = partition.resolve("partition.metadata");
        return Files.notExists(identity)
                        || Files.readString(identity, StandardCharsets.ISO_8859_1)
                                .contains(end.topicId)
                ? end
                : End.EMPTY;
    }

    private static StartupException damaged(Path directory, Path file) {
        return new StartupException(file + " has lost data that was on the disk. Put a backup in place of the data"
                + " directory. Or delete " + directory.resolve(FILE) + " to go on with what is left, and then drop and"
                + " create every query again, since results may be missing or doubled.");
    }

    private static Path segment(Path partition, End end) {
        return partition.resolve(String.format(Locale.ROOT, "%020d.log", end.segment));
    }

    private static List<Path> segmentFiles(Path partition, long fromSegment) throws IOException {
        return list(partition, SEGMENT_FILE).stream()
                .filter(file -> Long.parseLong(file.getFileName().toString().substring(0, 20)) >= fromSegment)
                .toList();
    }

    private static List<Path> list(Path directory, Pattern names) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(
                            file -> names.matcher(file.getFileName().toString()).matches())
                    .toList();
        } catch (NoSuchFileException deleted) {
            return List.of();
        }
    }

    private static void force(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            channel.force(false);
        } catch (NoSuchFileException deleted) {
            LOG.debug("{} has been deleted", file);
        }
    }
}
