package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** What a server keeps in order to check a password by SCRAM-SHA-256 (RFC 5802 and 7677). It does not give the password away. */
public final class PasswordVerifier implements Password {
    static final String PREFIX = "SCRAM-SHA-256$";

    /** A Postgres client pays as many at each login, and some refuse more. */
    private static final int ITERATIONS = 100_000;

    private static final int LEAST_ITERATIONS = 4_096;
    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final Pattern STORED =
            Pattern.compile(Pattern.quote(PREFIX) + "([1-9]\\d{0,6}):([^$]+)\\$(.{43}=):(.{43}=)");
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final byte[] DECOY_KEY = random(KEY_BYTES);

    private final int iterations;
    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    private PasswordVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
        this.iterations = iterations;
        this.salt = salt;
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    /** Slow, by design. */
    static PasswordVerifier of(String password) {
        return derive(password, ITERATIONS, random(SALT_BYTES));
    }

    /** For a password that its file gives away, which more rounds would not protect. */
    static PasswordVerifier ofUnhashed(String password) {
        if (password.isEmpty()) {
            throw new IllegalArgumentException();
        }
        return derive(password, LEAST_ITERATIONS, random(SALT_BYTES));
    }

    private static PasswordVerifier derive(String password, int iterations, byte[] salt) {
        char[] normal = Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray();
        try {
            byte[] salted = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(normal, salt, iterations, KEY_BYTES * Byte.SIZE))
                    .getEncoded();
            return new PasswordVerifier(
                    iterations, salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Accepts no proof, but looks like a real user's until then, so that a stranger cannot learn which users exist. */
    static PasswordVerifier decoy(String user, Optional<PasswordVerifier> real) {
        return new PasswordVerifier(
                real.map(PasswordVerifier::iterations).orElse(LEAST_ITERATIONS),
                Arrays.copyOf(hmac(DECOY_KEY, user), SALT_BYTES),
                random(KEY_BYTES),
                random(KEY_BYTES));
    }

    static PasswordVerifier parse(String stored) {
        Matcher parts = STORED.matcher(stored);
        if (!parts.matches()) {
            throw new IllegalArgumentException();
        }
        Base64.Decoder base64 = Base64.getDecoder();
        return new PasswordVerifier(
                Integer.parseInt(parts.group(1)),
                base64.decode(parts.group(2)),
                base64.decode(parts.group(3)),
                base64.decode(parts.group(4)));
    }

    /** As PostgreSQL writes it: {@code SCRAM-SHA-256$iterations:salt$storedKey:serverKey}. */
    String stored() {
        Base64.Encoder base64 = Base64.getEncoder();
        return PREFIX + iterations + ":" + base64.encodeToString(salt) + "$" + base64.encodeToString(storedKey) + ":"
                + base64.encodeToString(serverKey);
    }

    @Override
    public boolean matches(String password) {
        return MessageDigest.isEqual(derive(password, iterations, salt).storedKey, storedKey);
    }

    public static byte[] random(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    public byte[] salt() {
        return salt.clone();
    }

    public int iterations() {
        return iterations;
    }

    /** The server's own signature of the exchange, if the client's proof is right. */
    public Optional<byte[]> verify(String exchange, byte[] proof) {
        byte[] clientKey = hmac(storedKey, exchange);
        for (int at = 0; at < KEY_BYTES && proof.length == KEY_BYTES; at++) {
            clientKey[at] ^= proof[at];
        }
        return MessageDigest.isEqual(sha256(clientKey), storedKey)
                ? Optional.of(hmac(serverKey, exchange))
                : Optional.empty();
    }

    private static byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
