package io.millrace.planner;

import java.util.List;

/** A place in a stream's topic, other than its beginning or its end, where a new query is to start. */
public sealed interface Start {

    /** In each partition, the first record with this timestamp or a later one. */
    record Time(long millis) implements Start {}

    /** Where a consumer group would go on. */
    record Group(String id) implements Start {}

    /** One for each partition, in order. */
    record Offsets(List<Long> offsets) implements Start {}
}
