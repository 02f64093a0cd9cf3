package io.millrace.sql;

import java.util.Comparator;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps what connectors and clients are configured with out of replies and logs. */
public final class Secrets {
    public static final String MASK = "[hidden]";

    /** Strings are matched so that what looks like a comment inside one is passed over. */
    private static final Pattern STRING_OR_COMMENT = Pattern.compile("('[^']*+')|/\\*(?s:.*?)(?:\\*/|\\z)|--.*+");

    private static final Pattern CONNECTOR =
            Pattern.compile("\\b(CREATE(\\s++\\w++)?|SOURCE|SINK)\\s++CONNECTOR\\b", Pattern.CASE_INSENSITIVE);
    private static final Pattern SETTING =
            Pattern.compile("\\b(?:SET|SYSTEM|DEFINE)\\b\\s*+('[^']*+'|\\w++)", Pattern.CASE_INSENSITIVE);

    /** Whatever is assigned, but for a class: any value may be a secret, and text that does not parse has them too. */
    private static final Pattern VALUE = Pattern.compile(
            "(?==)(?<!connector\\.class['\"`]\\s{0,9})(=\\s*+)(?:(?:/\\*(?s:.*?)(?:\\*/|\\z)|--.*+)\\s*+)*+(?:(?:'[^']*+'?)++|\"[^\"]*+\"?|[^\\s,)]*+)");

    /** One with no equals sign on either side may be a value whose sign was left out. */
    private static final Pattern STRING = Pattern.compile("(=\\s*+)?(?:'[^']*+'?)++(?=(\\s*+=)?)");

    private static final Pattern SECRET_NAME = Pattern.compile(
            "pass|pwd|secret|token|credential|jaas|auth|private|(api|access|account|license|ssl|store)[._-]?key|keyfile|connection.string",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern SECRET_IN_URL =
            Pattern.compile("://[^/@]*+@|(password|pwd|secret|token)=", Pattern.CASE_INSENSITIVE);

    private Secrets() {}

    /** The text as it is, unless it creates a connector or sets what looks like a secret. It takes linear time. */
    public static String maskStatement(String sql) {
        // Both, since in text that does not parse a quote or a comment may not be what it seems.
        int start = Math.min(startOfSecrets(sql), startOfSecrets(blankComments(sql)));
        String masked = VALUE.matcher(sql.substring(start)).replaceAll("$1'" + MASK + "'");
        return sql.substring(0, start)
                + STRING.matcher(masked)
                        .replaceAll(
                                string -> string.group(1) == null && string.group(2) == null ? "'" + MASK + "'" : "$0");
    }

    private static String blankComments(String sql) {
        return STRING_OR_COMMENT
                .matcher(sql)
                .replaceAll(found -> found.start(1) >= 0 ? "$1" : " ".repeat(found.end() - found.start()));
    }

    /** The length of the text if it has none. */
    private static int startOfSecrets(String sql) {
        boolean hasUrl = SECRET_IN_URL.matcher(sql).find();
        int start = SETTING.matcher(sql)
                .results()
                .filter(setting -> (hasUrl && setting.group(1).startsWith("'"))
                        || SECRET_NAME.matcher(setting.group(1)).find())
                .mapToInt(MatchResult::end)
                .findFirst()
                .orElse(sql.length());
        Matcher connector = CONNECTOR.matcher(sql);
        return connector.find() ? Math.min(start, connector.end()) : start;
    }

    /** What Kafka Connect has said of a connector, without those of its properties that look like secrets. */
    public static String maskIn(String text, Map<String, String> properties) {
        return properties.entrySet().stream()
                .filter(property -> !property.getValue().isEmpty()
                        && maskProperty(property.getKey(), property.getValue()).equals(MASK))
                .map(Map.Entry::getValue)
                .sorted(Comparator.comparing(String::length).reversed()) // One may be part of another.
                .reduce(text, (masked, secret) -> masked.replace(secret, MASK));
    }

    /** The text as it is, unless it is a URL with credentials. */
    public static String maskUrl(String text) {
        return SECRET_IN_URL.matcher(text).find() ? MASK : text;
    }

    /** The value of a connector's property as it is, unless it looks like a secret. */
    public static String maskProperty(String name, String value) {
        return SECRET_NAME.matcher(name).find() ? MASK : maskUrl(value);
    }
}
