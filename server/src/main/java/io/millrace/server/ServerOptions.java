package io.millrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.settings.Setting;
import io.millrace.runtime.cluster.Moves;
import io.millrace.runtime.extension.Watch;
import io.millrace.server.access.Access;
import io.millrace.server.access.ListenerTls;
import io.millrace.server.boot.StartupException;
import io.millrace.sql.Limit;
import io.millrace.sql.Secrets;
import io.millrace.sql.error.Suggestions;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a node is to run: settings by name, as in a ksqlDB properties file. Immutable, and checked when it is made.
 *
 * <pre>{@code
 * ServerOptions.of(Map.of(ServerOptions.PORT, "0", ServerOptions.DATA_DIR, "data"))
 * }</pre>
 */
public final class ServerOptions {
    public static final String DATA_DIR = "millrace.data.dir";
    public static final String NODE_ID = "millrace.node.id";
    public static final String BIND = "millrace.bind";
    /** 0 means any free port, as it does for the other two. */
    public static final String PORT = "millrace.port";

    public static final String PG_PORT = "millrace.pg.port";
    public static final String KAFKA_PORT = "millrace.kafka.port";
    public static final String WORKERS = "millrace.workers";
    public static final String MEMORY = "millrace.memory";
    public static final String EXTENSION_DIR = "ksql.extension.dir";
    public static final String QUERIES_FILE = "ksql.queries.file";
    public static final String BOOTSTRAP_SERVERS = "bootstrap.servers";
    public static final String SERVICE_ID = "ksql.service.id";

    private static final int USUAL_PG_PORT = 5488;
    static final String SLOTS = "millrace.slots";
    static final String KAFKA_WAIT_SECONDS = "millrace.kafka.wait.seconds";
    static final String ADVERTISED_LISTENER = "ksql.advertised.listener";
    static final String STANDBYS = "num.standby.replicas";
    static final String HAND_OVER_SECONDS = "millrace.handover.seconds";
    static final String CLEANUP_DELAY_MILLIS = "state.cleanup.delay.ms";
    private static final String LISTENERS = "listeners";
    private static final String STREAMS_PREFIX = "ksql.streams.";
    /** For Kafka's clients alone, where a plain {@code ssl.*} is for the listeners too. */
    private static final String KAFKA_TLS_PREFIX = STREAMS_PREFIX + "ssl.";

    private static final List<String> CLIENT_PREFIXES =
            List.of("security.", "sasl.", "ssl.", "config.providers", "client.dns.lookup", "client.rack");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)(?:([kmgt])i?)?b?");
    private static final long LEAST_MEMORY_BYTES = 512L << 20;

    /** With less of the budget each, the workers' least buffers would fill the heap. */
    private static final long WORKER_BYTES = 256L << 20;

    private static final int MOST_SLOTS = 1024;
    private static final int CLUSTER_SLOTS = 64;
    /** Each slot is a partition that the embedded broker must create or recover before the node is healthy. */
    private static final int EMBEDDED_SLOTS = 8;

    private final Map<String, String> settings;

    private ServerOptions(Map<String, String> settings) {
        this.settings = Map.copyOf(settings);
    }

    /**
     * The defaults, replaced by each layer of settings in turn.
     *
     * @throws StartupException if a value is malformed
     */
    public static ServerOptions of(List<Map<String, String>> layers) {
        Map<String, String> merged = ServerSetting.defaults();
        String tls = "false";
        for (Map<String, String> layer : layers) {
            merged.putAll(inOneSpelling(layer));
            tls = layer.getOrDefault(ListenerTls.ENABLED, tls).strip();
        }
        // Once TLS is asked for by name, a later http listener only moves the address.
        if (!tls.equalsIgnoreCase("false")) {
            merged.put(ListenerTls.ENABLED, tls);
        }
        ServerOptions options = new ServerOptions(merged);
        options.check();
        return options;
    }

    public static ServerOptions of(Map<String, String> settings) {
        return of(List.of(settings));
    }

    /** Otherwise the winner between two layers would depend on how each spells a setting. */
    private static Map<String, String> inOneSpelling(Map<String, String> layer) {
        Map<String, String> plain = new HashMap<>();
        layer.forEach((name, value) -> {
            if (name.startsWith(STREAMS_PREFIX) && !name.startsWith(KAFKA_TLS_PREFIX)) {
                plain.putIfAbsent(name.substring(STREAMS_PREFIX.length()), value.strip());
            } else if (name.equals(LISTENERS)) {
                listener(value).forEach(plain::putIfAbsent);
            } else {
                plain.put(name, value.strip());
            }
        });
        if (layer.getOrDefault(LISTENERS, "").strip().matches("(?is)https:.*")
                && !Access.isOn(plain, ListenerTls.ENABLED)) {
            throw new StartupException(
                    "The setting " + LISTENERS + " is an https address, but " + ListenerTls.ENABLED + " is false.");
        }
        return plain;
    }

    private static Map<String, String> listener(String listeners) {
        String first = listeners.split(",", 2)[0].strip();
        try {
            URI uri = new URI(first);
            if (String.valueOf(uri.getScheme()).matches("(?i)https?") && uri.getHost() != null && uri.getPort() >= 0) {
                return Map.of(
                        BIND,
                        uri.getHost().replaceAll("[\\[\\]]", ""),
                        PORT,
                        Integer.toString(uri.getPort()),
                        ListenerTls.ENABLED,
                        Boolean.toString(uri.getScheme().equalsIgnoreCase("https")));
            }
        } catch (URISyntaxException e) {
            throw invalid(LISTENERS, first, "an address such as http://127.0.0.1:8088");
        }
        throw invalid(LISTENERS, first, "an address such as http://127.0.0.1:8088");
    }

    /** Those of Millrace's own, and the settings of statements. */
    static List<String> knownNames() {
        return Stream.of(
                        Arrays.stream(ServerSetting.values()).map(ServerSetting::key),
                        Arrays.stream(Setting.values()).map(Setting::key),
                        Arrays.stream(Limit.values()).map(Limit::key))
                .flatMap(names -> names)
                .toList();
    }

    private void check() {
        // ksqlDB's settings are too many to know, but a misspelling of one of ours should not pass unseen.
        List<String> known = knownNames();
        for (String name : settings.keySet()) {
            if (name.startsWith("millrace.") && !known.contains(name)) {
                throw new StartupException("There is no setting " + name + "."
                        + Suggestions.closest(name, known)
                                .map(closest -> " Did you mean " + closest + "?")
                                .orElse(""));
            }
        }
        dataDir();
        port();
        kafkaPort();
        pgPort();
        slots();
        memoryBytes();
        kafkaWaitSeconds();

        moves();
        number(Watch.TIMEOUT_SECONDS, 1, 86_400);
        advertisedListener();
        if (!serviceId().matches("[A-Za-z0-9._-]{1,64}")) {
            throw invalid(SERVICE_ID, serviceId(), "up to 64 letters, digits, dots, underscores and hyphens");
        }
        if (bind().isEmpty()) {
            throw invalid(BIND, "", "a host name or address");
        }
    }

    public Path dataDir() {
        return path(DATA_DIR);
    }

    @Nullable
    Path extensionDir() {
        return text(EXTENSION_DIR).isEmpty() ? null : path(EXTENSION_DIR);
    }

    Optional<Path> queriesFile() {
        return text(QUERIES_FILE).isEmpty() ? Optional.empty() : Optional.of(path(QUERIES_FILE));
    }

    private Path path(String name) {
        try {
            return Path.of(text(name));
        } catch (InvalidPathException e) {
            throw invalid(name, text(name), "a path");
        }
    }

    public String bind() {
        return text(BIND);
    }

    public int port() {
        return number(PORT, 0, 65_535);
    }

    /** Unless it is given, it is any free one if the HTTP port is. */
    int pgPort() {
        return choosesPgPort() ? number(PG_PORT, 0, 65_535) : port() == 0 ? 0 : USUAL_PG_PORT;
    }

    boolean choosesPgPort() {
        return settings.containsKey(PG_PORT);
    }

    String scheme() {
        return Access.isOn(settings, ListenerTls.ENABLED) ? "https" : "http";
    }

    public int kafkaPort() {
        return number(KAFKA_PORT, 0, 65_535);
    }

    /** Null for the embedded broker. */
    public @Nullable String bootstrapServers() {
        return text(BOOTSTRAP_SERVERS).isEmpty() ? null : text(BOOTSTRAP_SERVERS);
    }

    public String serviceId() {
        return text(SERVICE_ID);
    }

    public int workers() {
        long affordable = Math.min(MOST_SLOTS, memoryBytes() / WORKER_BYTES);
        return settings.containsKey(WORKERS)
                ? number(WORKERS, 1, MOST_SLOTS)
                : (int) Math.min(affordable, Runtime.getRuntime().availableProcessors());
    }

    public long memoryBytes() {
        Matcher size = SIZE.matcher(text(MEMORY).toLowerCase(Locale.ROOT));
        if (size.matches()) {
            int shift = size.group(2) == null ? 0 : 10 * (1 + "kmgt".indexOf(size.group(2)));
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
            if (bytes.toBigInteger().bitLength() < Long.SIZE && bytes.longValue() >= LEAST_MEMORY_BYTES) {
                return bytes.longValue();
            }
        }
        throw invalid(MEMORY, text(MEMORY), "a size of at least 512m, such as 2g");
    }

    /** For a cluster that does not exist yet. */
    int slots() {
        int usual = Math.max(workers(), bootstrapServers() == null ? EMBEDDED_SLOTS : CLUSTER_SLOTS);
        return settings.containsKey(SLOTS) ? number(SLOTS, 1, MOST_SLOTS) : usual;
    }

    Moves moves() {
        return new Moves(
                number(STANDBYS, 0, MOST_SLOTS),
                Duration.ofSeconds(number(HAND_OVER_SECONDS, 0, 86_400)),
                Duration.ofMillis(number(CLEANUP_DELAY_MILLIS, 0, Integer.MAX_VALUE)));
    }

    /** Where other nodes are to reach this one, with no trailing slash. */
    Optional<UUID> nodeId() {
        return Optional.of(text(NODE_ID))
                .filter(name -> !name.isEmpty())
                .map(name -> UUID.nameUUIDFromBytes(name.getBytes(UTF_8)));
    }

    Optional<String> advertisedListener() {
        String url = text(ADVERTISED_LISTENER).replaceFirst("/$", "");
        if (!url.isEmpty() && !url.matches(scheme() + "://([\\w.-]+|\\[[\\p{XDigit}:.]+]):[1-9]\\d{0,4}")) {
            throw invalid(ADVERTISED_LISTENER, url, "an address such as " + scheme() + "://node-1:8088");
        }
        return Optional.of(url).filter(given -> !given.isEmpty());
    }

    int kafkaWaitSeconds() {
        return number(KAFKA_WAIT_SECONDS, 1, 86_400);
    }

    /** What every client of an external cluster needs in order to reach it. */
    Map<String, Object> kafkaSecurity() {
        Map<String, Object> security = new HashMap<>(settings);
        security.keySet().removeIf(name -> CLIENT_PREFIXES.stream().noneMatch(name::startsWith));
        settings.forEach((name, value) -> {
            if (name.startsWith(KAFKA_TLS_PREFIX)) {
                security.put(name.substring(STREAMS_PREFIX.length()), value);
            }
        });
        security.entrySet()
                .removeIf(setting -> setting.getKey().matches("ssl\\.\\w+\\.(location|password)")
                        && setting.getValue().equals(""));
        return security;
    }

    /** All of them, secrets included, in the order of their names. */
    Map<String, String> settings() {
        return new TreeMap<>(settings);
    }

    private String text(String name) {
        return settings.getOrDefault(name, "");
    }

    private int number(String name, int least, int most) {
        String text = text(name);
        if (text.matches("\\d{1,10}") && Long.parseLong(text) >= least && Long.parseLong(text) <= most) {
            return Integer.parseInt(text);
        }
        throw invalid(name, text, "a whole number from " + least + " to " + most);
    }

    private static StartupException invalid(String name, String value, String expected) {
        return new StartupException(
                "The setting " + name + " is '" + Secrets.maskUrl(value) + "', but must be " + expected + ".");
    }
}
