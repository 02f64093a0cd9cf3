package io.millrace.runtime.state;

/**
 * What the node's database takes at one moment.
 *
 * @param cacheBytes of the block cache, which the memtables are charged to
 * @param compactionDebtBytes what compaction has yet to rewrite
 * @param stalled whether writes are slowed or stopped until flushes and compaction catch up
 */
public record DatabaseUsage(
        long cacheBytes,
        long cacheLimitBytes,
        long memtableBytes,
        long fileBytes,
        long compactionDebtBytes,
        boolean stalled) {}
