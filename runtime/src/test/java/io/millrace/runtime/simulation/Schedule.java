package io.millrace.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.state.SimulatedDisk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** One run: a seed chooses a cluster, its queries, its input and its faults. Then all heals, and must be exact. */
final class Schedule implements AutoCloseable {
    /** Room for the longest freeze, a session, and a failed task's longest pause. */
    private static final long HEALING_MILLIS = 240_000;
    /** How long a trap waits for a node to pass its point. */
    private static final long TRAP_MILLIS = 6_000;

    enum Blow {
        CRASH,
        FREEZE,
        STALL,
        CUT
    }

    record Strike(Point point, Blow blow) {}

    final World world;
    final FakeKafka kafka;
    final Workload workload;
    final Invariants invariants;
    final List<Strike> strikes = new ArrayList<>();

    private final List<Machine> machines = new ArrayList<>();
    private Strike trap;
    private int passesToSkip;
    private boolean healing;

    Schedule(long seed, Sabotage sabotage) {
        world = new World(seed, sabotage);
        kafka = new FakeKafka(world);
        workload = new Workload(world, kafka);
        invariants = new Invariants(kafka, workload);
        world.onPoint = this::onPoint;
    }

    void addMachine(int workers) {
        Machine machine = new Machine(world, kafka, workload, machines.size(), workers);
        machines.add(machine);
        machine.start();
    }

    void run() {
        List<Query> queries = new ArrayList<>(List.of(Query.values()));
        Collections.shuffle(queries, world.random);
        workload.create(queries.get(0));
        if (world.oneIn(2)) {
            world.after(world.random.nextInt(8_000), () -> workload.create(queries.get(1)));
        }
        for (int nodes = world.pick(List.of(1, 2, 2, 2, 3)); nodes > 0; nodes--) {
            addMachine(world.oneIn(3) ? 2 : 1);
        }
        keepWriting();
        world.every(500, this::tend);
        world.runFor(world.random.nextInt(6_000));
        for (int faults = 2 + world.random.nextInt(4); faults > 0; faults--) {
            trap = new Strike(world.pick(List.of(Point.values())), world.pick(List.of(Blow.values())));
            passesToSkip = world.random.nextInt(3);
            if (world.oneIn(2)) {
                disturb();
            }
            world.runUntil(() -> trap == null, TRAP_MILLIS);
            world.runFor(world.random.nextInt(3_000));
        }
        trap = null;
        world.runFor(Math.max(0, 8_100 - world.now()));
        heal();
    }

    private void keepWriting() {
        if (!healing) {
            workload.writeSome();
            world.after(world.random.nextInt(world.oneIn(30) ? 9_000 : 1_500), this::keepWriting);
        }
    }

    /** Restarts what has died, at once or after its session has ended, and flushes and checks what lives. */
    private void tend() {
        for (Machine machine : machines) {
            Incarnation node = machine.process();
            if (machine.isOff() && world.oneIn(healing ? 2 : 12)) {
                if (world.oneIn(4)) {
                    machine.wipe(world.oneIn(2));
                    world.note("a disk is wiped");
                }
                machine.start();
                world.note(machine.process().name + " starts");
            } else if (node != null && world.oneIn(50)) {
                SimulatedDisk.flush(node.database());
            } else if (node != null && world.oneIn(20)) {
                invariants.checkState(node);
            }
        }
    }

    private void onPoint(Incarnation node, Point point) {
        if (point == Point.AFTER_COMMIT && world.oneIn(10)) {
            world.after(0, () -> liveNodes().forEach(invariants::checkState));
        }
        if (trap == null || trap.point() != point || passesToSkip-- > 0) {
            return;
        }
        Strike strike = trap;
        trap = null;
        strikes.add(strike);
        // Before any timeout, between the session's and the transaction's, or past both.
        long millis = world.pick(List.of(1_500L, 11_000L, 14_000L, 22_000L)) + world.random.nextInt(2_000);
        world.note(node.name + ": " + strike + (strike.blow() == Blow.CRASH ? "" : " for about " + millis + " ms"));
        invariants.checkState(node);
        if (world.oneIn(2)) {
            world.after(world.random.nextInt((int) millis), this::disturb);
        }
        switch (strike.blow()) {
            case CRASH -> node.kill();
            case FREEZE -> node.freeze(millis);
            // Past the longest time between polls, a sibling on the same node takes the worker's slots.
            case STALL -> node.block(world.oneIn(6) ? 75_000 : millis);
            case CUT -> node.cutOff(millis);
        }
    }

    private List<Incarnation> liveNodes() {
        return machines.stream().map(Machine::process).filter(Objects::nonNull).toList();
    }

    /** A fault that needs no particular moment. Those that move slots also lead nodes to the points of a takeover. */
    private void disturb() {
        if (healing || liveNodes().isEmpty()) {
            return;
        }
        Incarnation node = world.pick(liveNodes());
        FakeLog log = world.pick(kafka.logs());
        switch (world.random.nextInt(10)) {
            case 0, 1, 2 -> act(node.name + " is killed", node::kill);
            case 3, 4 -> act(node.name + " is told to stop", node::stop);
            case 5 -> act(log.name + " is unwritable", () -> log.unwritableUntilMillis = world.now() + 8_000);
            case 6 -> act(log.name + " is corrupt", () -> log.corruptUntilMillis = world.now() + 3_000);
            case 7 -> act("a query is paused or resumed", this::togglePause);
            case 8 -> act("logs are compacted", this::compact);
            default ->
                act("all is off for longer than deletes are kept", () -> {
                    liveNodes().forEach(Incarnation::kill);
                    compact();
                    world.skipWallTime(Deployment.Placement.TOMBSTONE_RETENTION.plusDays(1));
                    compact();
                });
        }
    }

    private void act(String what, Runnable action) {
        world.note(what);
        action.run();
    }

    private void togglePause() {
        Deployment query = world.pick(List.copyOf(workload.deployments().values()));
        workload.setState(
                query.number(),
                query.state() == Deployment.State.PAUSED ? Deployment.State.RUNNING : Deployment.State.PAUSED);
    }

    private void compact() {

        kafka.logs().stream()
                .filter(log -> log.name.topic().equals(Workload.SLOTS) || Workload.isChangelog(log.name.topic()))
                .forEach(log -> log.compact(world.wallMillis()));
    }

    /** All input must drain in bounded time, with no transaction left open, and every result must be exact. */
    void heal() {
        healing = true;
        world.note("all heals");
        workload.deployments().keySet().forEach(query -> workload.setState(query, Deployment.State.RUNNING));
        workload.writeLast();
        long deadline = world.now() + HEALING_MILLIS;
        while (!isSettled()) {
            assertThat(world.now())
                    .as("the time by which all input has drained")
                    .isLessThan(deadline);
            world.runFor(600);
        }
        liveNodes().forEach(invariants::checkState);
        workload.deployments().values().forEach(invariants::checkOutput);
    }

    private boolean isSettled() {
        world.runFor(1); // The checks hear of a commit at the next tick.
        return liveNodes().size() == machines.size()
                && liveNodes().stream().allMatch(Incarnation::isReady)
                && invariants.isNoTransactionOpen()
                && workload.deployments().values().stream().allMatch(invariants::isDrained);
    }

    @Override
    public void close() {
        machines.forEach(Machine::close);
    }
}
