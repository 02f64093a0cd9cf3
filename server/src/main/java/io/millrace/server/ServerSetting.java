package io.millrace.server;

import io.millrace.client.Tls;
import io.millrace.runtime.cluster.Moves;
import io.millrace.runtime.extension.Watch;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.server.access.Access;
import io.millrace.server.access.ListenerTls;
import io.millrace.server.access.Roles;
import io.millrace.server.access.Tokens;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of a node, apart from those that statements read. docs/configuration.md is generated from them. */
public enum ServerSetting {
    DATA_DIR(
            ServerOptions.DATA_DIR,
            "--data-dir",
            "millrace-data",
            "Local state, and the embedded broker's topics. One process at a time may use it"),
    BIND(ServerOptions.BIND, "--bind", "127.0.0.1", "The address to listen on"),
    PORT(ServerOptions.PORT, "--port", 8088, "The HTTP port, or 0 for any free one"),
    PG_PORT(
            ServerOptions.PG_PORT,
            "--pg-port",
            null,
            "[The Postgres port](postgres.md). Unset, it is 5488, or any free one if that is in use or the HTTP port is 0"),
    ALLOW_ANONYMOUS(
            Access.ALLOW_ANONYMOUS,
            "--allow-anonymous",
            false,
            "Whether a server without [authentication](security.md) may listen beyond loopback"),
    USERS_FILE(
            Access.USERS_FILE,
            "--users",
            null,
            "A file of [users](security.md#users), as `millrace user` writes it. With it, clients must sign in"),
    TOKEN_KEYS(
            Tokens.KEYS,
            null,
            null,
            "The file or https URL of the JSON Web Key Set that signs [tokens](security.md#tokens)"),
    TOKEN_ISSUER(Tokens.ISSUER, null, null, "What a token's `iss` must be"),
    TOKEN_AUDIENCE(Tokens.AUDIENCE, null, null, "What a token's `aud` must include"),
    TOKEN_ROLES(
            Tokens.ROLES_CLAIM,
            null,
            "roles",
            "The claim with a token's roles, such as `scope` or `realm_access.roles`"),
    READERS(Roles.PREFIX + "read", null, null, "The roles in a file or token that may read. Unset, `read`"),
    WRITERS(Roles.PREFIX + "write", null, null, "Those that may also write rows. Unset, `write`"),
    ADMINS(Roles.PREFIX + "admin", null, null, "Those that may do anything. Unset, `admin`"),
    OPEN_PATHS(Access.SKIP_PATHS, null, null, "Paths that may be read without signing in, such as `/metrics`"),
    TLS(
            ListenerTls.ENABLED,
            null,
            false,
            "Whether both ports take only [TLS](security.md#tls). An `https` address in `listeners` sets it"),
    KEY_STORE(Tls.KEY_STORE, null, null, "The node's certificate and key, as PKCS12, JKS or PEM"),
    KEY_STORE_PASSWORD(Tls.KEY_STORE_PASSWORD, null, null, "That store's password"),
    KEY_FILE(Tls.KEY_FILE, null, null, "The key, if it is a PEM file apart from the certificate"),
    TRUST_STORE(
            Tls.TRUST_STORE, null, null, "The authorities that vouch for clients and other nodes. Unset, the JVM's"),
    TRUST_STORE_PASSWORD(Tls.TRUST_STORE_PASSWORD, null, null, "That store's password"),
    CLIENT_CERTIFICATES(
            ListenerTls.CLIENT_AUTHENTICATION, null, null, "`REQUIRED` or `REQUESTED` for mutual TLS. Unset, `NONE`"),
    BOOTSTRAP_SERVERS(
            ServerOptions.BOOTSTRAP_SERVERS,
            "--bootstrap-servers",
            null,
            "The Kafka to use. Unset, a broker runs inside the server"),
    KAFKA_PORT(
            ServerOptions.KAFKA_PORT,
            "--kafka-port",
            9092,
            "The embedded broker's port on 127.0.0.1, or 0 for any free one"),
    KAFKA_WAIT_SECONDS(ServerOptions.KAFKA_WAIT_SECONDS, null, 60, "How long to try to reach Kafka at start"),
    SERVICE_ID(
            ServerOptions.SERVICE_ID,
            "--service-id",
            "default_",
            "Nodes with the same Kafka and service id are one cluster"),
    MEMORY(
            ServerOptions.MEMORY,
            "--memory",
            "2g",
            "The [budget](operations.md#memory) for heap and state together, at least `512m`"),
    WORKERS(
            ServerOptions.WORKERS,
            "--workers",
            null,
            "Threads that run queries. Unset, one per core, and at most one per 256 MB of memory"),
    SLOTS(
            ServerOptions.SLOTS,
            null,
            null,
            "The most workers that a cluster can keep busy, read only at its first start. Unset, 64, or 8 with the embedded broker, or the number of workers if that is more"),
    NODE_ID(
            ServerOptions.NODE_ID,
            null,
            null,
            "A name that no other node of the cluster has. With one, a node that has lost its disk gets its work back at once. Unset, the data directory holds a random one"),
    ADVERTISED_LISTENER(
            ServerOptions.ADVERTISED_LISTENER,
            null,
            null,
            "The URL at which other nodes reach this one. Unset, it follows from the address and port"),
    STANDBYS(
            ServerOptions.STANDBYS,
            null,
            Moves.DEFAULTS.standbys(),
            "How many other nodes keep a current copy of each task's state. The largest value among the nodes counts"),
    HAND_OVER_SECONDS(
            ServerOptions.HAND_OVER_SECONDS,
            null,
            Moves.DEFAULTS.handOver().toSeconds(),
            "How long a stopping node waits for its state to be [copied](operations.md#how-work-moves)"),
    CLEANUP_DELAY_MILLIS(
            ServerOptions.CLEANUP_DELAY_MILLIS,
            null,
            Moves.DEFAULTS.cleanupDelay().toMillis(),
            "How long a node keeps state that has moved away, in case it comes back"),
    QUERIES_FILE(
            ServerOptions.QUERIES_FILE,
            "--queries-file",
            null,
            "A script of [what is to exist](migrations.md#a-queries-file), which is applied at every start"),
    EXTENSION_DIR(
            ServerOptions.EXTENSION_DIR,
            "--ext-dir",
            null,
            "A directory of jars with [your own functions](extending.md#loading)"),
    FUNCTION_TIMEOUT_SECONDS(
            Watch.TIMEOUT_SECONDS,
            null,
            Watch.USUAL_TIMEOUT_SECONDS,
            "How long such a function may [hold up its worker](extending.md#when-a-function-fails)"),
    REGISTRY_URL(
            HttpTransport.URL,
            null,
            null,
            "The [schema registry](schemas.md#the-registry), which has further settings. Unset, there is one only with the embedded broker"),
    TRACES_ENDPOINT(
            "otel.exporter.otlp.endpoint",
            null,
            null,
            "The collector of [traces](monitoring.md#tracing). Unset, tracing is off");

    private final String key;
    private final @Nullable String flag;
    private final @Nullable String defaultValue;
    private final String meaning;

    ServerSetting(String key, @Nullable String flag, @Nullable Object defaultValue, String meaning) {
        this.key = key;
        this.flag = flag;
        this.defaultValue = defaultValue == null ? null : defaultValue.toString();
        this.meaning = meaning;
    }

    public String key() {
        return key;
    }

    /** The option of {@code millrace server} that sets it, if there is one. */
    public @Nullable String flag() {
        return flag;
    }

    public @Nullable String defaultValue() {
        return defaultValue;
    }

    /** In Markdown. It says what holds when a setting with no default is unset. */
    public String meaning() {
        return meaning;
    }

    /** A new map, which the caller may change. */
    static Map<String, String> defaults() {
        Map<String, String> defaults = new HashMap<>();
        for (ServerSetting setting : values()) {
            if (setting.defaultValue != null) {
                defaults.put(setting.key, setting.defaultValue);
            }
        }
        return defaults;
    }
}
