package io.millrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a client says who it is, and which servers it trusts. Immutable, and never printed. */
public final class Credentials {
    /** Names nobody, and trusts the authorities that the JVM does. */
    public static final Credentials NONE = new Credentials(null, null);

    private final @Nullable String authorization;
    private final @Nullable Tls tls;

    private Credentials(@Nullable String authorization, @Nullable Tls tls) {
        this.authorization = authorization;
        this.tls = tls;
    }

    public static Credentials password(String user, String password) {
        if (user.contains(":")) {
            throw new Failure("A user's name cannot hold a colon.");
        }
        return new Credentials(
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)), null);
    }

    /** A bearer token, such as a JWT. */
    public static Credentials token(String token) {
        if (!token.strip().matches("[\\w.~+/=-]+")) {
            throw new Failure("The token is empty, or holds a character that no bearer token has.");
        }
        return new Credentials("Bearer " + token.strip(), null);
    }

    /**
     * With the trust store, and for mutual TLS the key store, that these settings name. {@link Tls} lists them.
     *
     * @throws Failure if a store cannot be read
     */
    public Credentials withTls(Map<String, String> settings) {
        return new Credentials(authorization, Tls.of(settings));
    }

    Optional<String> authorization() {
        return Optional.ofNullable(authorization);
    }

    Optional<Tls> tls() {
        return Optional.ofNullable(tls);
    }
}
