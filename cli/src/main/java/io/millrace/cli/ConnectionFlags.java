package io.millrace.cli;

import io.millrace.cli.shell.Screen;
import io.millrace.client.Client;
import io.millrace.client.Credentials;
import io.millrace.client.Failure;
import io.millrace.client.Tls;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that speaks to a server: who the user is, and what to trust. A picocli mixin. */
final class ConnectionFlags {
    @Option(
            names = {"-u", "--user"},
            paramLabel = "NAME",
            description = "Who to sign in as. By default MILLRACE_USER.")
    private @Nullable String user;

    @Option(
            names = {"-p", "--password"},
            paramLabel = "TEXT",
            description = "By default MILLRACE_PASSWORD, or else it is asked for.")
    private @Nullable String password;

    @Option(names = "--token", paramLabel = "JWT", description = "Instead of a user. By default MILLRACE_TOKEN.")
    private @Nullable String token;

    @Option(names = "--cacert", paramLabel = "FILE", description = "The authorities to trust for https.")
    private @Nullable String authorities;

    @Option(names = "--cert", paramLabel = "FILE", description = "Your certificate, for mutual TLS.")
    private @Nullable String certificate;

    @Option(names = "--key-file", paramLabel = "FILE", description = "Its private key, if that is a PEM file apart.")
    private @Nullable String key;

    @Option(
            names = "--config-file",
            paramLabel = "FILE",
            description = "Properties with ssl.* settings, as ksqlDB's CLI takes them.")
    private @Nullable Path config;

    /** Makes no connection yet, but may ask for the password. */
    Client open(String url) {
        return open(url, settings());
    }

    /** All that the configuration file holds. */
    Map<String, String> settings() {
        return config == null ? Map.of() : PropertiesFile.read(config);
    }

    /** @param settings {@code ssl.*} settings, over which the flags win */
    Client open(String url, Map<String, String> settings) {
        Map<String, String> tls = new HashMap<>(settings);
        Optional.ofNullable(authorities).ifPresent(file -> tls.put(Tls.TRUST_STORE, file));
        Optional.ofNullable(certificate).ifPresent(file -> tls.put(Tls.KEY_STORE, file));
        Optional.ofNullable(key).ifPresent(file -> tls.put(Tls.KEY_FILE, file));
        return new Client(url, tls.isEmpty() ? identity() : identity().withTls(tls));
    }

    private Credentials identity() {
        if (token != null && user != null) {
            throw new Failure("Give --user or --token, not both.");
        }
        Optional<String> bearer = user == null ? orVariable(token, "MILLRACE_TOKEN") : Optional.empty();
        Optional<String> name = orVariable(user, "MILLRACE_USER");
        if (password != null && name.isEmpty()) {
            throw new Failure("--password goes with --user.");
        }
        return bearer.map(Credentials::token)
                .or(() -> name.map(who -> Credentials.password(who, password(password, "Password for " + who))))
                .orElse(Credentials.NONE);
    }

    private static String password(@Nullable String given, String prompt) {
        return orVariable(given, "MILLRACE_PASSWORD")
                .or(() -> Screen.askSecret(prompt))
                .orElseThrow(() -> new Failure("There is no terminal to ask for the password. Set MILLRACE_PASSWORD."));
    }

    private static Optional<String> orVariable(@Nullable String flag, String variable) {
        return Optional.ofNullable(flag)
                .or(() -> Optional.ofNullable(System.getenv(variable)).filter(value -> !value.isEmpty()));
    }
}
