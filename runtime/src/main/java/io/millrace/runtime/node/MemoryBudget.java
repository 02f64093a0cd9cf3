package io.millrace.runtime.node;

/**
 * How a node's memory is shared out. The launcher gives half of it to the heap, and a quarter is left for the JVM
 * itself and for network buffers.
 */
record MemoryBudget(long totalBytes, int workers) {
    /** A larger epoch merges little more, and takes long to publish. */
    private static final long MAX_EPOCH_BYTES = 96 << 20;

    long databaseBytes() {
        return totalBytes / 4;
    }

    /** For each worker, as are those below: uncommitted output and state. Publishing needs as much again. */
    long epochBytes() {
        return Math.min(MAX_EPOCH_BYTES, heapPerWorker() / 8);
    }

    long cacheBytes() {
        return heapPerWorker() / 4;
    }

    long queueBytes() {
        return heapPerWorker() / 16;
    }

    private long heapPerWorker() {
        return Math.min(totalBytes / 2, Runtime.getRuntime().maxMemory()) / workers;
    }
}
