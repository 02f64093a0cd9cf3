package io.millrace.runtime.read;

import io.millrace.runtime.row.Row;
import java.util.List;

/**
 * One run of a fragment, as each holder is told of it.
 *
 * @param standbys whether a standby's copy will do
 * @param floors for each partition, the {@linkplain Copies#progress progress} that a copy must have; empty for any
 */
record Demand(Fragment fragment, Row arguments, boolean standbys, List<Long> floors) {}
