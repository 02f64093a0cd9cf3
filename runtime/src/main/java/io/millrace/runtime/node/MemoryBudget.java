package io.millrace.runtime.node;

import io.millrace.runtime.task.Outgoing;

/**
 * How a node's memory is shared out. The launcher sizes the heap by the same rule as here, and what neither the heap nor
 * the database gets is left for the JVM itself and for network buffers.
 */
record MemoryBudget(long totalBytes, int workers) {
    /** A larger epoch merges little more, and takes long to publish. */
    private static final long MAX_EPOCH_BYTES = 96 << 20;

    private static final long MAX_SEND_BUFFER_BYTES = 32 << 20;

    /** What a JVM that runs a node takes beyond its heap, whatever the load, with some room for malloc's waste. */
    private static final long JVM_BYTES = 320 << 20;

    private long heapBytes() {
        return Math.min(totalBytes / 2, sharedBytes() * 4 / 5);
    }

    long databaseBytes() {
        return Math.min(totalBytes / 4, sharedBytes() - heapBytes());
    }

    private long sharedBytes() {
        return Math.max(totalBytes - JVM_BYTES, totalBytes / 4);
    }

    /** For changes on their way from changelogs to the disk. */
    long restoreBytes() {
        return Math.min(MAX_EPOCH_BYTES, heapPerWorker() * workers / 12);
    }

    /** The same for copies that no task waits for. */
    long standbyBytes() {
        return restoreBytes() / 2;
    }

    /** For the rows and groups that all pull queries together hold. */
    long pullBytes() {
        return heapPerWorker() * workers / 4;
    }

    /** For each worker, as are those below: uncommitted output and state. Publishing needs as much again. */
    long epochBytes() {
        return Math.min(MAX_EPOCH_BYTES, heapPerWorker() / 8);
    }

    /** For its producer, which must be able to hold the largest record. */
    long sendBufferBytes() {
        return Math.max(Outgoing.maxBatchBytes(), Math.min(MAX_SEND_BUFFER_BYTES, heapPerWorker() / 8));
    }

    long cacheBytes() {
        return heapPerWorker() / 4;
    }

    long queueBytes() {
        return heapPerWorker() / 16;
    }

    private long heapPerWorker() {
        return Math.min(heapBytes(), Runtime.getRuntime().maxMemory()) / workers;
    }
}
