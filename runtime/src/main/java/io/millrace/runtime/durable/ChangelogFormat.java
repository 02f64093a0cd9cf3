package io.millrace.runtime.durable;

import io.millrace.runtime.state.Changes;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.runtime.wire.RecordBlock;

/**
 * A changelog record is one entry of a task's store, in the task's partition. Its key is a version byte and the
 * store's key; its value is the store's value, or null for a deletion.
 */
final class ChangelogFormat {
    private static final byte VERSION = 1;

    static final byte[] KEY_PREFIX = {VERSION};

    private ChangelogFormat() {}

    static void read(RecordBlock block, int record, Changes into) {
        byte[] bytes = block.bytes();
        int keyAt = block.keyAt(record);
        if (block.keyLength(record) < 1) {
            throw new TaskFailure("its changelog has a record without a key, which Millrace did not write");
        }
        if (bytes[keyAt] != VERSION) {
            throw new TaskFailure(
                    "its changelog has format " + bytes[keyAt] + ", which needs a newer Millrace on this node");
        }
        into.append(
                bytes, keyAt + 1, block.keyLength(record) - 1, bytes, block.valueAt(record), block.valueLength(record));
    }
}
