package io.millrace.planner.settings;

import static io.millrace.sql.error.ErrorCode.INVALID_SETTING;

import io.millrace.planner.settings.Setting.Scope;
import io.millrace.sql.Limit;
import io.millrace.sql.Secrets;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one statement: a request's overrides, over the server's values, over the defaults. Immutable.
 *
 * <p>Names are ksqlDB's, with or without {@code ksql.streams.} and a client's prefix such as {@code consumer.}.
 */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Map.of(), Map.of());

    private static final String STREAMS_PREFIX = "ksql.streams.";
    private static final List<String> CLIENT_PREFIXES =
            List.of("consumer.", "main.consumer.", "restore.consumer.", "global.consumer.", "producer.", "admin.");
    private static final Map<String, Setting> BY_KEY =
            Arrays.stream(Setting.values()).collect(Collectors.toUnmodifiableMap(Setting::key, setting -> setting));

    private static final Set<Setting> BOUNDS =
            Set.of(Setting.PULL_TIMEOUT_MILLIS, Setting.PULL_MEMORY_BYTES, Setting.STALL_MILLIS);

    private final Map<Setting, String> server;
    private final Map<Setting, String> overrides;

    private Settings(Map<Setting, String> server, Map<Setting, String> overrides) {
        this.server = server;
        this.overrides = overrides;
    }

    /** One line of SHOW PROPERTIES. */
    public record Entry(String name, @Nullable String value, Scope scope, boolean overridden, boolean isDefault) {}

    /**
     * Takes what concerns statements from a server's configuration, and passes over the rest.
     *
     * @throws SqlException if a value is bad
     */
    public static Settings ofServer(Map<String, String> configuration) {
        Map<Setting, String> server = new EnumMap<>(Setting.class);
        for (String name : new TreeSet<>(configuration.keySet())) {
            Setting setting = BY_KEY.get(bare(name));
            if (setting != null) {
                server.put(setting, checked(setting, String.valueOf(configuration.get(name))));
            }
        }
        return new Settings(server, Map.of());
    }

    /**
     * With a request's properties, which may be strings, numbers or booleans. A null value unsets.
     *
     * @throws SqlException if a name is unknown or forbidden, or a value is bad
     */
    public Settings with(Map<String, ? extends @Nullable Object> properties) {
        Settings result = this;
        for (String name : new TreeSet<>(properties.keySet())) {
            Object value = properties.get(name);
            result = value == null ? result.without(name) : result.with(name, value.toString());
        }
        return result;
    }

    /** With one override. A known name that a request has no say in is accepted and has no effect. */
    public Settings with(String name, String value) {
        return overridable(name)
                .map(setting -> override(setting, withinCeiling(setting, checked(setting, value))))
                .orElse(this);
    }

    public Settings without(String name) {
        return overridable(name).map(setting -> override(setting, null)).orElse(this);
    }

    /**
     * Checks that a request may hold the name.
     *
     * @throws SqlException if it is unknown or forbidden
     */
    public void requireValidName(String name) {
        String bare = bare(name);
        if (Limit.named(bare).isPresent() && !IgnoredNames.contains(bare)) {
            throw SqlException.of(INVALID_SETTING).because("only the server's configuration can set '%s'", name);
        }
        if (!BY_KEY.containsKey(bare) && !IgnoredNames.contains(bare)) {
            TreeSet<String> known = new TreeSet<>(IgnoredNames.NAMES);
            known.addAll(BY_KEY.keySet());
            throw SqlException.of(INVALID_SETTING)
                    .because("'%s' is not recognizable as a ksql, streams, consumer or producer property", name)
                    .suggest(bare, known);
        }
        if (items(get(Setting.DENYLIST).orElse(""))
                .anyMatch(denied -> bare(denied).equals(bare))) {
            throw SqlException.of(INVALID_SETTING)
                    .because("this server does not let a request set '%s'", name)
                    .hint("It is listed in %s.", Setting.DENYLIST.key());
        }
    }

    /** Empty when it has no value and no default. */
    public Optional<String> get(Setting setting) {
        return Optional.ofNullable(overrides.get(setting))
                .or(() -> Optional.ofNullable(server.get(setting)))
                .or(() -> Optional.ofNullable(setting.defaultValue()));
    }

    /** Whether the setting has this value, ignoring case. */
    public boolean is(Setting setting, String value) {
        return get(setting).filter(value::equalsIgnoreCase).isPresent();
    }

    /** A length of time; 0 if it is unset. */
    public long millis(Setting setting) {
        return get(setting)
                .map(length -> length.toUpperCase(Locale.ROOT).split("S?$|\\s+", -1))
                .map(words -> TimeUnit.valueOf(words[1] + "S").toMillis(Long.parseLong(words[0])))
                .orElse(0L);
    }

    public boolean isOn(Setting setting) {
        return is(setting, "true");
    }

    /** Whether a table's changes to one key within an epoch may be written as one. */
    public boolean mergesUpdates() {
        return get(Setting.STATE_CACHE_BYTES)
                .or(() -> get(Setting.CACHE_BYTES))
                .filter(bytes -> Long.parseLong(bytes) == 0)
                .isEmpty();
    }

    /** Whether nothing may write to or delete the topic. */
    public boolean isReadOnlyTopic(String topic) {
        return items(get(Setting.READ_ONLY_TOPICS).orElse("")).anyMatch(topic::matches);
    }

    /** The overrides that have an effect, under their plain names. None is a secret. */
    public Map<String, String> overrides() {
        return overrides.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(entry -> entry.getKey().key(), Map.Entry::getValue));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && overrides.equals(that.overrides) && server.equals(that.server);
    }

    @Override
    public int hashCode() {
        return overrides.hashCode();
    }

    /** By name. */
    public List<Entry> entries() {
        return Arrays.stream(Setting.values())
                .map(setting -> new Entry(
                        setting.key(),
                        get(setting).orElse(null),
                        setting.scope(),
                        overrides.containsKey(setting),
                        !overrides.containsKey(setting) && !server.containsKey(setting)))
                .sorted(Comparator.comparing(Entry::name))
                .toList();
    }

    private Optional<Setting> overridable(String name) {
        requireValidName(name);
        return Optional.ofNullable(BY_KEY.get(bare(name))).filter(setting -> setting.scope() == Scope.QUERY);
    }

    /** With a value that the planner has settled, which no denylist forbids. Null removes the override. */
    public Settings override(Setting setting, @Nullable String value) {
        Map<Setting, String> changed = new EnumMap<>(Setting.class);
        changed.putAll(overrides);
        changed.compute(setting, (key, old) -> value);
        return new Settings(server, changed);
    }

    /** A request can only tighten a bound that the server's configuration gives. A timeout of 0 is none. */
    private String withinCeiling(Setting setting, String value) {
        String ceiling = BOUNDS.contains(setting) ? server.get(setting) : null;
        if (ceiling != null && looseness(setting, value) > looseness(setting, ceiling)) {
            throw SqlException.of(INVALID_SETTING)
                    .because("a request cannot raise '%s' beyond this server's %s", setting.key(), ceiling);
        }
        return value;
    }

    private static long looseness(Setting bound, String value) {
        long number = Long.parseLong(value);
        return number == 0 && bound == Setting.PULL_TIMEOUT_MILLIS ? Long.MAX_VALUE : number;
    }

    private static String checked(Setting setting, String value) {
        String stripped = value.strip();
        if (!setting.allowed().accept(stripped)) {
            throw SqlException.of(INVALID_SETTING)
                    .because(
                            "'%s' must be %s, not '%s'",
                            setting.key(), setting.allowed().description(), Secrets.maskUrl(value));
        }
        if (setting == Setting.READ_ONLY_TOPICS) {
            try {
                items(stripped).forEach(Pattern::compile);
            } catch (PatternSyntaxException e) {
                throw SqlException.of(INVALID_SETTING)
                        .because("'%s' holds the malformed pattern '%s'", setting.key(), e.getPattern())
                        .causedBy(e);
            }
        }
        return stripped;
    }

    private static Stream<String> items(String list) {
        return Arrays.stream(list.split(",", -1)).map(String::strip);
    }

    private static String bare(String name) {
        String rest = name.startsWith(STREAMS_PREFIX) ? name.substring(STREAMS_PREFIX.length()) : name;
        return CLIENT_PREFIXES.stream()
                .filter(rest::startsWith)
                .findFirst()
                .map(prefix -> rest.substring(prefix.length()))
                .orElse(rest);
    }
}
