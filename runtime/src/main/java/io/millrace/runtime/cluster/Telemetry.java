package io.millrace.runtime.cluster;

import java.util.Set;

/** Hears what a node does, for its metrics and traces. Any thread may call, and no call blocks. */
public interface Telemetry {
    Telemetry OFF = new Telemetry() {};

    /** The W3C header in which a record names the trace that it is part of. */
    String TRACE_HEADER = "traceparent";

    /** One Kafka transaction. It belongs to the thread that began it. */
    interface Publication {
        /** The value that a result's {@link #TRACE_HEADER} is to be written with. */
        default byte[] trace(String queryId, String topic, int partition, byte[] traceparent) {
            return traceparent;
        }

        default void end(boolean committed) {}
    }

    default Publication publish() {
        return new Publication() {};
    }

    /** For a sample of a query's results: how long after its event time one was committed. */
    default void delivered(String queryId, long latencyMillis) {}

    default void rebalanced() {}

    /** Says now and then which queries there still are. */
    default void retain(Set<String> queryIds) {}
}
