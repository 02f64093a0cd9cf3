package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** What a server keeps in order to check a password by SCRAM-SHA-256 (RFC 5802 and 7677). It does not give the password away. */
public final class PasswordVerifier {
    private static final int ITERATIONS = 4_096;
    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final byte[] DECOY_KEY = random(KEY_BYTES);

    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    private PasswordVerifier(byte[] salt, byte[] storedKey, byte[] serverKey) {
        this.salt = salt;
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    /** Takes some milliseconds, by design. */
    public static PasswordVerifier of(String password) {
        byte[] salt = random(SALT_BYTES);
        char[] normal = Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray();
        try {
            byte[] salted = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(normal, salt, ITERATIONS, KEY_BYTES * Byte.SIZE))
                    .getEncoded();
            return new PasswordVerifier(salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Accepts no proof, but looks like a real user's until then, so that a stranger cannot learn which users exist. */
    public static PasswordVerifier decoy(String user) {
        return new PasswordVerifier(
                Arrays.copyOf(hmac(DECOY_KEY, user), SALT_BYTES), random(KEY_BYTES), random(KEY_BYTES));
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
        return ITERATIONS;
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
