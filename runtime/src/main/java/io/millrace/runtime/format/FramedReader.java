package io.millrace.runtime.format;

import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads payloads that cite the schema they were written with, each by a reader made for that schema.
 *
 * <pre>
 * payload   0, id (4 bytes), data
 * or header 0, id (4 bytes) or 1, GUID (16 bytes); then Protobuf's message indexes. The payload is only the data
 * </pre>
 */
public final class FramedReader implements PayloadReader {
    public static final String KEY_HEADER = "__key_schema_id";
    public static final String VALUE_HEADER = "__value_schema_id";

    static final int PREFIX_BYTES = 5;

    private static final int GUID_PREFIX_BYTES = 17;
    private static final int MAX_READERS = 256;

    private final Registered own;
    private final WriterSchemas schemas;
    private final Function<SchemaText, PayloadReader> readerFor;
    private final Map<Object, PayloadReader> readers = new HashMap<>();
    private int lastId;
    private @Nullable PayloadReader last;

    /** @param own the schema of the stream or table, for which no registry need be asked */
    public FramedReader(Registered own, WriterSchemas schemas, Function<SchemaText, PayloadReader> readerFor) {
        this.own = own;
        this.schemas = schemas;
        this.readerFor = readerFor;
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        if (length < PREFIX_BYTES || bytes[offset] != 0) {
            throw new FormatException(
                    "it does not start with a zero byte and a schema id, as a registry's serializers write");
        }
        int id = Bytes.getInt(bytes, offset + 1);
        if (last == null || id != lastId) {
            last = reader(id);
            lastId = id;
        }
        last.read(bytes, offset + PREFIX_BYTES, length - PREFIX_BYTES, row);
    }

    @Override
    public void readCited(byte[] header, byte[] bytes, int offset, int length, Row row) {
        boolean byGuid = header.length >= GUID_PREFIX_BYTES && header[0] == 1;
        if (!byGuid && (header.length < PREFIX_BYTES || header[0] != 0)) {
            throw new FormatException("its header holds neither the id nor the GUID of a schema");
        }
        PayloadReader reader =
                reader(byGuid ? new UUID(Bytes.getLong(header, 1), Bytes.getLong(header, 9)) : Bytes.getInt(header, 1));
        int prefix = byGuid ? GUID_PREFIX_BYTES : PREFIX_BYTES;
        byte[] data = new ByteWriter()
                .write(header, prefix, header.length - prefix)
                .write(bytes, offset, length)
                .toArray();
        reader.read(data, 0, data.length, row);
    }

    private PayloadReader reader(Object citation) {
        if (readers.size() > MAX_READERS) {
            readers.clear();
        }
        return readers.computeIfAbsent(citation, this::create);
    }

    private PayloadReader create(Object citation) {
        if (citation instanceof Integer id && id <= Registered.NO_ID) {
            throw new FormatException("no schema has the id " + id);
        }
        Language language = own.schema().language();
        // JSON names its own fields, so it is read without asking the registry.
        SchemaText schema = citation.equals(own.id()) || language == Language.JSON
                ? own.schema()
                : schemas.get(citation.toString());
        String problem = "it is " + schema.language() + ", not " + language;
        if (schema.language() == language) {
            try {
                return readerFor.apply(schema);
            } catch (SchemaException e) {
                problem = e.getMessage();
            }
        }
        FormatException unusable = new FormatException("its schema " + citation + " cannot be used: " + problem);
        return (bytes, offset, length, row) -> {
            throw unusable;
        };
    }
}
