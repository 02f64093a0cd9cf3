package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.server.FaultCluster.Machine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Strikes real processes under load, {@code -Dfaults=N} times; by default once in each way. A round strikes two or three
 * nodes and a broker together, and the next begins once all have recovered and the output is level and exact.
 */
@Tag("slow")
class RealFaultsTest {
    private enum Fault {
        KILL,
        FREEZE,
        WIPE,
        FULL_DISK,
        CUT,
        LOST_REPLIES,
        KILL_LEADER,
        FREEZE_LEADER;

        boolean hitsBroker() {
            return this == KILL_LEADER || this == FREEZE_LEADER;
        }
    }

    private static final int FAULTS = Integer.getInteger("faults", Fault.values().length);
    private static final long SEED = Long.getLong("seed", 1);

    /** Longer than a node's session and its transactions may last, and than a broker's session. */
    private static final int PAST_TIMEOUTS_MILLIS = 11_500;

    private final Random random = new Random(SEED);
    private final long startNanos = System.nanoTime();
    private FaultCluster cluster;
    private Ledger ledger;

    @Test
    @Tag("long")
    void onKafka4() throws Exception {
        run(StockKafka.CURRENT);
    }

    @Test
    void onKafka39() throws Exception {
        run(StockKafka.OLDEST);
    }

    private void run(StockKafka version) throws Exception {
        Path directory = Node.CHECKOUT.resolve("system-tests/target/faults-" + version + "-" + SEED);
        Node.delete(directory);
        note("seed " + SEED + ", with logs in " + directory);
        try (FaultCluster started = new FaultCluster(directory, version)) {
            cluster = started;
            join(0);
            cluster.machines.get(0).api.ksql(Ledger.SQL);
            try (Ledger load = new Ledger(cluster.kafka.address())) {
                ledger = load;
                awaitTasks(12L);
                join(1);
                awaitTasks(6L, 6L);
                join(2);
                awaitTasks(4L, 4L, 4L);
                for (List<Fault> left = deal(); !left.isEmpty(); ) {
                    strikeSome(left);
                    awaitRecovery();
                }
                ledger.settle(
                        cluster.machines.stream().map(machine -> machine.api).toList());
                note("exact after " + FAULTS + " faults and " + ledger.sent() + " events");
            }
        }
    }

    private void join(int number) {
        Machine machine = cluster.machines.get(number);
        cluster.start(machine, (int) (SEED % 2));
        Eventually.holds(() -> assertThat(machine.isHealthy()).isTrue());
    }

    private void awaitTasks(Long... expected) {
        Eventually.holds(() -> assertThat(cluster.tasksByNode()).containsExactly(expected));
        ledger.awaitProgress();
        note("the nodes run " + List.of(expected) + " of a query's tasks");
    }

    /** Each kind as often as the others. */
    private List<Fault> deal() {
        List<Fault> faults = new ArrayList<>();
        IntStream.range(0, FAULTS).forEach(i -> faults.add(Fault.values()[i % Fault.values().length]));
        Collections.shuffle(faults, random);
        return faults;
    }

    private void strikeSome(List<Fault> left) {
        List<Machine> victims = new ArrayList<>(cluster.machines);
        Collections.shuffle(victims, random);
        if (random.nextInt(3) > 0) {
            victims.remove(0);
        }
        boolean brokerIsHit = false;
        List<CompletableFuture<Void>> blows = new ArrayList<>();
        for (Iterator<Fault> faults = left.iterator(); faults.hasNext(); ) {
            Fault fault = faults.next();
            if (fault.hitsBroker() ? !brokerIsHit : !victims.isEmpty()) {
                faults.remove();
                brokerIsHit |= fault.hitsBroker();
                Machine victim = fault.hitsBroker() ? null : victims.remove(0);
                Random chance = new Random(random.nextLong());
                blows.add(CompletableFuture.runAsync(
                        () -> {
                            pause(chance.nextInt(2_000));
                            if (victim == null) {
                                strikeLeader(fault, chance);
                            } else {
                                strike(fault, victim, chance);
                            }
                        },
                        work -> new Thread(work).start()));
            }
        }
        CompletableFuture.allOf(blows.toArray(CompletableFuture<?>[]::new)).join();
    }

    private void strike(Fault fault, Machine machine, Random chance) {
        note(fault + " " + machine.name);
        int millis = chance.nextInt(3) == 0 ? PAST_TIMEOUTS_MILLIS : chance.nextInt(3_000);
        switch (fault) {
            case KILL, WIPE -> {
                machine.process.kill();
                if (fault == Fault.WIPE) {
                    machine.disk.remove(chance.nextBoolean() ? "data" : "data/state");
                }
                pause(millis);
                machine.process.start();
            }
            case FREEZE -> freeze(machine.process);
            case FULL_DISK -> fillDisk(machine);
            default -> {
                machine.wire.become(fault == Fault.CUT ? Wire.State.CUT : Wire.State.DEAF);
                pause(fault == Fault.CUT ? millis : Math.max(millis, 6_000));
                machine.wire.become(Wire.State.WHOLE);
            }
        }
    }

    /** The disk stays full until the node has run into it. The node must then recover without a restart. */
    private void fillDisk(Machine machine) {
        int seen = machine.process.output().length();
        machine.disk.fill();
        long limit = System.nanoTime() + Eventually.LIMIT.toNanos();
        for (int round = 0; !machine.process.output().substring(seen).contains("No space left"); round++) {
            assertThat(limit - System.nanoTime())
                    .as("the time left to notice a full disk")
                    .isPositive();
            if (round % 40 == 0) {
                ledger.addBallast();
            }
            pause(250);
        }
        machine.disk.free();
    }

    private void strikeLeader(Fault fault, Random chance) {
        List<TopicPartitionInfo> partitions = new ArrayList<>();
        Eventually.holds(() -> partitions.addAll(cluster.partitions()));
        int leader = partitions.get(chance.nextInt(partitions.size())).leader().id();
        note(fault + " broker" + leader);
        Daemon broker = cluster.brokers.get(leader);
        if (fault == Fault.FREEZE_LEADER) {
            freeze(broker);
        } else {
            broker.kill();
            pause(7_000); // Until others lead.
            broker.start();
        }
    }

    private static void freeze(Daemon process) {
        process.signal("STOP");
        pause(PAST_TIMEOUTS_MILLIS);
        process.signal("CONT");
    }

    /** Every node has work again, so that no later fault is wasted on an idle one. */
    private void awaitRecovery() {
        cluster.awaitBrokers();
        Eventually.holds(() -> {
            cluster.machines.forEach(machine -> assertThat(machine.isHealthy())
                    .as(machine.name + " is healthy")
                    .isTrue());
            assertThat(cluster.slotsByNode())
                    .hasSize(FaultCluster.SIZE)
                    .allMatch(slots -> slots.size() == FaultCluster.SLOTS / FaultCluster.SIZE);
        });
        ledger.awaitProgress();
        Api reader = cluster.machines.get(random.nextInt(FaultCluster.SIZE)).api;
        Eventually.holds(() -> ledger.checkTable(reader));
        note("recovered");
    }

    private static void pause(int millis) {
        new CompletableFuture<>()
                .completeOnTimeout(null, millis, TimeUnit.MILLISECONDS)
                .join();
    }

    private void note(String happening) {
        System.out.printf(
                "%5d s  %s%n", Duration.ofNanos(System.nanoTime() - startNanos).toSeconds(), happening);
    }
}
