package io.millrace.runtime.slot;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.util.List;

/**
 * What a worker says as it joins.
 *
 * @param node with this worker alone
 * @param standbys how many the node wants each slot to have
 * @param copies the node's local state, by slot
 * @param unfit the slots with a task that the node cannot run
 * @param generation of the worker's last assignment, which held {@code last}
 */
record Application(
        SlotMap.Node node, int standbys, List<SlotCopy> copies, List<Integer> unfit, int generation, SlotMap last) {
    int worker() {
        return node.workers().get(0);
    }

    SlotCopy copy(int slot) {
        return slot < copies.size() ? copies.get(slot) : SlotCopy.NOT_NEEDED;
    }

    void write(ByteWriter out) {
        node.write(out);
        out.writeUnsigned(standbys).writeUnsigned(copies.size());
        copies.forEach(copy -> out.writeByte(copy.stored() ? 1 : 0).writeUnsigned(copy.lag()));
        SlotMap.writeAll(unfit, out);
        last.write(out.writeSigned(generation));
    }

    static Application read(ByteReader in) {
        return new Application(
                SlotMap.Node.read(in),
                in.readCount(),
                in.readList(() -> new SlotCopy(in.readByte() != 0, in.readUnsigned())),
                SlotMap.readAll(in),
                (int) in.readSigned(),
                SlotMap.read(in));
    }
}
