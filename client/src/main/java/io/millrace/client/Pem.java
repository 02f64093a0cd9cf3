package io.millrace.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The certificates and the private key in a PEM file. */
record Pem(String text) {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z ]+)-----(.*?)-----END", Pattern.DOTALL);
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

    Pem(byte[] content) {
        this(new String(content, ISO_8859_1));
    }

    boolean isPem() {
        return BLOCK.matcher(text).find();
    }

    List<Certificate> certificates() throws CertificateException {
        List<Certificate> all = new ArrayList<>();
        for (MatchResult block : blocks("CERTIFICATE").toList()) {
            all.add(CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der(block))));
        }
        if (all.isEmpty()) {
            throw new CertificateException("it holds no certificate");
        }
        return all;
    }

    /** The other half of a certificate's key. */
    PrivateKey key(PublicKey certified) throws GeneralSecurityException {
        MatchResult block =
                blocks("PRIVATE KEY").findFirst().orElseThrow(() -> new KeyException("it holds no private key"));
        if (block.group().contains("ENCRYPTED")) {
            throw new KeyException("its key is encrypted, which only a PKCS12 or JKS store's may be");
        }
        // An RSA or EC PRIVATE KEY lacks the wrapping of PKCS #8, which names the algorithm as the public key does.
        byte[] pkcs8 = block.group(1).equals("PRIVATE KEY")
                ? der(block)
                : element(SEQUENCE, VERSION_ZERO, algorithm(certified), element(OCTET_STRING, der(block)));
        return KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    }

    private Stream<MatchResult> blocks(String kind) {
        return BLOCK.matcher(text).results().filter(block -> block.group(1).endsWith(kind));
    }

    private static byte[] der(MatchResult block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    /** The first member of a SubjectPublicKeyInfo. It is short enough for a length of one byte. */
    private static byte[] algorithm(PublicKey key) {
        byte[] info = key.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
        return Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
    }

    private static byte[] element(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(content::writeBytes);
        int length = content.size();
        int lengthBytes = length < 0x80 ? 0 : length < 0x100 ? 1 : 2;
        ByteBuffer element = ByteBuffer.allocate(2 + lengthBytes + length)
                .put((byte) tag)
                .put((byte) (lengthBytes == 0 ? length : 0x80 | lengthBytes));
        for (int place = lengthBytes - 1; place >= 0; place--) {
            element.put((byte) (length >> (Byte.SIZE * place)));
        }
        return element.put(content.toByteArray()).array();
    }
}
