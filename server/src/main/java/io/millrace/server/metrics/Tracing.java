package io.millrace.server.metrics;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.runtime.cluster.Telemetry;
import io.millrace.server.boot.StartupException;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Spans for requests and for traced records, sent by OTLP. Thread-safe. */
public final class Tracing implements AutoCloseable {
    /** A backlog of traced records must cost neither the heap nor the throughput. The rest keep their header. */
    private static final int MOST_SPANS_PER_TRANSACTION = 1_000;

    private static final List<String> ENDPOINTS =
            List.of("otel.exporter.otlp.endpoint", "otel.exporter.otlp.traces.endpoint");
    private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();

    private static final TextMapGetter<UnaryOperator<@Nullable String>> HEADERS =
            (headers, name) -> headers == null ? null : headers.apply(name);

    /** A request that is being served. */
    public interface Request {
        void end(String route, int status);
    }

    private final OpenTelemetrySdk sdk;
    private final Tracer tracer;

    private Tracing(OpenTelemetrySdk sdk) {
        this.sdk = sdk;
        this.tracer = sdk.getTracer("io.millrace");
    }

    /**
     * Takes OpenTelemetry's own settings, from the server's and from the environment. Null unless they name a collector.
     *
     * @throws StartupException if they are malformed
     */
    public static @Nullable Tracing open(Map<String, String> settings, String nodeId) {
        if (ENDPOINTS.stream()
                .allMatch(name -> settings.getOrDefault(name, System.getenv().getOrDefault(variable(name), ""))
                        .isEmpty())) {
            return null;
        }
        Map<String, String> own = new HashMap<>(settings);
        own.keySet().removeIf(name -> !name.startsWith("otel."));
        try {
            return new Tracing(AutoConfiguredOpenTelemetrySdk.builder()
                    .addPropertiesSupplier(() -> Map.of(
                            "otel.service.name", "millrace",
                            "otel.exporter.otlp.protocol", "http/protobuf",
                            "otel.metrics.exporter", "none",
                            "otel.logs.exporter", "none"))
                    .addPropertiesCustomizer(unused -> own)
                    .addResourceCustomizer((resource, unused) -> resource.toBuilder()
                            .put("service.instance.id", nodeId)
                            .build())
                    .disableShutdownHook()
                    .build()
                    .getOpenTelemetrySdk());
        } catch (ConfigurationException e) {
            throw new StartupException("Cannot start tracing: " + e.getMessage(), e);
        }
    }

    private static String variable(String setting) {
        return setting.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    /** It continues the trace that the request's headers name, if any. */
    public Request request(String method, UnaryOperator<@Nullable String> headers) {
        Span span = tracer.spanBuilder(method)
                .setParent(W3C.extract(Context.root(), headers, HEADERS))
                .setSpanKind(SpanKind.SERVER)
                .setAttribute("http.request.method", method)
                .startSpan();
        return (route, status) -> span.updateName(method + " " + route)
                .setAttribute("http.route", route)
                .setAttribute("http.response.status_code", status)
                .setStatus(status >= 500 ? StatusCode.ERROR : StatusCode.UNSET)
                .end();
    }

    /** Gives each result of a sampled trace a span, which lasts until its transaction ends, and names that in its header. */
    Telemetry.Publication publish() {
        List<Span> spans = new ArrayList<>();
        return new Telemetry.Publication() {
            @Override
            public byte[] trace(String queryId, String topic, int partition, byte[] traceparent) {
                Span span =
                        spans.size() < MOST_SPANS_PER_TRANSACTION ? follow(queryId, traceparent) : Span.getInvalid();
                if (!span.isRecording()) {
                    return traceparent;
                }
                spans.add(span.setAttribute("messaging.system", "kafka")
                        .setAttribute("messaging.destination.name", topic)
                        .setAttribute("messaging.destination.partition.id", Integer.toString(partition)));
                Map<String, String> headers = new HashMap<>();
                W3C.inject(Context.root().with(span), null, (unused, name, value) -> headers.put(name, value));
                return Objects.requireNonNull(headers.get(Telemetry.TRACE_HEADER))
                        .getBytes(US_ASCII);
            }

            @Override
            public void end(boolean committed) {
                spans.forEach(span -> span.setStatus(committed ? StatusCode.UNSET : StatusCode.ERROR)
                        .end());
            }
        };
    }

    private Span follow(String queryId, byte[] traceparent) {
        Context parent = W3C.extract(
                Context.root(),
                name -> name.equals(Telemetry.TRACE_HEADER) ? new String(traceparent, US_ASCII) : null,
                HEADERS);
        return Span.fromContext(parent).getSpanContext().isSampled()
                ? tracer.spanBuilder("process " + queryId)
                        .setParent(parent)
                        .setSpanKind(SpanKind.PRODUCER)
                        .setAttribute("millrace.query.id", queryId)
                        .startSpan()
                : Span.getInvalid();
    }

    /** Sends the spans that are left. */
    @Override
    public void close() {
        sdk.close();
    }
}
