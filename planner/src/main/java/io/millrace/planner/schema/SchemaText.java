package io.millrace.planner.schema;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A schema as a registry holds it, with all that it refers to. */
public record SchemaText(Language language, String text, List<Reference> references) {
    /** Every task and request that uses a schema parses it. {@link ProtoFiles} keeps its own. */
    private static final Map<SchemaText, Shape> SHAPES = Collections.synchronizedMap(new WeakHashMap<>());

    /** The name is what the referring schema calls it: a type, an import path or a URL */
    public record Reference(String name, String subject, int version, SchemaText schema) {}

    /** Parses it. A Protobuf file gives the message of this full name, or else its first. */
    public Shape shape(@Nullable String message) {
        Shape shape = SHAPES.get(this);
        if (shape == null) {
            shape = parse(message);
            if (language != Language.PROTOBUF) {
                SHAPES.put(this, shape);
            }
        }
        return shape;
    }

    private Shape parse(@Nullable String message) {
        try {
            return switch (language) {
                case AVRO -> AvroShapes.of(AvroShapes.parse(this));
                case PROTOBUF -> new ProtoShapes().of(ProtoFiles.message(ProtoFiles.parse(this), message));
                case JSON -> JsonShapes.of(this);
            };
        } catch (StackOverflowError e) {
            throw new SchemaException("the schema is nested too deeply");
        }
    }

    /** What it refers to, directly or not, by name. Each comes after those that it needs. */
    Map<String, SchemaText> dependencies() {
        Map<String, SchemaText> all = new LinkedHashMap<>();
        collect(all);
        return all;
    }

    private void collect(Map<String, SchemaText> all) {
        for (Reference reference : references) {
            if (!all.containsKey(reference.name())) {
                reference.schema().collect(all);
                all.put(reference.name(), reference.schema());
            }
        }
    }
}
