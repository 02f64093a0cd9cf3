package io.millrace.client;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A program's values to and from the JSON of the HTTP API, where a timestamp is in UTC and has no zone. */
final class JavaJson {
    private static final ObjectMapper MAPPER = mapper();

    private JavaJson() {}

    private static ObjectMapper mapper() {
        SimpleModule times = new SimpleModule();
        asText(times, LocalDate.class, LocalDate::toString, LocalDate::parse);
        asText(times, LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME::format, LocalTime::parse);
        asText(
                times,
                Instant.class,
                time -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time.atOffset(ZoneOffset.UTC)),
                text -> LocalDateTime.parse(text).toInstant(ZoneOffset.UTC));
        return JsonMapper.builder()
                .addModule(times)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .build();
    }

    private static <T> void asText(
            SimpleModule module, Class<T> type, Function<T, String> printer, Function<String, T> parser) {
        module.addSerializer(type, new JsonSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                out.writeString(printer.apply(value));
            }
        });
        module.addDeserializer(type, new JsonDeserializer<>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                try {
                    return parser.apply(in.getText());
                } catch (DateTimeException unfit) {
                    throw context.weirdStringException(in.getText(), type, unfit.getMessage());
                }
            }
        });
    }

    static JsonNode toJson(@Nullable Object value) {
        return MAPPER.valueToTree(value);
    }

    /** By way of text, in which {@link Json} has left each number as the server wrote it. */
    static <T> @Nullable T fromJson(JsonNode value, Class<T> type) {
        try {
            return MAPPER.readValue(value.toString(), type);
        } catch (JsonProcessingException unfit) {
            throw new IllegalArgumentException(unfit.getOriginalMessage(), unfit);
        }
    }
}
