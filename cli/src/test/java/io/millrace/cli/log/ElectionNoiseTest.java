package io.millrace.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.spi.FilterReply;
import java.util.concurrent.CompletionException;
import kafka.server.ControllerApis;
import org.apache.kafka.common.errors.NotControllerException;
import org.junit.jupiter.api.Test;

class ElectionNoiseTest {
    private static FilterReply decide(Class<?> source, Throwable cause) {
        return new ElectionNoise()
                .decide(new LoggingEvent(
                        "",
                        new LoggerContext().getLogger(source),
                        Level.ERROR,
                        "",
                        new CompletionException(cause),
                        null));
    }

    @Test
    void dropsOnlyTheControllersOwnRefusal() {
        assertThat(decide(ControllerApis.class, new NotControllerException(""))).isEqualTo(FilterReply.DENY);
        assertThat(decide(ControllerApis.class, new IllegalStateException())).isEqualTo(FilterReply.NEUTRAL);
        assertThat(decide(Logging.class, new NotControllerException(""))).isEqualTo(FilterReply.NEUTRAL);
    }
}
