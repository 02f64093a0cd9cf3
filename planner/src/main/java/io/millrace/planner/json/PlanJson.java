package io.millrace.planner.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of plans, expressions, types and catalog changes, and of any record made of them.
 *
 * <p>A record is an object of its components. A member of a sealed interface also has its simple name under
 * {@code "@"}, so moving it to another package changes nothing; to rename it, keep the old name with
 * {@code @JsonTypeName}. Reading is strict: what a newer version wrote is refused rather than half understood.
 */
public final class PlanJson {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new SealedTypes())
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .enable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                    DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private PlanJson() {}

    /** UTF-8. Equal values give equal bytes. */
    public static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("cannot write a " + value.getClass().getSimpleName(), e);
        }
    }

    /** Whether {@link #write} would give at most this many bytes, nested no deeper than can be read. It stops early. */
    public static boolean fits(Object value, int maxBytes) {
        try {
            MAPPER.writeValue(new BoundedOutput(maxBytes), value);
            return true;
        } catch (IOException e) {
            if (e instanceof StreamConstraintsException || e.getCause() instanceof StreamConstraintsException) {
                return false;
            }
            throw new IllegalStateException("cannot write a " + value.getClass().getSimpleName(), e);
        }
    }

    /**
     * Reads what {@link #write} wrote.
     *
     * @throws IOException if the JSON is malformed, or has an unknown type, or an unknown or missing field
     */
    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        T value = MAPPER.readValue(json, type);
        if (value == null) {
            throw new IOException("expected a " + type.getSimpleName() + " but found null");
        }
        return value;
    }

    /** Every member of a sealed interface that is of this kind, anywhere in a value. */
    public static <T> List<T> findAll(Object value, Class<T> kind) {
        List<T> found = new ArrayList<>();
        Deque<JsonNode> left = new ArrayDeque<>(List.of(MAPPER.<JsonNode>valueToTree(value)));
        for (JsonNode node = left.poll(); node != null; node = left.poll()) {
            if (kind.getSimpleName().equals(node.path("@").textValue())) {
                found.add(MAPPER.convertValue(node, kind));
            }
            node.forEach(left::add);
        }
        return found;
    }

    /** Discards bytes until there are too many. */
    private static final class BoundedOutput extends OutputStream {
        private long room;

        BoundedOutput(int maxBytes) {
            this.room = maxBytes;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[1], 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            room -= length;
            if (room < 0) {
                throw new StreamConstraintsException("too long");
            }
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "@")
    private interface Named {}

    /** Treats each sealed interface as if it listed its members in annotations. */
    private static final class SealedTypes extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;
        private static final JsonTypeInfo.Value BY_NAME =
                JsonTypeInfo.Value.from(Named.class.getAnnotation(JsonTypeInfo.class));

        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            return annotated instanceof AnnotatedClass && inSealedHierarchy(annotated.getRawType())
                    ? BY_NAME
                    : super.findPolymorphicTypeInfo(config, annotated);
        }

        @Override
        public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
            return annotated instanceof AnnotatedClass && isSealedInterface(annotated.getRawType())
                    ? Arrays.stream(annotated.getRawType().getPermittedSubclasses())
                            .map(NamedType::new)
                            .toList()
                    : super.findSubtypes(annotated);
        }

        @Override
        public String findTypeName(AnnotatedClass annotated) {
            String kept = super.findTypeName(annotated);
            return kept != null ? kept : annotated.getRawType().getSimpleName();
        }

        private static boolean inSealedHierarchy(Class<?> type) {
            return isSealedInterface(type)
                    || Arrays.stream(type.getInterfaces()).anyMatch(SealedTypes::isSealedInterface);
        }

        private static boolean isSealedInterface(Class<?> type) {
            return type.isInterface()
                    && type.isSealed()
                    && type.getPackageName().startsWith("io.millrace.");
        }
    }
}
