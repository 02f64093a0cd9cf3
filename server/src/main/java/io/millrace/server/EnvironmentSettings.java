package io.millrace.server;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settings from environment variables, named as ksqlDB's container image names them. */
public final class EnvironmentSettings {
    private static final Logger LOG = LoggerFactory.getLogger(EnvironmentSettings.class);
    private static final String KSQL = "KSQL_";
    private static final String MILLRACE = "MILLRACE_";

    /** Flags whose settings have ksqlDB's names. */
    private static final Map<String, String> ALIASES = Map.of(
            "millrace.bootstrap.servers", ServerOptions.BOOTSTRAP_SERVERS,
            "millrace.service.id", ServerOptions.SERVICE_ID);

    /** What launchers, clients and tests read, and what Kubernetes sets for a service whose name starts like ours. */
    private static final Pattern NO_SETTING = Pattern.compile(
            ".*_(OPTS|SERVICE_HOST|SERVICE_PORT.*|PORT_\\d+_(TCP|UDP).*)|MILLRACE_(LOG_LEVEL|URL|USER|PASSWORD|TOKEN|CONFORMANCE)");

    private static final Pattern PROPERTY = Pattern.compile("(?:^|\\s)-D([^\\s=]+)=(\\S*)");

    private EnvironmentSettings() {}

    /** {@code MILLRACE_*} wins over {@code KSQL_OPTS}, and that over the other {@code KSQL_*}. An empty one is unset. */
    public static Map<String, String> of(Map<String, String> environment) {
        Map<String, String> given = new TreeMap<>(environment);
        given.entrySet()
                .removeIf(variable -> variable.getValue().isBlank()
                        || variable.getValue().startsWith("tcp://")
                        || NO_SETTING.matcher(variable.getKey()).matches());
        Map<String, String> settings = new HashMap<>();
        given.forEach((variable, value) -> {
            if (variable.startsWith(KSQL)) {
                settings.put(nameOf(variable.substring(KSQL.length())), value);
            }
        });
        PROPERTY.matcher(environment.getOrDefault("KSQL_OPTS", ""))
                .results()
                .forEach(property -> settings.put(property.group(1), property.group(2)));
        given.keySet().removeIf(variable -> !variable.startsWith(MILLRACE));
        given.forEach((variable, value) -> {
            String name = nameOf(variable);
            if (ALIASES.containsKey(name) || ServerOptions.knownNames().contains(name)) {
                settings.put(ALIASES.getOrDefault(name, name), value);
            } else {
                // An environment holds what others put there, so this does not stop the start as it would in a file.
                LOG.warn("Ignoring the variable {}, because there is no setting {}", variable, name);
            }
        });
        return settings;
    }

    private static String nameOf(String variable) {
        return variable.toLowerCase(Locale.ROOT)
                .replace('_', '.')
                .replace("...", "-")
                .replace("..", "_");
    }
}
