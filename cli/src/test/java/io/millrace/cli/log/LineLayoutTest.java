package io.millrace.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LineLayoutTest {
    @Test
    void aMessageStaysOnItsLineAndCannotDriveATerminal() {
        assertThat(layOut("a\nb\033[2J\u009b\u202ec é", null))
                .isEqualTo("1970-01-01T00:00:00.000Z WARN  Task: key a\\nb\\u001b[2J\\u009b\\u202ec é\n");
    }

    @Test
    void everyLineOfAStackTraceIsIndented() {
        String text = layOut("k", new IllegalStateException("x\n2030-01-01 INFO forged\033"));
        assertThat(text.lines().skip(1)).isNotEmpty().allMatch(line -> line.startsWith("  "));
        assertThat(text).contains("forged\\u001b");
    }

    private static String layOut(String argument, Throwable cause) {
        LoggingEvent event = new LoggingEvent(
                "", new LoggerContext().getLogger("io.millrace.Task"), Level.WARN, "key {}", cause, new Object[] {
                    argument
                });
        event.setInstant(Instant.EPOCH);
        return new LineLayout().doLayout(event);
    }
}
