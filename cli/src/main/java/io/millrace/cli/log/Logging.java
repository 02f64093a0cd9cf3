package io.millrace.cli.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.FileAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Logback's settings, found as a service. They are code because parsing XML would slow every start. */
public final class Logging extends ContextAwareBase implements Configurator {
    /** These warn about what they then retry. Millrace reports what matters, in its own terms. */
    private static final List<String> CHATTY = List.of("kafka", "org.apache.kafka", "state.change.logger", "io.netty");

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        if (System.getProperty("logback.configurationFile") != null
                || Logging.class.getResource("/logback-test.xml") != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
        CHATTY.forEach(name -> loggers.getLogger(name).setLevel(Level.ERROR));
        loggers.getLogger("io.millrace").setLevel(Level.toLevel(System.getenv("MILLRACE_LOG_LEVEL"), Level.INFO));
        ConsoleAppender<ILoggingEvent> standardError = new ConsoleAppender<>();
        standardError.setTarget("System.err");
        replaceAppender(loggers, standardError);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    /** Sends all later events to the file instead of standard error. */
    public static void redirectTo(Path file) {
        FileAppender<ILoggingEvent> appender = new FileAppender<>();
        appender.setFile(file.toString());
        replaceAppender((LoggerContext) LoggerFactory.getILoggerFactory(), appender);
    }

    private static void replaceAppender(LoggerContext loggers, OutputStreamAppender<ILoggingEvent> appender) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(loggers);
        encoder.setCharset(StandardCharsets.UTF_8);
        encoder.setLayout(new LineLayout());
        encoder.start();
        appender.setName("millrace");
        appender.setContext(loggers);
        appender.setEncoder(encoder);
        appender.addFilter(new ElectionNoise());
        appender.start();
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(appender);
    }
}
