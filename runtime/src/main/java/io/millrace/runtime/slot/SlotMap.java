package io.millrace.runtime.slot;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who is in the cluster and where each slot lives, as one rebalance left it. Every member gets all of it. It is only a
 * hint: a node may have died since.
 *
 * @param places by slot; empty until the first rebalance
 * @param complete false while a slot is with nobody, on its way to its owner in the next round
 */
public record SlotMap(List<Node> nodes, List<Place> places, boolean complete) {
    static final SlotMap EMPTY = new SlotMap(List.of(), List.of(), false);
    static final int NOBODY = -1;

    /** Stored by ordinal, so only add at the end. */
    public enum State {
        ACTIVE,
        /** It keeps each slot only until another node's copy is warm. */
        LEAVING,
        /** It owns nothing. */
        RETIRED
    }

    /**
     * A member of the cluster.
     *
     * @param endpoint the URL of its HTTP API; empty until it listens
     * @param workers the indexes of those that have joined
     */
    public record Node(String id, String endpoint, State state, List<Integer> workers) {
        void write(ByteWriter out) {
            writeAll(workers, out.writeString(id).writeString(endpoint).writeByte(state.ordinal()));
        }

        static Node read(ByteReader in) {
            return new Node(in.readString(), in.readString(), State.values()[in.readByte()], readAll(in));
        }
    }

    /**
     * Where a slot lives. Nodes are positions in the list, or {@link #NOBODY}.
     *
     * @param worker the owner's worker that runs it
     * @param heir where it belongs. If that is not the owner, it is warming a copy up, and then takes over
     */
    record Place(int owner, int worker, int heir, List<Integer> standbys) {
        static final Place NOWHERE = new Place(NOBODY, NOBODY, NOBODY, List.of());
    }

    public Optional<Node> owner(int slot) {
        return at(place(slot).owner());
    }

    /** The node that is to own the slot in the end. */
    public Optional<Node> heir(int slot) {
        return at(place(slot).heir());
    }

    /** The nodes other than its owner that keep a copy of a slot: its standbys, then one that is warming up. */
    public List<Node> followers(int slot) {
        Place place = place(slot);
        return Stream.concat(place.standbys().stream(), Stream.of(place.heir()))
                .filter(node -> node != place.owner() && node != NOBODY)
                .map(nodes::get)
                .toList();
    }

    public Optional<Node> node(String id) {
        return nodes.stream().filter(node -> node.id().equals(id)).findAny();
    }

    public int slotsOf(Node node) {
        int position = nodes.indexOf(node);
        return (int) places.stream().filter(place -> place.owner() == position).count();
    }

    Place place(int slot) {
        return slot < places.size() ? places.get(slot) : Place.NOWHERE;
    }

    private Optional<Node> at(int position) {
        return position == NOBODY ? Optional.empty() : Optional.of(nodes.get(position));
    }

    void write(ByteWriter out) {
        out.writeUnsigned(nodes.size());
        nodes.forEach(node -> node.write(out));
        out.writeUnsigned(places.size());
        for (Place place : places) {
            out.writeSigned(place.owner()).writeSigned(place.worker()).writeSigned(place.heir());
            writeAll(place.standbys(), out);
        }
        out.writeByte(complete ? 1 : 0);
    }

    static SlotMap read(ByteReader in) {
        List<Node> nodes = in.readList(() -> Node.read(in));
        List<Place> places = in.readList(
                () -> new Place((int) in.readSigned(), (int) in.readSigned(), (int) in.readSigned(), readAll(in)));
        return new SlotMap(nodes, places, in.readByte() != 0);
    }

    static void writeAll(List<Integer> numbers, ByteWriter out) {
        out.writeUnsigned(numbers.size());
        numbers.forEach(out::writeUnsigned);
    }

    static List<Integer> readAll(ByteReader in) {
        return in.readList(in::readCount);
    }
}
