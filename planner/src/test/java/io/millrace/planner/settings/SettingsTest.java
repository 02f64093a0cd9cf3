package io.millrace.planner.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "ksql.streams.", "ksql.streams.consumer.", "consumer."})
    void prefixesNameOneSetting(String prefix) {
        Settings settings = Settings.DEFAULTS.with(prefix + "auto.offset.reset", "earliest");

        assertThat(settings.overrides()).isEqualTo(Map.of("auto.offset.reset", "earliest"));
        assertThat(settings.without("auto.offset.reset").overrides()).isEmpty();
    }

    @Test
    void anOverrideHidesTheServersValueUntilUnset() {
        Settings server = Settings.ofServer(Map.of("ksql.streams.cache.max.bytes.buffering", "0", "not.ours", "x"));
        Settings request = server.with(Map.of("cache.max.bytes.buffering", 1024));

        assertThat(server.mergesUpdates()).isFalse();
        assertThat(request.mergesUpdates()).isTrue();
        assertThat(request.without("cache.max.bytes.buffering").mergesUpdates()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bootstrap.servers",
                "ksql.streams.producer.interceptor.classes",
                "ksql.extension.dir",
                "sasl.jaas.config",
                "ksql.insert.into.values.enabled"
            })
    void whatOnlyTheServerDecidesIsAcceptedAndDropped(String name) {
        assertThat(Settings.DEFAULTS.with(name, "false").entries()).isEqualTo(Settings.DEFAULTS.entries());
    }

    @Test
    void aMisspeltNameGetsASuggestion() {
        assertThatThrownBy(() -> Settings.DEFAULTS.with("ksql.streams.auto.ofset.reset", "earliest"))
                .isInstanceOfSatisfying(SqlException.class, error -> {
                    assertThat(error.code()).isEqualTo(ErrorCode.INVALID_SETTING);
                    assertThat(error.hint()).isEqualTo("Did you mean auto.offset.reset?");
                });
    }

    @Test
    void aBadValueIsRefused() {
        assertThatThrownBy(() -> Settings.DEFAULTS.with("auto.offset.reset", "none"))
                .hasMessage("'auto.offset.reset' must be 'earliest' or 'latest', not 'none'");
        assertThatThrownBy(() -> Settings.ofServer(Map.of("cache.max.bytes.buffering", "-1")))
                .hasMessageContaining("a whole number");
        assertThatThrownBy(() -> Settings.ofServer(Map.of("ksql.connect.url", "http://ann:sesame@localhost:8083")))
                .hasMessageEndingWith("without credentials, not '[hidden]'");
    }

    @Test
    void aRequestCanOnlyTightenABoundThatTheServerGives() {
        for (Setting bound : List.of(Setting.PULL_TIMEOUT_MILLIS, Setting.PULL_MEMORY_BYTES, Setting.STALL_MILLIS)) {
            Settings server = Settings.ofServer(Map.of(bound.key(), "500"));
            assertThat(server.with(bound.key(), "1").with(bound.key(), "500").get(bound))
                    .hasValue("500");
            assertThatThrownBy(() -> server.with(bound.key(), "501")).hasMessageContaining("cannot raise");
        }
        String timeout = Setting.PULL_TIMEOUT_MILLIS.key();
        assertThatThrownBy(() -> Settings.ofServer(Map.of(timeout, "500")).with(timeout, "0"))
                .hasMessageContaining("cannot raise");
        assertThat(Settings.ofServer(Map.of(timeout, "0")).with(timeout, "9").get(Setting.PULL_TIMEOUT_MILLIS))
                .hasValue("9");
    }

    @Test
    void theDenylistCoversEverySpelling() {
        Settings settings =
                Settings.ofServer(Map.of("ksql.properties.overrides.denylist", "acks, ksql.streams.auto.offset.reset"));

        assertThatThrownBy(() -> settings.with("consumer.auto.offset.reset", "latest"))
                .hasMessageContaining("does not let a request set");
    }
}
