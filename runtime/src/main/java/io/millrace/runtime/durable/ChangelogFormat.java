package io.millrace.runtime.durable;

import io.millrace.runtime.state.Change;
import io.millrace.runtime.task.TaskFailure;
import java.nio.ByteBuffer;

/**
 * A changelog record is one entry of a task's store, in the task's partition. Its key is a version byte and the
 * store's key; its value is the store's value, or null for a deletion.
 */
final class ChangelogFormat {
    private static final byte VERSION = 1;

    private ChangelogFormat() {}

    static byte[] key(Change change) {
        byte[] key = new byte[1 + change.key().length];
        key[0] = VERSION;
        System.arraycopy(change.key(), 0, key, 1, change.key().length);
        return key;
    }

    /** Moves the buffer past the version. */
    static ByteBuffer storeKey(ByteBuffer key) {
        byte version = key.get();
        if (version != VERSION) {
            throw new TaskFailure(
                    "its changelog has format " + version + ", which needs a newer Millrace on this node");
        }
        return key;
    }
}
