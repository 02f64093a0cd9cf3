package io.millrace.server.access;

import io.millrace.client.Failure;
import io.millrace.client.Tls;
import io.millrace.server.boot.StartupException;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.SSLOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** The TLS of both ports, and of this node's requests to others. */
public final class ListenerTls {
    public static final String ENABLED = "millrace.tls";
    public static final String CLIENT_AUTHENTICATION = "ssl.client.authentication";
    public static final String PROTOCOLS = "ssl.enabled.protocols";
    public static final String CIPHERS = "ssl.cipher.suites";

    private final Tls stores;
    private final ClientAuth clients;
    private final List<String> protocols;
    private final List<String> ciphers;

    private ListenerTls(Map<String, String> settings) {
        Map<String, String> named = new HashMap<>(settings);
        Optional.ofNullable(settings.get("ksql.ssl.keystore.alias.external"))
                .ifPresent(alias -> named.putIfAbsent(Tls.KEY_ALIAS, alias));
        try {
            stores = Tls.of(named);
            SSLParameters supported = SSLContext.getDefault().getSupportedSSLParameters();
            protocols = among(settings, PROTOCOLS, supported.getProtocols());
            ciphers = among(settings, CIPHERS, supported.getCipherSuites());
        } catch (Failure | NoSuchAlgorithmException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
        clients = clientAuth(settings);
        if (stores.keys() == null) {
            throw new StartupException("An https listener, or " + ENABLED + ", needs " + Tls.KEY_STORE + ".");
        }
        if (clients != ClientAuth.NONE && stores.trust() == null) { // Or any public authority's word would do.
            throw new StartupException(CLIENT_AUTHENTICATION + " needs " + Tls.TRUST_STORE + ".");
        }
    }

    /** Empty if TLS is off. */
    static Optional<ListenerTls> of(Map<String, String> settings) {
        if (Access.isOn(settings, ENABLED)) {
            return Optional.of(new ListenerTls(settings));
        }
        if (clientAuth(settings) != ClientAuth.NONE) {
            throw new StartupException(CLIENT_AUTHENTICATION + " needs an https listener, or " + ENABLED + "=true.");
        }
        return Optional.empty();
    }

    private static ClientAuth clientAuth(Map<String, String> settings) {
        String older = Access.isOn(settings, "ssl.client.auth") ? "REQUIRED" : "NONE";
        return switch (settings.getOrDefault(CLIENT_AUTHENTICATION, older).toUpperCase(Locale.ROOT)) {
            case "NONE" -> ClientAuth.NONE;
            case "REQUESTED" -> ClientAuth.REQUEST;
            case "REQUIRED" -> ClientAuth.REQUIRED;
            default ->
                throw new StartupException(
                        "The setting " + CLIENT_AUTHENTICATION + " must be NONE, REQUESTED or REQUIRED.");
        };
    }

    /** Those that the setting lists and this JVM has. Empty if it is unset. */
    private static List<String> among(Map<String, String> settings, String name, String[] supported) {
        List<String> wanted = Roles.items(settings.getOrDefault(name, ""));
        List<String> usable =
                wanted.stream().filter(List.of(supported)::contains).toList();
        if (usable.isEmpty() && !wanted.isEmpty()) {
            throw new StartupException("This JVM supports nothing that " + name + " lists.");
        }
        return usable;
    }

    boolean requiresCertificates() {
        return clients == ClientAuth.REQUIRED;
    }

    public ServerSSLOptions server() {
        return configure(new ServerSSLOptions().setClientAuth(clients));
    }

    /** It shows the node's certificate, and checks the other's against the address. */
    public ClientSSLOptions client() {
        return configure(new ClientSSLOptions().setHostnameVerificationAlgorithm("HTTPS"));
    }

    private <T extends SSLOptions> T configure(T options) {
        Optional.ofNullable(stores.keys()).map(KeyCertOptions::wrap).ifPresent(options::setKeyCertOptions);
        Optional.ofNullable(stores.trust()).map(TrustOptions::wrap).ifPresent(options::setTrustOptions);
        if (!protocols.isEmpty()) {
            options.setEnabledSecureTransportProtocols(Set.copyOf(protocols));
        }
        ciphers.forEach(options::addEnabledCipherSuite);
        return options;
    }
}
