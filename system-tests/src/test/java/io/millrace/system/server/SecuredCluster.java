package io.millrace.system.server;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import com.nimbusds.jose.util.Base64URL;
import io.millrace.client.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Two nodes with mutual TLS and passwords, on a broker with SASL, TLS and only the ACLs that docs/security.md lists. The
 * first is set up in Millrace's way and also takes tokens, and the second in ksqlDB's.
 */
final class SecuredCluster implements AutoCloseable {
    static final String PREFIX = "_confluent-ksql-safe_";
    static final String TOKEN_KEY = "token-hunter2-of-at-least-32-bytes";

    /** The second node lists both, but not the version of TLS that the older one needs. */
    static final String CIPHER = "TLS_AES_128_GCM_SHA256";

    static final String OLDER_CIPHER = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";

    static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    final Path directory;
    final Certificates certificates;

    /** On a listener that has no guards. */
    final Kafka kafka = new Kafka("127.0.0.1:" + Ports.take());

    final String guardedKafka = "127.0.0.1:" + Ports.take();
    Node first;
    Node second;

    private final Deque<Runnable> ends = new ArrayDeque<>(List.of(kafka::close));

    SecuredCluster(Path directory) {
        this.directory = directory;
        certificates = new Certificates(directory);
    }

    /** Each role has a user of its name, whose password is that name and "-hunter2". */
    void start(String connectUrl) throws IOException, GeneralSecurityException {
        certificates.issue("node", "ec -pkeyopt ec_paramgen_curve:P-256");
        certificates.issue("user", "rsa:2048"); // The alias that the JDBC driver looks for.
        startKafka();
        String users = write("users", """
                read: read-hunter2,read
                write: write-hunter2,write
                admin: admin-hunter2,admin
                guest: guest-hunter2,sales
                """);
        String common = """
                bootstrap.servers=%s
                ksql.service.id=safe_
                millrace.slots=4
                security.protocol=SASL_SSL
                sasl.mechanism=PLAIN
                sasl.jaas.config=%susername="millrace" password="kafka-hunter2";
                ssl.truststore.location=%s
                ssl.truststore.type=PEM
                ssl.client.authentication=REQUIRED
                access.control.allow.origin=https://app.example
                ksql.connect.url=%s
                ksql.logging.processing.topic.auto.create=true
                """.formatted(guardedKafka, PLAIN, certificates.file("ca.pem"), connectUrl);
        String keys = write(
                "keys.json", "{\"keys\": [{\"kty\": \"oct\", \"k\": \"%s\"}]}".formatted(Base64URL.encode(TOKEN_KEY)));
        first = launch(
                "first",
                common + """
                millrace.tls=true
                ssl.keystore.location=%s
                ssl.key.location=%s
                ksql.streams.ssl.keystore.location=
                millrace.auth.users.file=%s
                millrace.auth.jwt.keys=%s
                millrace.auth.jwt.issuer=us
                millrace.auth.jwt.audience=millrace
                """.formatted(certificates.file("node.pem"), certificates.file("node.old"), users, keys));
        String jaas = write(
                "jaas",
                "Props { org.eclipse.jetty.jaas.spi.PropertyFileLoginModule required file=\"" + users + "\"; };");
        second = launch(
                "second",
                common
                        + """
                listeners=https://127.0.0.1:0
                ssl.keystore.location=%s
                ssl.keystore.password=%s
                ssl.enabled.protocols=TLSv1.3
                ssl.cipher.suites=%s,%s
                authentication.method=BASIC
                authentication.realm=Props
                java.security.auth.login.config=%s
                """.formatted(
                                certificates.file("node.jks"), Certificates.PASSWORD, CIPHER, OLDER_CIPHER, jaas));
        first.awaitBanner();
        second.awaitBanner();
    }

    private void startKafka() {
        String controller = "127.0.0.1:" + Ports.take();
        Map<String, Object> settings = new HashMap<>(Map.of(
                "node.id",
                1,
                "process.roles",
                "broker,controller",
                "log.dirs",
                directory.resolve("topics"),
                "listeners",
                "PLAINTEXT://%s,SASL_SSL://%s,CONTROLLER://%s".formatted(kafka.address(), guardedKafka, controller),
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
                "group.initial.rebalance.delay.ms",
                0,
                "transaction.state.log.min.isr",
                1));
        for (String topic : List.of("offsets.topic", "transaction.state.log")) {
            settings.putAll(Map.of(topic + ".replication.factor", 1, topic + ".num.partitions", 1));
        }
        settings.putAll(Map.of(
                "authorizer.class.name",
                "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users",
                "User:ANONYMOUS",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                PLAIN + "user_millrace=\"kafka-hunter2\";",
                "ssl.keystore.location",
                certificates.file("node.jks"),
                "ssl.keystore.password",
                Certificates.PASSWORD));
        ends.push(StockKafka.CURRENT.start(
                directory.resolve("broker"), Uuid.randomUuid().toString(), settings)::close);
        Kafka.await(kafka.admin()
                .createAcls(Stream.of(
                                allow(ResourceType.TOPIC, PREFIX, CREATE, DELETE, DESCRIBE_CONFIGS, READ, WRITE),
                                allow(ResourceType.GROUP, PREFIX, READ, DELETE),
                                allow(ResourceType.TRANSACTIONAL_ID, PREFIX, WRITE),
                                allow(ResourceType.TOPIC, "source", READ, DESCRIBE_CONFIGS),
                                allow(ResourceType.TOPIC, "safe_", CREATE, DELETE, DESCRIBE_CONFIGS, READ, WRITE))
                        .flatMap(List::stream)
                        .toList())
                .all());
    }

    private static List<AclBinding> allow(ResourceType type, String prefix, AclOperation... operations) {
        return Stream.of(operations)
                .map(operation -> new AclBinding(
                        new ResourcePattern(type, prefix, PatternType.PREFIXED),
                        new AccessControlEntry("User:millrace", "*", operation, AclPermissionType.ALLOW)))
                .toList();
    }

    private Node launch(String name, String settings) throws IOException {
        Node node = Node.launch(directory.resolve(name), "--config", write(name + ".properties", settings));
        ends.push(node::close);
        return node;
    }

    private String write(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    /** The settings of a client that shows this key store. */
    Map<String, String> tls(String keyStore) {
        return Map.of(
                Tls.TRUST_STORE, certificates.file("ca.pem"),
                Tls.KEY_STORE, certificates.file(keyStore),
                Tls.KEY_STORE_PASSWORD, Certificates.PASSWORD);
    }

    @Override
    public void close() {
        ends.forEach(Runnable::run);
    }
}
