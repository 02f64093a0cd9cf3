package io.millrace.system.server;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.stream.Stream;

/** An authority, and what it has signed for 127.0.0.1, in files of every kind. */
final class Certificates {
    static final String PASSWORD = "store-hunter2";

    private final Path directory;

    Certificates(Path directory) {
        this.directory = directory;
        selfSigned("ca");
    }

    String file(String name) {
        return directory.resolve(name).toString();
    }

    void selfSigned(String name) {
        openssl("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=" + name + " -keyout @" + name
                + ".key -out @" + name + ".pem");
    }

    /** Makes NAME.pem with NAME.key (PKCS #8) and NAME.old (as older tools write keys), NAME.p12 and NAME.jks. */
    void issue(String name, String algorithm) throws IOException, GeneralSecurityException {
        openssl(("req -x509 -nodes -newkey " + algorithm + " -subj /CN=# -CA @ca.pem -CAkey @ca.key -keyout @#.key"
                        + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -out @#.pem")
                .replace("#", name));
        openssl("pkey -traditional -in @#.key -out @#.old".replace("#", name));
        openssl("pkcs12 -export -in @#.pem -inkey @#.key -name # -out @#.p12 -passout pass:".replace("#", name)
                + PASSWORD);
        KeyStore.PasswordProtection password = new KeyStore.PasswordProtection(PASSWORD.toCharArray());
        KeyStore jks = KeyStore.getInstance("JKS");
        jks.load(null, null);
        KeyStore pkcs12 = KeyStore.getInstance(directory.resolve(name + ".p12").toFile(), password.getPassword());
        jks.setEntry(name, pkcs12.getEntry(name, password), password);
        try (OutputStream out = Files.newOutputStream(directory.resolve(name + ".jks"))) {
            jks.store(out, password.getPassword());
        }
    }

    /** A word that starts with @ is a file here. */
    private void openssl(String words) {
        Tool.run(
                        "openssl",
                        Stream.of(words.split(" "))
                                .map(word -> word.startsWith("@") ? file(word.substring(1)) : word)
                                .toArray(String[]::new))
                .succeeded();
    }
}
