package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import org.jspecify.annotations.Nullable;

/** A header of a Kafka record. */
public record Header(String name, byte @Nullable [] value) {
    /** As repartition records and stored rows hold it. */
    public static Header read(ByteReader in) {
        return new Header(in.readString(), in.readByte() == 0 ? null : in.readSized());
    }
}
