package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.server.access.PasswordVerifier;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of one SCRAM-SHA-256 exchange (RFC 5802), without channel binding. */
final class Scram {
    static final String MECHANISM = "SCRAM-SHA-256";

    private static final Pattern FIRST = Pattern.compile("([ny],,)(n=[^,]*,r=([!-+\\--~]+)(?:,.*)?)");
    private static final Pattern FINAL = Pattern.compile("(c=([^,]+),r=([^,]+)(?:,.*)?),p=([A-Za-z0-9+/]{43}=)");
    private static final int NONCE_BYTES = 18;

    final PasswordVerifier verifier;
    private final String header;
    private final String nonce;
    private final String clientFirst;

    Scram(PasswordVerifier verifier, String firstMessage) {
        Matcher first = match(FIRST, firstMessage);
        this.verifier = verifier;
        header = first.group(1);
        clientFirst = first.group(2);
        nonce = first.group(3) + base64(PasswordVerifier.random(NONCE_BYTES));
    }

    String challenge() {
        return "r=" + nonce + ",s=" + base64(verifier.salt()) + ",i=" + verifier.iterations();
    }

    /** The server's last message, if the client has shown that it knows the password. */
    Optional<String> finish(String finalMessage) {
        Matcher last = match(FINAL, finalMessage);
        if (!last.group(2).equals(base64(header.getBytes(UTF_8)))
                || !last.group(3).equals(nonce)) {
            return Optional.empty();
        }
        return verifier.verify(
                        clientFirst + "," + challenge() + "," + last.group(1),
                        Base64.getDecoder().decode(last.group(4)))
                .map(signature -> "v=" + base64(signature));
    }

    private static Matcher match(Pattern pattern, String message) {
        Matcher matcher = pattern.matcher(message);
        if (!matcher.matches()) {
            throw new Problem(Problem.PROTOCOL_VIOLATION, "the SCRAM message is malformed");
        }
        return matcher;
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
