package io.millrace.server.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.millrace.server.boot.StartupException;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Checks JSON Web Tokens against the keys of one issuer. */
public final class Tokens {
    public static final String KEYS = "millrace.auth.jwt.keys";
    public static final String ISSUER = "millrace.auth.jwt.issuer";
    public static final String AUDIENCE = "millrace.auth.jwt.audience";
    public static final String ROLES_CLAIM = "millrace.auth.jwt.roles.claim";

    private static final Logger LOG = LoggerFactory.getLogger(Tokens.class);
    private static final int FETCH_MILLIS = 5_000;
    private static final int MOST_KEY_BYTES = 1 << 20;
    private static final long SKEW_MILLIS = DefaultJWTClaimsVerifier.DEFAULT_MAX_CLOCK_SKEW_SECONDS * 1000L;

    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
    private final String rolesClaim;
    private final Roles roles;
    private final InstantSource clock;
    private final FailedSignIns failures;

    Tokens(Map<String, String> settings, InstantSource clock, FailedSignIns failures) {
        this.clock = clock;
        this.failures = failures;
        String keys = settings.getOrDefault(KEYS, "");
        String issuer = settings.getOrDefault(ISSUER, "");
        String audience = settings.getOrDefault(AUDIENCE, "");
        if (keys.isEmpty() || issuer.isEmpty() || audience.isEmpty()) {
            throw new StartupException("Tokens need all of " + KEYS + ", " + ISSUER + " and " + AUDIENCE + ".");
        }
        boolean published = keys.contains("://");
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        algorithms.addAll(published ? Set.of() : JWSAlgorithm.Family.HMAC_SHA);
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, published ? at(keys) : in(keys)));
        processor.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
        processor.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                audience, new JWTClaimsSet.Builder().issuer(issuer).build(), Set.of("sub", "exp")));
        rolesClaim = settings.getOrDefault(ROLES_CLAIM, "roles");
        roles = new Roles(settings);
    }

    private static JWKSource<SecurityContext> at(String url) {
        try {
            if (url.matches("https://[^@]+|http://(localhost|127\\.0\\.0\\.1)(:\\d+)?/[^@]*")) {
                return JWKSourceBuilder.create(
                                URI.create(url).toURL(),
                                new DefaultResourceRetriever(FETCH_MILLIS, FETCH_MILLIS, MOST_KEY_BYTES))
                        .refreshAheadCache(false)
                        .outageTolerant(true)
                        .build();
            }
        } catch (IOException | IllegalArgumentException e) {
            // Refused below.
        }
        throw new StartupException("The setting " + KEYS + " must be a file, or an https URL without credentials.");
    }

    /** It is read for each new token, so keys can change while the server runs. */
    private static JWKSource<SecurityContext> in(String file) {
        try {
            read(file);
        } catch (KeySourceException e) {
            throw new StartupException(e.getMessage() + ".");
        }
        return (selector, context) -> selector.select(read(file));
    }

    private static JWKSet read(String file) throws KeySourceException {
        try {
            return JWKSet.load(new File(file));
        } catch (IOException | ParseException e) {
            throw new KeySourceException("Cannot read a JSON Web Key Set from " + file + ", which " + KEYS + " names");
        }
    }

    /** Blocks while it gets the keys. */
    Optional<Caller> signIn(String token) {
        try {
            JWTClaimsSet claims = processor.process(token, null);
            if (claims.getSubject() == null || claims.getSubject().isEmpty() || claims.getExpirationTime() == null) {
                return Optional.empty();
            }
            Optional<Privilege> role = roles.of(roleNames(claims));
            long endMillis = claims.getExpirationTime().toInstant().toEpochMilli() + SKEW_MILLIS;
            return Optional.of(
                    new Caller(claims.getSubject(), () -> clock.millis() < endMillis ? role : Optional.empty()));
        } catch (KeySourceException e) {
            explain(Level.WARN, "Cannot check a token", e);
        } catch (BadJOSEException | JOSEException e) {
            explain(Level.INFO, "Refused a token", e);
        } catch (ParseException e) {
            LOG.debug("Refused what is not a token");
        }
        return Optional.empty();
    }

    private void explain(Level level, String outcome, Exception reason) {
        if (failures.hasRoom()) {
            LOG.atLevel(level).log("{}: {}", outcome, reason.getMessage());
        }
    }

    /** The claim is a list or words, under its whole name or else at a path with dots. */
    private List<String> roleNames(JWTClaimsSet claims) {
        Object value = claims.getClaim(rolesClaim);
        if (value == null) {
            value = claims.getClaims();
            for (String step : rolesClaim.split("\\.", -1)) {
                value = value instanceof Map<?, ?> object ? object.get(step) : null;
            }
        }
        if (value instanceof List<?> list) {
            return list.stream().map(String::valueOf).toList();
        }
        return value instanceof String words ? List.of(words.split(" +", -1)) : List.of();
    }
}
