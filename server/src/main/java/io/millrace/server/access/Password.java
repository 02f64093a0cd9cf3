package io.millrace.server.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.UnixCrypt;

/** What a file of users holds of a password: Millrace's hash, or one of the forms of Jetty, which ksqlDB reads. */
interface Password {
    /** May take a tenth of a second, by design. */
    boolean matches(String password);

    /** Throws {@link IllegalArgumentException} if it is malformed. */
    static Password parse(String stored) {
        String rest = stored.substring(stored.indexOf(':') + 1);
        if (stored.startsWith("MD5:")) {
            return hashed(
                    rest.toLowerCase(Locale.ROOT),
                    // Other characters would all become question marks, and so match each other.
                    given -> ISO_8859_1.newEncoder().canEncode(given)
                            ? DigestUtils.md5Hex(given.getBytes(ISO_8859_1))
                            : "");
        }
        if (stored.startsWith("CRYPT:")) {
            return hashed(rest, given -> UnixCrypt.crypt(given, rest));
        }
        return stored.startsWith(PasswordVerifier.PREFIX)
                ? PasswordVerifier.parse(stored)
                : PasswordVerifier.ofUnhashed(stored.startsWith("OBF:") ? reveal(rest) : stored);
    }

    private static Password hashed(String hash, UnaryOperator<String> function) {
        if (!hash.matches("\\p{XDigit}{32}|[./\\p{Alnum}]{13}")) {
            throw new IllegalArgumentException();
        }
        return given -> MessageDigest.isEqual(function.apply(given).getBytes(UTF_8), hash.getBytes(UTF_8));
    }

    /** Four digits in base 36 give two bytes whose mean is 127 more than the one meant; after a U, it is the first. */
    private static String reveal(String text) {
        if (!text.matches("(U?[0-9a-z]{4})++")) {
            throw new IllegalArgumentException();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int at = 0; at < text.length(); at += 4) {
            boolean first = text.charAt(at) == 'U';
            at += first ? 1 : 0;
            int pair = Integer.parseInt(text, at, at + 4, 36);
            bytes.write(first ? pair >> 8 : ((pair >> 8) + (pair & 0xFF)) / 2 - 127);
        }
        return bytes.toString(UTF_8);
    }
}
