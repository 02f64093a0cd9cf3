package io.millrace.runtime.simulation;

/** Mistakes that the checks must catch. The fakes commit them on the product's behalf. */
enum Sabotage {
    NONE,
    /** Group offsets go without the member's generation, which the coordinator then does not check. */
    NO_FENCE,
    /** Whoever asks for the high watermark is given the last stable offset. */
    RESTORE_TO_LAST_STABLE_OFFSET,
    /** A commit returns at once and happens a moment later, so RocksDB is written first. */
    STORE_BEFORE_COMMIT
}
