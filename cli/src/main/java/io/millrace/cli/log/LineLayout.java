package io.millrace.cli.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import io.millrace.cli.console.Printable;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** One line per event. Only a stack trace adds more, and those are indented, so no message can pose as an event. */
final class LineLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @Override
    public String doLayout(ILoggingEvent event) {
        String logger = event.getLoggerName();
        StringBuilder out = new StringBuilder(String.format(
                Locale.ROOT,
                "%s %-5s %s: %s\n",
                TIME.format(event.getInstant()),
                event.getLevel(),
                logger.substring(logger.lastIndexOf('.') + 1),
                Printable.line(String.valueOf(event.getFormattedMessage()))));
        if (event.getThrowableProxy() != null) {
            out.append(Printable.lines(ThrowableProxyUtil.asString(event.getThrowableProxy()))
                    .indent(2));
        }
        return out.toString();
    }
}
