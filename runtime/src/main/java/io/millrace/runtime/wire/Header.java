package io.millrace.runtime.wire;

import io.millrace.runtime.row.ByteReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A header of a Kafka record. */
public record Header(String name, byte @Nullable [] value) {
    /** Of all their names and values. */
    public static int sizeBytes(List<Header> headers) {
        int size = 0;
        for (int i = 0; i < headers.size(); i++) {
            byte[] value = headers.get(i).value();
            size += headers.get(i).name().length() + (value == null ? 0 : value.length);
        }
        return size;
    }

    /** As repartition records and stored rows hold it. */
    public static Header read(ByteReader in) {
        return new Header(in.readString(), in.readByte() == 0 ? null : in.readSized());
    }
}
