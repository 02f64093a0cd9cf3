package io.millrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.boot.StartupException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerOptionsTest {
    @Test
    void aLaterLayerWinsHoweverItSpellsASetting() {
        ServerOptions options = ServerOptions.of(List.of(
                Map.of("millrace.port", "1", "bootstrap.servers", "old:9092", "millrace.memory", "nonsense"),
                Map.of("listeners", "http://[::1]:2, http://other:3", "ksql.streams.bootstrap.servers", "new:9092 "),
                Map.of("millrace.memory", "1.5G")));

        assertThat(options.bind()).isEqualTo("::1");
        assertThat(options.port()).isEqualTo(2);
        assertThat(options.bootstrapServers()).isEqualTo("new:9092");
        assertThat(options.memoryBytes()).isEqualTo(1536L << 20);
    }

    @Test
    void listensOnLoopbackUnlessToldOtherwise() {
        assertThat(ServerOptions.of(Map.of()).bind()).isEqualTo("127.0.0.1");
    }

    @ParameterizedTest
    @CsvSource({
        "https, millrace.tls=true listeners=http://localhost:1",
        "https, listeners=http://localhost:1 millrace.tls=true",
        "https, millrace.tls=false listeners=https://localhost:1",
        "http, listeners=https://localhost:1 listeners=http://localhost:1",
        "http, listeners=https://localhost:1 millrace.tls=false",
        "http, millrace.tls=true millrace.tls=false listeners=http://localhost:1"
    })
    void anHttpListenerDoesNotUndoTlsThatWasAskedForByName(String scheme, String layers) {
        ServerOptions options = ServerOptions.of(Stream.of(layers.split(" ", -1))
                .map(layer -> layer.split("=", 2))
                .map(setting -> Map.of(setting[0], setting[1]))
                .toList());

        assertThat(options.scheme()).isEqualTo(scheme);
        assertThat(options.port()).isOne();
    }

    @Test
    void refusesAnHttpsListenerWithoutTls() {
        assertThatThrownBy(() -> ServerOptions.of(Map.of("listeners", "https://localhost:1", "millrace.tls", "false")))
                .hasMessageContaining("millrace.tls is false");
    }

    @Test
    void doesNotRepeatThePasswordInAnAddressThatItRefuses() {
        assertThatThrownBy(() -> ServerOptions.of(Map.of("ksql.advertised.listener", "http://ann:hunter2@localhost:1")))
                .hasMessageContaining("is '[hidden]'");
    }

    @Test
    void givesKafkasClientsOnlyWhatTheyNeedToConnect() {
        ServerOptions options = ServerOptions.of(Map.of(
                "security.protocol", "SASL_SSL",
                "ksql.streams.sasl.mechanism", "PLAIN",
                "ksql.schema.registry.ssl.truststore.location", "registry.jks",
                "ksql.streams.producer.acks", "0",
                "isolation.level", "read_uncommitted"));

        assertThat(options.kafkaSecurity())
                .isEqualTo(Map.of("security.protocol", "SASL_SSL", "sasl.mechanism", "PLAIN"));
    }

    @Test
    void kafkasClientsMayHaveOtherStoresThanTheListener() {
        ServerOptions options = ServerOptions.of(Map.of(
                "ssl.keystore.location", "listener.pem",
                "ssl.truststore.location", "clients.pem",
                "ksql.streams.ssl.keystore.location", "",
                "ksql.streams.ssl.truststore.location", "brokers.jks"));

        assertThat(options.kafkaSecurity()).isEqualTo(Map.of("ssl.truststore.location", "brokers.jks"));
        assertThat(options.settings()).containsEntry("ssl.truststore.location", "clients.pem");
    }

    @Test
    void aNodesNameDecidesItsId() {
        var first = ServerOptions.of(Map.of(ServerOptions.NODE_ID, "pod-0")).nodeId();

        assertThat(first)
                .isPresent()
                .isEqualTo(
                        ServerOptions.of(Map.of(ServerOptions.NODE_ID, "pod-0")).nodeId())
                .isNotEqualTo(
                        ServerOptions.of(Map.of(ServerOptions.NODE_ID, "pod-1")).nodeId());
        assertThat(ServerOptions.of(Map.of()).nodeId()).isEmpty();
    }

    @Test
    void givesEveryWorkerASlot() {
        assertThat(ServerOptions.of(Map.of("millrace.workers", "2")).slots()).isEqualTo(8);
        assertThat(ServerOptions.of(Map.of("millrace.workers", "12")).slots()).isEqualTo(12);
        assertThat(ServerOptions.of(Map.of("millrace.workers", "2", "bootstrap.servers", "k:1"))
                        .slots())
                .isEqualTo(64);
    }

    @ParameterizedTest
    @CsvSource({
        "millrace.port, 65536",
        "millrace.port, -1",
        "millrace.workers, 0",
        "millrace.slots, many",
        "millrace.memory, 100m",
        "millrace.memory, 999999999999t",
        "millrace.prot, 8088",
        "ksql.service.id, a/b",
        "listeners, ftp://127.0.0.1:8088",
        "listeners, 8088",
        "ksql.advertised.listener, https://node-1:8088"
    })
    void namesASettingThatItRefuses(String name, String value) {
        assertThatThrownBy(() -> ServerOptions.of(Map.of(name, value)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(name);
    }
}
