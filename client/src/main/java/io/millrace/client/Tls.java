package io.millrace.client;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * One end's certificate and the authorities it trusts, for clients and servers alike. A store may be PKCS12, JKS or PEM,
 * which its content shows.
 *
 * @param keys null if it has no certificate
 * @param trust null for the JVM's authorities
 */
public record Tls(
        @Nullable KeyManagerFactory keys, @Nullable TrustManagerFactory trust) {
    public static final String KEY_STORE = "ssl.keystore.location";
    public static final String KEY_STORE_PASSWORD = "ssl.keystore.password";
    public static final String KEY_PASSWORD = "ssl.key.password";
    /** Which key of the store to use, if it has several. */
    public static final String KEY_ALIAS = "ssl.keystore.alias";
    /** The private key, if the key store is a PEM file that holds only certificates. */
    public static final String KEY_FILE = "ssl.key.location";

    public static final String TRUST_STORE = "ssl.truststore.location";
    public static final String TRUST_STORE_PASSWORD = "ssl.truststore.password";

    /** Throws {@link Failure} if a store cannot be read. */
    public static Tls of(Map<String, String> settings) {
        return new Tls(open(settings, KEY_STORE, Tls::keys), open(settings, TRUST_STORE, Tls::trust));
    }

    public SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keys == null ? null : keys.getKeyManagers(), trust == null ? null : trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private interface Reader<T> {
        T read(String file, Map<String, String> settings) throws IOException, GeneralSecurityException;
    }

    private static <T> @Nullable T open(Map<String, String> settings, String name, Reader<T> reader) {
        String file = settings.getOrDefault(name, "");
        try {
            return file.isEmpty() ? null : reader.read(file, settings);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new Failure(
                    "Cannot use " + file + " for TLS: "
                            + String.valueOf(e.getMessage()).replaceFirst("\\.?$", "."),
                    e);
        }
    }

    private static KeyManagerFactory keys(String file, Map<String, String> settings)
            throws IOException, GeneralSecurityException {
        String storePassword = settings.getOrDefault(KEY_STORE_PASSWORD, "");
        char[] password = settings.getOrDefault(KEY_PASSWORD, storePassword).toCharArray();
        Pem pem = read(file);
        KeyStore store = emptyStore();
        if (pem.isPem()) {
            List<Certificate> chain = pem.certificates();
            Pem key = settings.containsKey(KEY_FILE) ? read(settings.get(KEY_FILE)) : pem;
            store.setKeyEntry("key", key.key(chain.get(0).getPublicKey()), password, chain.toArray(Certificate[]::new));
        } else {
            KeyStore all = KeyStore.getInstance(new File(file), storePassword.toCharArray());
            String wanted = settings.getOrDefault(KEY_ALIAS, "");
            for (String alias : Collections.list(all.aliases())) {
                if (all.isKeyEntry(alias) && (wanted.isEmpty() || wanted.equalsIgnoreCase(alias))) {
                    store.setKeyEntry(alias, all.getKey(alias, password), password, all.getCertificateChain(alias));
                }
            }
            if (store.size() == 0) {
                throw new KeyStoreException("it holds no private key" + (wanted.isEmpty() ? "" : " named " + wanted));
            }
        }
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, password);
        return keys;
    }

    private static TrustManagerFactory trust(String file, Map<String, String> settings)
            throws IOException, GeneralSecurityException {
        Pem pem = read(file);
        String password = settings.get(TRUST_STORE_PASSWORD);
        KeyStore store = pem.isPem()
                ? emptyStore()
                : KeyStore.getInstance(new File(file), password == null ? null : password.toCharArray());
        for (Certificate authority : pem.isPem() ? pem.certificates() : List.<Certificate>of()) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        if (store.size() == 0) {
            throw new KeyStoreException("it shows no certificate, and may need " + TRUST_STORE_PASSWORD);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        return trust;
    }

    private static Pem read(String file) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            return new Pem(in.readAllBytes());
        }
    }

    /** It never leaves memory, so PKCS12's slow encryption of keys would gain nothing. */
    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}
