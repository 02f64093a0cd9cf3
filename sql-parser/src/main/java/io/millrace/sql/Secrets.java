package io.millrace.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps what connectors are configured with out of replies and logs. */
public final class Secrets {
    public static final String MASK = "[hidden]";

    private static final Pattern CONNECTOR = Pattern.compile(
            "\\bCREATE\\s++(\\w++\\s++)?CONNECTOR\\b|\\b(SOURCE|SINK)\\s++CONNECTOR\\b", Pattern.CASE_INSENSITIVE);

    /** Whatever is assigned, but for a class: any value may be a secret, and text that does not parse has them too. */
    private static final Pattern VALUE = Pattern.compile(
            "(?<!connector\\.class['\"`]\\s{0,9})(=\\s*+)(?:(?:/\\*(?s:.*?)(?:\\*/|\\z)|--.*+)\\s*+)*+(?:\\z|(?:'[^']*+'?)++|\"[^\"]*+\"?|[^\\s,)]++)");

    private static final Pattern SECRET_NAME = Pattern.compile(
            "pass|pwd|secret|token|credential|jaas|auth|private|(api|access|account|license|ssl|store)[._-]?key|keyfile|connection.string",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern SECRET_IN_URL =
            Pattern.compile("://[^/@]*+@|(password|pwd|secret|token)=", Pattern.CASE_INSENSITIVE);

    private Secrets() {}

    /** The text as it is, unless it creates a connector. */
    public static String maskStatement(String sql) {
        Matcher connector = CONNECTOR.matcher(sql);
        return connector.find()
                ? sql.substring(0, connector.end())
                        + VALUE.matcher(sql.substring(connector.end())).replaceAll("$1'" + MASK + "'")
                : sql;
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
