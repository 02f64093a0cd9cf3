package io.millrace.runtime.simulation;

/** Where a node can be struck: between any two of its dealings with Kafka in publishing, takeover and restore. */
enum Point {
    BEFORE_BEGIN,
    SENDING_RECORD,
    RECORDS_SENT,
    SENDING_CHECKPOINT,
    BEFORE_FENCE,
    AFTER_FENCE,
    BEFORE_COMMIT,
    AFTER_COMMIT,
    BEFORE_INIT,
    AFTER_INIT,
    JOINING_GROUP,
    DEALING_SLOTS,
    SLOTS_ASSIGNED,
    BEFORE_SLOT_OFFSETS,
    AFTER_SLOT_OFFSETS,
    ASKING_HIGH_WATERMARK,
    READING_CHECKPOINTS,
    READING_CHANGELOG,
    READING_INPUT
}
