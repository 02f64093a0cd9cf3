package io.millrace.server.pg;

import java.util.ArrayList;
import java.util.List;

/** Which of a list of values are binary and not text. No code means all text, and a single one stands for all. */
record Formats(List<Boolean> codes) {
    static final Formats TEXT = new Formats(List.of());

    static Formats read(Message message) {
        int count = message.count();
        List<Boolean> codes = new ArrayList<>(count);
        while (codes.size() < count) {
            int code = message.count();
            if (code > 1) {
                throw new Problem(Problem.PROTOCOL_VIOLATION, "there is no format " + code);
            }
            codes.add(code == 1);
        }
        return new Formats(codes);
    }

    void requireFits(int values) {
        if (codes.size() > 1 && codes.size() != values) {
            throw new Problem(
                    Problem.PROTOCOL_VIOLATION, codes.size() + " formats were given for " + values + " values");
        }
    }

    boolean isBinary(int index) {
        return !codes.isEmpty() && codes.get(codes.size() == 1 ? 0 : index);
    }
}
