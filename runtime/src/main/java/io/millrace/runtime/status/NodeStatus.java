package io.millrace.runtime.status;

/**
 * A member of the cluster, or one that was until lately.
 *
 * @param address where its HTTP API is, as host:port; its id until it listens
 * @param seenMillis when it was last known to be a member
 * @param slots how many it owns
 */
public record NodeStatus(
        String id, String address, State state, boolean local, long seenMillis, int workers, int slots) {
    public enum State {
        ACTIVE,
        /** It is handing its work over. */
        LEAVING,
        /** It is a member, but owns nothing. */
        RETIRED,
        GONE
    }

    NodeStatus gone() {
        return new NodeStatus(id, address, State.GONE, local, seenMillis, 0, 0);
    }
}
