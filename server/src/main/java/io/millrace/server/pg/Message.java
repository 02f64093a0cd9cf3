package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** A message from the client, read from its start to its end. The first of a connection has the type 0. */
record Message(char type, ByteBuffer body) {
    private ByteBuffer need(int bytes) {
        if (bytes < 0 || body.remaining() < bytes) {
            throw new Problem(Problem.PROTOCOL_VIOLATION, "the message ends too soon");
        }
        return body;
    }

    char letter() {
        return (char) need(1).get();
    }

    /** Two bytes, without a sign. */
    int count() {
        return need(Short.BYTES).getChar();
    }

    int int32() {
        return need(Integer.BYTES).getInt();
    }

    /** A length and that many bytes, or -1 for NULL. */
    @Nullable
    ByteBuffer value() {
        int length = int32();
        return length == -1 ? null : bytes(length);
    }

    private ByteBuffer bytes(int length) {
        ByteBuffer slice = need(length).slice(body.position(), length);
        body.position(body.position() + length);
        return slice;
    }

    String string() {
        int length = 0;
        while (length < body.remaining() && body.get(body.position() + length) != 0) {
            length++;
        }
        String text = length == 0 ? "" : utf8(bytes(length));
        letter();
        return text;
    }

    static String utf8(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes.duplicate()).toString();
        } catch (CharacterCodingException e) {
            throw new Problem("22021", "the text is not valid UTF-8, which is the only encoding that Millrace speaks");
        }
    }
}
