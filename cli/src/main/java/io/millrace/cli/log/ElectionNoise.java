package io.millrace.cli.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;

/**
 * Drops the error that the embedded broker logs when its controller registers before it has elected itself. That
 * happens after a crash, and the request is simply sent again.
 */
final class ElectionNoise extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
        for (IThrowableProxy cause = event.getThrowableProxy(); cause != null; cause = cause.getCause()) {
            if (event.getLoggerName().equals("kafka.server.ControllerApis")
                    && cause.getClassName().equals("org.apache.kafka.common.errors.NotControllerException")) {
                return FilterReply.DENY;
            }
        }
        return FilterReply.NEUTRAL;
    }
}
