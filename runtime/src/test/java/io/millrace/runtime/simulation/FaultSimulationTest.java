package io.millrace.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.state.TaskId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Runs {@code -Dschedules=N} seeds, starting at {@code -Dseed=S}. Naming a seed shows what the nodes log. */
class FaultSimulationTest {
    private static final int SCHEDULES = Integer.getInteger("schedules", Long.getLong("seed") == null ? 150 : 1);
    private static final ch.qos.logback.classic.Logger PRODUCT =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.millrace");
    private static final Level USUAL_LEVEL = PRODUCT.getLevel();

    @BeforeAll
    static void hideExpectedFailures() {
        PRODUCT.setLevel(SCHEDULES == 1 ? Level.INFO : Level.OFF);
    }

    @AfterAll
    static void showFailuresAgain() {
        PRODUCT.setLevel(USUAL_LEVEL);
    }

    private static Schedule run(long seed, Sabotage sabotage) {
        Schedule schedule = new Schedule(seed, sabotage);
        try (schedule) {
            schedule.run();
            return schedule;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %d fails: %s%n%s".formatted(seed, e.getMessage(), String.join("\n", schedule.world.story())),
                    e);
        }
    }

    @Test
    void nothingIsLostOrDoubled() {
        long first = Long.getLong("seed", 0);
        Queue<Schedule.Strike> strikes = new ConcurrentLinkedQueue<>();
        Queue<AssertionError> failures = new ConcurrentLinkedQueue<>();
        LongStream.range(first, first + SCHEDULES)
                .parallel()
                .filter(seed -> failures.size() < 10)
                .forEach(seed -> {
                    try {
                        strikes.addAll(run(seed, Sabotage.NONE).strikes);
                    } catch (AssertionError e) {
                        System.out.println(e.getMessage().lines().findFirst().orElseThrow());
                        failures.add(e);
                    }
                });
        if (!failures.isEmpty()) {
            throw failures.element();
        }
        System.out.printf("%d schedules were exact, after %d aimed faults%n", SCHEDULES, strikes.size());
        if (SCHEDULES >= 2_000) {
            assertThat(Set.copyOf(strikes)).hasSize(Point.values().length * Schedule.Blow.values().length);
        } else if (SCHEDULES >= 150) {
            assertThat(strikes).extracting(Schedule.Strike::point).contains(Point.values());
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void theChecksCatch(Sabotage sabotage) {
        assertThatThrownBy(() -> LongStream.range(0, 2_000).forEach(seed -> run(seed, sabotage)))
                .satisfies(failure -> {
                    // The same seed passes without the sabotage, so that is what was caught.
                    long seed = Long.parseLong(failure.getMessage().split(" ", 3)[1]);
                    run(seed, Sabotage.NONE);
                    System.out.println(sabotage + ": "
                            + failure.getMessage().lines().findFirst().orElseThrow());
                });
    }

    /** In the first, a standby with a week-old copy starts while a marker is late. The others end with a clock unsent. */
    @ParameterizedTest
    @ValueSource(longs = {6_649, 7_651, 4_015})
    void rareSchedulesAreExact(long seed) {
        assertThat(run(seed, Sabotage.NONE).strikes).isNotEmpty();
    }

    @Test
    void aSeedRepeatsItsSchedule() {
        assertThat(run(7, Sabotage.NONE).world.story())
                .isEqualTo(run(7, Sabotage.NONE).world.story());
    }

    @Test
    void anUnwritablePartitionStopsOnlyItsQuery() {
        assertFailsAlone("COPY", (log, until) -> log.unwritableUntilMillis = until, Query.COPY, "for topic COPY");
    }

    @Test
    void aCorruptBatchStopsOnlyItsReaders() {
        assertFailsAlone("echoes", (log, until) -> log.corruptUntilMillis = until, Query.PAIRS, "echoes-0");
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void aForbiddenTopicIsNotBlamedOnItsNeighbours(long seed) {
        try (Schedule schedule = new Schedule(seed, Sabotage.NONE)) {
            Deployment healthy = schedule.workload.create(Query.LISTS);
            schedule.workload.create(Query.COPY);
            schedule.addMachine(1);
            schedule.world.runFor(10_000);
            schedule.kafka.topic("COPY").forEach(log -> log.forbidden = true);
            runUnderLoad(schedule, 60);

            assertThat(TaskSpec.allOf(healthy))
                    .extracting(task ->
                            schedule.invariants.checkpoint(task.id()).vitals().lastFailure())
                    .containsOnlyNulls();
            schedule.kafka.topic("COPY").forEach(log -> log.forbidden = false);
            schedule.heal();
        }
    }

    /** A broker that creates topics on demand would otherwise bring them back once they are deleted. */
    @Test
    void noProducerKnowsTheTopicsOfAStoppedQuery() {
        try (Schedule schedule = new Schedule(1, Sabotage.NONE)) {
            Deployment going = schedule.workload.create(Query.LISTS);
            Deployment staying = schedule.workload.create(Query.COPY);
            schedule.addMachine(2);
            runUnderLoad(schedule, 20);
            assertThat(schedule.kafka.knownTopics.values()).anyMatch(topics -> topics.contains("LISTS"));

            schedule.workload.setState(going.number(), Deployment.State.STOPPING);
            runUnderLoad(schedule, 10);
            assertThat(TaskSpec.allOf(going))
                    .extracting(
                            task -> schedule.invariants.checkpoint(task.id()).status())
                    .containsOnly(TaskReport.Status.STOPPED);
            assertThat(schedule.kafka.knownTopics.values().stream().flatMap(Set::stream))
                    .containsOnly("COPY", Workload.SLOTS);
            schedule.world.runUntil(() -> schedule.invariants.isDrained(staying), 10_000);
            schedule.invariants.checkOutput(staying);
        }
    }

    @Test
    void anUnwritableTopicHoldsAWorkerOnlyOnceAMinute() {
        try (Schedule schedule = new Schedule(1, Sabotage.NONE)) {
            schedule.workload.create(Query.COPY);
            schedule.kafka.topic("COPY").forEach(log -> log.unwritableUntilMillis = Long.MAX_VALUE);
            schedule.addMachine(1);
            runUnderLoad(schedule, 20);
            schedule.world.runFor(400_000);
            List<Point> passed = new ArrayList<>();
            schedule.world.onPoint = (node, point) -> passed.add(point);
            schedule.world.runFor(300_000);

            // Each timeout costs a new producer.
            assertThat(Collections.frequency(passed, Point.BEFORE_INIT)).isBetween(3, 5);
            schedule.kafka.topic("COPY").forEach(log -> log.unwritableUntilMillis = 0);
            schedule.heal();
        }
    }

    @Test
    void anErrorRightAfterAPollLosesNoRecord() {
        try (Schedule schedule = new Schedule(1, Sabotage.NONE)) {
            schedule.workload.create(Query.COPY);
            schedule.addMachine(1);
            schedule.kafka.topic("events").get(0).changesLeader = true;
            runUnderLoad(schedule, 30);
            schedule.heal();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void aStuckWorkersTablesAreNotServedOnceTheyHaveMoved(long seed) {
        try (Schedule schedule = new Schedule(seed, Sabotage.NONE)) {
            List<TaskSpec> tasks = TaskSpec.allOf(Stream.of(Query.LISTS, Query.TOTALS, Query.PAIRS)
                    .map(schedule.workload::create)
                    .toList());
            schedule.addMachine(2);
            schedule.addMachine(3);
            runUnderLoad(schedule, 20);
            List<Boolean> served = new ArrayList<>();
            schedule.world.onPoint = (node, point) -> {
                if (point == Point.BEFORE_BEGIN && node.name.equals("node 0")) {
                    schedule.world.onPoint = (any, later) -> {};
                    node.block(150_000);
                    tasks.stream()
                            .filter(task -> !node.replicas().isOwner(task))
                            .forEach(task -> served.add(node.replicas().permit(task) != null));
                }
            };
            runUnderLoad(schedule, 10);

            assertThat(served).containsOnly(false);
            schedule.heal();
        }
    }

    @Test
    void aNodeThatCannotCommitLeavesItsSlotsToOthersUntilItCan() {
        try (Schedule schedule = new Schedule(1, Sabotage.NONE)) {
            List<TaskSpec> tasks = TaskSpec.allOf(schedule.workload.create(Query.TOTALS));
            schedule.addMachine(1);
            schedule.addMachine(1);
            runUnderLoad(schedule, 20);
            List<Boolean> owns = new ArrayList<>();
            schedule.world.onPoint = (node, point) -> {
                if (node.name.equals("node 0") && node.refusedUntilMillis == 0) {
                    node.refusedUntilMillis = schedule.world.now() + 45_000;
                    for (int millis : new int[] {15_000, 40_000, 65_000}) {
                        schedule.world.after(
                                millis, () -> owns.add(tasks.stream().anyMatch(node.replicas()::isOwner)));
                    }
                }
            };
            runUnderLoad(schedule, 70);

            assertThat(owns).containsExactly(true, false, true);
            schedule.heal();
        }
    }

    private static void runUnderLoad(Schedule schedule, int seconds) {
        for (int i = 0; i < seconds; i++) {
            schedule.workload.writeSome();
            schedule.world.runFor(1_000);
        }
    }

    private static void assertFailsAlone(
            String topic, java.util.function.ObjLongConsumer<FakeLog> breakUntil, Query victim, String error) {
        try (Schedule schedule = new Schedule(1, Sabotage.NONE)) {
            Workload workload = schedule.workload;
            Deployment failing = workload.create(victim);
            Deployment healthy = workload.create(Query.TOTALS);
            FakeLog log = schedule.kafka.topic(topic).get(0);
            breakUntil.accept(log, Long.MAX_VALUE);
            schedule.addMachine(1);
            runUnderLoad(schedule, 40);
            schedule.world.runFor(60_000);

            assertThat(schedule.invariants.isDrained(healthy)).isTrue();
            schedule.invariants.checkOutput(healthy);
            assertThat(schedule.invariants
                            .checkpoint(new TaskId(failing.number(), 0, 0))
                            .error())
                    .contains(error);
            breakUntil.accept(log, 0);
            schedule.heal();
        }
    }
}
