package io.millrace.runtime.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.Deployment;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    private final Replay replay = new Replay();

    private static byte[] record(String requestId, long predecessor, Command command) {
        return new CommandRecord(CommandRecord.VERSION, requestId, predecessor, command).encode();
    }

    private static Command change(CatalogChange change) {
        return new Command("", List.of(change), List.of(), Map.of(), List.of());
    }

    private static Command type(String name) {
        return change(new CatalogChange.PutType(name, SqlType.INTEGER));
    }

    private static Command deploy(int number) {
        Deployment deployment = new Deployment(
                "Q",
                number,
                0,
                new StagedPlan(List.of(), true),
                List.of(new Deployment.Placement(0, 8, "changelog", null)),
                Map.of("source", "id-1", "changelog", "id-2"),
                Map.of(),
                Deployment.State.RUNNING);
        return new Command("", List.of(), List.of(deployment), Map.of(), List.of());
    }

    @Test
    void acceptsOnlyTheFirstCommandValidatedAgainstAState() {
        CompletableFuture<OptionalLong> winner = replay.verdict("a");
        CompletableFuture<OptionalLong> loser = replay.verdict("b");

        replay.accept(0, record("a", -1, type("A")));
        replay.accept(1, record("b", -1, type("B")));
        replay.accept(2, record("c", 0, type("C")));

        assertThat(winner).isCompletedWithValue(OptionalLong.of(0));
        assertThat(loser).isCompletedWithValue(OptionalLong.empty());
        assertThat(replay.state().catalog().types()).containsOnlyKeys("A", "C");
    }

    @Test
    void aResentCommandDoesNotUndoALaterOne() {
        replay.accept(0, record("a", -1, type("A")));
        replay.accept(1, record("b", 0, change(new CatalogChange.DropType("A"))));
        replay.accept(2, record("a", -1, type("A")));

        assertThat(replay.state().catalog().types()).isEmpty();
    }

    @Test
    void aStoppedQueryIsRememberedUntilItsCleanupIsFinished() {
        replay.accept(0, record("a", -1, deploy(1)));
        replay.accept(1, record("b", 0, change(new CatalogChange.StopQuery("Q"))));
        replay.accept(2, record("c", 1, deploy(2)));

        assertThat(replay.state().deployment(1).state()).isEqualTo(Deployment.State.STOPPING);
        assertThat(replay.state().cleanups()).containsExactly(new Cleanup(1, List.of(1), Map.of("changelog", "id-2")));

        replay.accept(3, record("d", 2, Command.finish(List.of(1L))));

        assertThat(replay.state().deployments()).containsOnlyKeys(2);
        assertThat(replay.state().cleanups()).isEmpty();
    }

    @Test
    void aCommandThatCouldNotBeReadBackIsNotWritten() {
        Command overlong = Command.discard(Map.of("t".repeat(100_000), "id"));

        assertThatThrownBy(() -> new CommandRecord(CommandRecord.VERSION, "a", -1, overlong).rehearse(replay.state()))
                .hasMessageContaining("could not be read back");
        assertThat(new CommandRecord(CommandRecord.VERSION, "a", -1, type("A")).rehearse(replay.state()))
                .isEqualTo(record("a", -1, type("A")));
    }

    @Test
    void readsTheFirstFormat() {
        replay.accept(0, """
                {"version":1,"requestId":"r","predecessor":-1,"command":{"sql":"","changes":[],"deployments":[],
                 "topicsToDelete":{"t":"id"},"finishedCleanups":[],"status":null}}""".getBytes(UTF_8));

        assertThat(replay.state().isDeleting("id")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "hello", "null", "[1]", "{\"version\":3}", "{\"statement\":\"CREATE\"}"})
    void passesOverWhatNoVersionWrote(String value) {
        replay.accept(0, value.getBytes(UTF_8));
        replay.accept(1, record("a", -1, type("A")));

        assertThat(replay.halt()).isNull();
        assertThat(replay.state().catalog().types()).containsOnlyKeys("A");
    }

    @Test
    void stopsAtACommandThatBuildsOnOneItLacks() {
        replay.accept(0, "mangled".getBytes(UTF_8));
        replay.accept(1, record("b", 0, type("B")));

        assertThat(replay.halt()).hasMessageContaining("lost the command at offset 0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"version":2,"requestId":"r"}             | format version 2
            {"version":1,"requestId":"r","later":true}| upgrade this node
            """)
    void appliesNothingAfterARecordItCannotRead(String value, String cause) {
        CompletableFuture<Void> waiter = replay.reach(2);

        replay.accept(0, value.getBytes(UTF_8));
        replay.accept(1, record("a", -1, type("A")));
        replay.advanceTo(2);

        assertThat(replay.halt()).hasMessageContainingAll("offset 0", cause);
        assertThat(replay.state().catalog().types()).isEmpty();
        assertThat(waiter).isCompletedExceptionally();
        assertThat(replay.verdict("b")).isCompletedExceptionally();
    }
}
