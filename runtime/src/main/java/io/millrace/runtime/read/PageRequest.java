package io.millrace.runtime.read;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.List;

/**
 * Asks a holder for the next rows of a fragment. It says all that there is to know, so it can be sent again, to any
 * holder. The fields travel in this order, after a version byte.
 *
 * @param cluster tells a node of another cluster, which has come to listen at a known address, to refuse
 * @param query the number of the query that keeps the table
 * @param plan a {@link Fragment.Plan}
 * @param arguments as {@link RowCodec} values
 * @param limit the most rows that are still wanted
 * @param lease from the last page, if this node gave it; else 0
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PageRequest(
        String cluster,
        int query,
        byte[] plan,
        byte[] arguments,
        boolean standbys,
        List<Long> floors,
        long limit,
        long lease,
        Bookmark from) {
    private static final int VERSION = 1;

    static PageRequest of(String cluster, Demand demand, long limit, long lease, Bookmark from) {
        Fragment fragment = demand.fragment();
        byte[] arguments = fragment.argumentCodec
                .write(demand.arguments(), new ByteWriter())
                .toArray();
        return new PageRequest(
                cluster,
                fragment.keeper.number(),
                fragment.json(),
                arguments,
                demand.standbys(),
                demand.floors(),
                limit,
                lease,
                from);
    }

    byte[] encode() {
        ByteWriter out =
                new ByteWriter().writeByte(VERSION).writeString(cluster).writeUnsigned(query);
        out.writeSized(plan).writeSized(arguments).writeByte(standbys ? 1 : 0).writeUnsigned(floors.size());
        floors.forEach(out::writeSigned);
        from.write(out.writeUnsigned(limit).writeLong(lease));
        return out.toArray();
    }

    /** @throws IllegalArgumentException if the bytes are not a request of this version */
    static PageRequest decode(byte[] bytes) {
        try {
            ByteReader in = new ByteReader().reset(bytes);
            if (in.readByte() != VERSION) {
                throw new IllegalArgumentException("the request has a version that this node does not know");
            }
            return new PageRequest(
                    in.readString(),
                    in.readCount(),
                    in.readSized(),
                    in.readSized(),
                    in.readByte() != 0,
                    in.readList(in::readSigned),
                    in.readUnsigned(),
                    in.readLong(),
                    Bookmark.read(in));
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            throw new IllegalArgumentException("the request is malformed", e);
        }
    }

    Demand demand(Fragment fragment) {
        Row values = new Row(fragment.plan.parameters().size());
        fragment.argumentCodec.read(new ByteReader().reset(arguments), values);
        return new Demand(fragment, values, standbys, floors);
    }
}
