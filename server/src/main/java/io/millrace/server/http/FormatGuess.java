package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.millrace.runtime.format.CitedPayloads;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.row.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the keys or the values of a topic in the likeliest format that all of them so far can be read in. */
final class FormatGuess {
    private static final ObjectMapper STRICT = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private enum Format {
        AVRO,
        PROTOBUF,
        JSON_SR,
        JSON,
        KAFKA_STRING,
        KAFKA_INT,
        KAFKA_BIGINT,
        KAFKA_DOUBLE
    }

    private final Set<Format> possible = EnumSet.allOf(Format.class);
    private final WriterSchemas schemas;
    private boolean seen;

    FormatGuess(WriterSchemas schemas) {
        this.schemas = schemas;
    }

    /** One line, whatever the bytes are. */
    String show(@Nullable ByteBuffer bytes) {
        if (bytes == null) {
            return "<null>";
        }
        seen = true;
        String text = text(bytes);
        byte[] copy = new ByteWriter().write(bytes).toArray();
        CitedPayloads.Shown cited = CitedPayloads.show(copy, schemas).orElse(null);
        List<Format> fitting = Stream.of(Format.values())
                .filter(format -> fits(format, text, bytes.remaining(), cited))
                .toList();
        possible.retainAll(fitting);
        Format format =
                Stream.concat(possible.stream(), fitting.stream()).findFirst().orElse(null);
        if (format == null) {
            return "0x" + HexFormat.of().formatHex(copy);
        }
        return switch (format) {
            case AVRO, PROTOBUF, JSON_SR -> oneLine(requireNonNull(cited).json());
            case JSON, KAFKA_STRING -> oneLine(requireNonNull(text));
            case KAFKA_INT -> Integer.toString(bytes.getInt(bytes.position()));
            case KAFKA_BIGINT -> Long.toString(bytes.getLong(bytes.position()));
            case KAFKA_DOUBLE -> Double.toString(bytes.getDouble(bytes.position()));
        };
    }

    private static String oneLine(String text) {
        return text.replace("\n", "\\n").replace("\r", "\\r");
    }

    private static boolean fits(Format format, @Nullable String text, int length, CitedPayloads.@Nullable Shown cited) {
        return switch (format) {
            case AVRO, PROTOBUF, JSON_SR ->
                cited != null && cited.format().equals(format.name()) && isJson(cited.json());
            case JSON -> text != null && isJson(text);
            case KAFKA_STRING -> text != null;
            case KAFKA_INT -> length == Integer.BYTES;
            case KAFKA_BIGINT, KAFKA_DOUBLE -> length == Long.BYTES;
        };
    }

    /** Null unless the bytes are UTF-8 with no control characters but tabs and line breaks. */
    private static @Nullable String text(ByteBuffer bytes) {
        try {
            String text = UTF_8.newDecoder().decode(bytes.duplicate()).toString();
            return text.chars().anyMatch(c -> Character.isISOControl(c) && "\t\n\r".indexOf(c) < 0) ? null : text;
        } catch (CharacterCodingException e) {
            return null;
        }
    }

    private static boolean isJson(String text) {
        try {
            return !STRICT.readTree(text).isMissingNode();
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        if (!seen || possible.isEmpty()) {
            return seen ? "unknown or mixed" : "unknown, since all are null";
        }
        return possible.stream().map(Format::name).collect(Collectors.joining(" or "));
    }
}
