package io.millrace.runtime.simulation;

import io.millrace.runtime.state.SimulatedDisk;
import java.util.UUID;
import java.util.function.Supplier;

/** A node's identity and disk, which outlive its processes. */
final class Machine implements AutoCloseable {
    private final Supplier<Incarnation> launcher;
    private SimulatedDisk disk = new SimulatedDisk();
    private UUID id;
    private Incarnation process;

    Machine(World world, FakeKafka kafka, Workload workload, int number, int workers) {
        id = new UUID(number, 0);
        launcher = () -> new Incarnation(world, kafka, workload, "node " + number, id, workers, disk);
    }

    /** Null unless one is alive. */
    Incarnation process() {
        return process != null && process.isAlive() ? process : null;
    }

    boolean isOff() {
        return process == null || process.isGone();
    }

    void start() {
        process = launcher.get();
    }

    /** With the whole data directory goes the node's identity. */
    void wipe(boolean identityToo) {
        disk.close();
        disk = new SimulatedDisk();
        id = identityToo ? new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits() + 1) : id;
    }

    @Override
    public void close() {
        if (process != null) {
            process.kill();
        }
        disk.close();
    }
}
