package io.millrace.runtime.cluster;

/** A push or pull query in progress. Any thread may call it, and it never blocks. */
public interface Running {
    void cancel();

    /** To be called when the sink stops being full. */
    default void resume() {}
}
