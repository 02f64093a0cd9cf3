package io.millrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class EnvironmentSettingsTest {
    @Test
    void takesAKsqlDbContainersEnvironment() {
        assertThat(EnvironmentSettings.of(Map.of(
                        "KSQL_BOOTSTRAP_SERVERS", "kafka:9092",
                        "KSQL_KSQL_SERVICE_ID", "loses_",
                        "KSQL_A__B___C", "x",
                        "KSQL_HEAP_OPTS", "-Xmx1g",
                        "KSQL_OPTS", "-Xss1m -Dksql.service.id=wins_  -Dlisteners=http://127.0.0.1:1",
                        "PATH", "/bin")))
                .isEqualTo(Map.of(
                        "bootstrap.servers", "kafka:9092",
                        "ksql.service.id", "wins_",
                        "a_b-c", "x",
                        "listeners", "http://127.0.0.1:1"));
    }

    @Test
    void millracesOwnWin() {
        assertThat(EnvironmentSettings.of(
                        Map.of("KSQL_KSQL_SERVICE_ID", "a", "MILLRACE_SERVICE_ID", "b", "MILLRACE_DATA_DIR", "/data")))
                .isEqualTo(Map.of("ksql.service.id", "b", "millrace.data.dir", "/data"));
    }

    @Test
    void ignoresWhatIsNoSetting() {
        assertThat(EnvironmentSettings.of(Map.of(
                        "MILLRACE_PORT", "tcp://10.0.0.1:8088",
                        "MILLRACE_PORT_8088_TCP_ADDR", "10.0.0.1",
                        "MILLRACE_SERVICE_HOST", "10.0.0.1",
                        "MILLRACE_JAVA_OPTS", "-Xss1m",
                        "MILLRACE_VERSION", "1",
                        "MILLRACE_MEMORY", "")))
                .isEmpty();
    }
}
