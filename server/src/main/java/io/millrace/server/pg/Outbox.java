package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.server.pg.dialect.PgType;
import java.util.List;

/** The server's messages, gathered until they are sent. Each is a type byte, a length that counts itself, and a body. */
final class Outbox {
    private final ByteWriter bytes = new ByteWriter();
    private int lengthAt;

    Outbox begin(char type) {
        lengthAt = bytes.writeByte(type).length();
        return int32(0);
    }

    void end() {
        Bytes.setInt(bytes.array(), lengthAt, bytes.length() - lengthAt);
    }

    void empty(char type) {
        begin(type).end();
    }

    Outbox int8(int value) {
        bytes.writeByte(value);
        return this;
    }

    Outbox int16(int value) {
        return int8(value >> 8).int8(value);
    }

    Outbox int32(int value) {
        bytes.writeInt(value);
        return this;
    }

    Outbox raw(byte[] source, int offset, int length) {
        bytes.write(source, offset, length);
        return this;
    }

    Outbox text(String text) {
        bytes.write(text.getBytes(UTF_8));
        return this;
    }

    /** Ended by a zero byte, so one within it, which would let the rest pass for other fields, is replaced. */
    Outbox string(String text) {
        return text(text.replace('\0', '\uFFFD')).int8(0);
    }

    void setting(String name, String value) {
        begin('S').string(name).string(value).end();
    }

    /** @param columns none if the statement gives no rows */
    void describe(List<Column> columns, Formats formats) {
        if (columns.isEmpty()) {
            empty('n');
            return;
        }
        begin('T').int16(columns.size());
        for (int at = 0; at < columns.size(); at++) {
            SqlType type = columns.get(at).type();
            string(columns.get(at).name()).int32(0).int16(0).int32(PgType.oidOf(type));
            int16(PgType.of(type).size()).int32(PgType.modifierOf(type)).int16(formats.isBinary(at) ? 1 : 0);
        }
        end();
    }

    /** @param severity ERROR, FATAL, or for what is no failure WARNING or NOTICE */
    void report(String severity, Problem problem) {
        begin(severity.equals("ERROR") || severity.equals("FATAL") ? 'E' : 'N');
        int8('S').string(severity).int8('V').string(severity).int8('C').string(problem.sqlState);
        int8('M').string(String.valueOf(problem.getMessage()));
        if (problem.hint != null) {
            int8('H').string(problem.hint);
        }
        if (problem.position > 0) {
            int8('P').string(Integer.toString(problem.position));
        }
        if (Prepared.STALE.equals(problem.getMessage())) {
            int8('R').string("RevalidateCachedQuery"); // By this, drivers know to prepare the statement again.
        }
        int8(0).end();
    }

    int size() {
        return bytes.length();
    }

    byte[] take() {
        byte[] taken = bytes.toArray();
        bytes.clear();
        return taken;
    }
}
