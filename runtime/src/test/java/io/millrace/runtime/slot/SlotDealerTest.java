package io.millrace.runtime.slot;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.slot.SlotMap.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotDealerTest {
    private static final SlotCopy COLD = new SlotCopy(false, 1_000_000);
    private static final SlotCopy WARM = new SlotCopy(true, 10);

    /** Nodes of two workers each, which rebalance as the Kafka client makes them. */
    private static final class Group {
        final int slotCount;
        final List<Spread.Span> stages = new ArrayList<>();
        final Map<String, State> nodes = new TreeMap<>();
        final Map<String, SlotCopy> copies = new HashMap<>();
        final Map<String, List<Integer>> unfit = new HashMap<>();
        Map<String, List<Integer>> owned = Map.of();
        SlotMap map = SlotMap.EMPTY;
        int generation;
        int standbys;

        Group(int slotCount) {
            this.slotCount = slotCount;
        }

        Group with(String node, State state, SlotCopy copy) {
            nodes.put(node, state);
            copies.put(node, copy);
            return settle();
        }

        Group join(String node) {
            return with(node, State.ACTIVE, SlotCopy.NOT_NEEDED);
        }

        Group kill(String node) {
            nodes.remove(node);
            return settle();
        }

        Group settle() {
            round();
            round();
            assertThat(map.complete()).isTrue();
            Map<String, List<Integer>> settled = owned;
            round();
            assertThat(owned).isEqualTo(settled);
            return this;
        }

        void round() {
            List<SlotDealer.Member> members = new ArrayList<>();
            nodes.forEach((node, state) -> IntStream.range(0, 2).forEach(worker -> {
                List<Integer> held = owned.get(node + worker);
                Application says = new Application(
                        new SlotMap.Node(node, "http://" + node + ":1", state, List.of(worker)),
                        standbys,
                        Collections.nCopies(slotCount, copies.get(node)),
                        unfit.getOrDefault(node, List.of()),
                        held == null ? -1 : generation,
                        held == null ? SlotMap.EMPTY : map);
                ByteWriter out = new ByteWriter();
                says.write(out);
                members.add(new SlotDealer.Member(
                        node + worker,
                        Application.read(new ByteReader().reset(out.toArray())),
                        held == null ? Set.of() : Set.copyOf(held)));
            }));
            SlotDealer.Deal deal = SlotDealer.deal(slotCount, members, stages);
            for (SlotDealer.Member holder : members) {
                deal.slots()
                        .forEach((taker, slots) -> assertThat(
                                        taker.equals(holder.name()) || Collections.disjoint(slots, holder.owned()))
                                .as("no slot passes directly")
                                .isTrue());
            }
            owned = deal.slots();
            map = deal.map();
            generation++;
        }

        List<String> owners() {
            return IntStream.range(0, slotCount)
                    .mapToObj(slot -> map.owner(slot).map(SlotMap.Node::id).orElse("-"))
                    .toList();
        }

        Collection<Long> shares(Spread.Span stage) {
            return IntStream.range(0, stage.tasks())
                    .mapToObj(task -> owners().get((stage.base() + task) % slotCount))
                    .collect(Collectors.groupingBy(node -> node, Collectors.counting()))
                    .values();
        }
    }

    @Test
    void aStageIsSpreadEvenlyWhereverItsBaseIs() {
        for (int slots : List.of(8, 64)) {
            for (int base = 0; base < slots; base++) {
                Spread.Span stage = new Spread.Span(base, 12, slots);
                Group group = new Group(slots);
                group.stages.add(stage);
                assertThat(group.join("b").shares(stage)).containsExactly(12L);
                assertThat(group.join("a").shares(stage)).containsExactly(6L, 6L);
                assertThat(group.join("c").shares(stage)).containsExactly(4L, 4L, 4L);
                assertThat(group.kill("b").shares(stage)).containsExactly(6L, 6L);
            }
        }
    }

    @Test
    void aNewStageAsksForADealOnlyIfItIsUneven() {
        for (int base = 0; base < 64; base += 4) {
            Group group = new Group(64).join("a").join("b").join("c");
            Spread.Span stage = new Spread.Span(base, 12, 64);
            group.stages.add(stage);
            assertThat(SlotDealer.isEven(group.map, group.stages))
                    .isEqualTo(List.copyOf(group.shares(stage)).equals(List.of(4L, 4L, 4L)));
            assertThat(group.settle().shares(stage)).containsExactly(4L, 4L, 4L);
        }
    }

    @Test
    void underChurnAboutOneNodesShareMoves() {
        Random random = new Random(3);
        Group group = new Group(64).join("first");
        for (int change = 0; change < 60; change++) {
            List<String> before = group.owners();
            boolean leaves = group.nodes.size() > 1 && random.nextBoolean();
            String node =
                    leaves ? List.copyOf(group.nodes.keySet()).get(random.nextInt(group.nodes.size())) : change + "n";
            List<String> after = (leaves ? group.kill(node) : group.join(node)).owners();
            assertThat(IntStream.range(0, 64)
                            .filter(slot -> !before.get(slot).equals(after.get(slot)))
                            .count())
                    .isLessThanOrEqualTo(Collections.frequency(leaves ? before : after, node) + group.nodes.size() / 2);
            int share = 64 / group.owned.size();
            assertThat(group.owned.values())
                    .allSatisfy(slots -> assertThat(slots).hasSizeBetween(share, share + 1));
        }
    }

    @Test
    void aColdNodeWarmsUpBeforeItTakesOver() {
        Group group = new Group(4).join("a").with("b", State.ACTIVE, COLD);
        assertThat(group.owners()).containsOnly("a");
        assertThat(group.map.followers(0)).extracting(SlotMap.Node::id).containsExactly("b");
        assertThat(group.with("b", State.ACTIVE, WARM).owners()).containsExactly("b", "a", "b", "a");
        assertThat(group.map.followers(0)).isEmpty();
    }

    @Test
    void aNodeThatIsStillStartingGetsOnlyWhatNoOtherCouldRun() {
        SlotCopy starting = new SlotCopy(false, SlotCopy.UNKNOWN);
        Group group = new Group(6).join("a").join("b").with("c", State.ACTIVE, starting);
        assertThat(group.owners()).containsOnly("a", "b");
        assertThat(group.kill("b").owners()).containsOnly("a");
        assertThat(group.kill("a").owners()).containsOnly("c");
    }

    @Test
    void aNodeThatCannotRunASlotIsPassedOverWhileAnotherCan() {
        Group group = new Group(4).join("a").join("b");
        assertThat(group.owners()).containsExactly("b", "a", "b", "a");
        group.unfit.put("b", List.of(0, 1));
        assertThat(group.settle().owners()).containsExactly("a", "a", "b", "a");
        group.unfit.put("a", List.of(0, 1));
        assertThat(group.settle().owners()).containsExactly("b", "a", "b", "a");
    }

    @Test
    void aLeavingNodeKeepsItsSlotsUntilAnotherIsWarmOrItRetires() {
        Group group = new Group(4).join("a").with("b", State.ACTIVE, COLD).with("a", State.LEAVING, WARM);
        assertThat(group.owners()).containsOnly("a");
        assertThat(group.with("a", State.RETIRED, WARM).owners()).containsOnly("b");
        assertThat(group.with("b", State.RETIRED, WARM).owners()).containsOnly("-");
    }

    @Test
    void aDeadNodesSlotsGoToTheirStandbys() {
        Group group = new Group(12);
        group.standbys = 1;
        SlotMap before = group.join("a").join("b").join("c").map;
        group.kill("a");
        for (int slot = 0; slot < 12; slot++) {
            SlotMap.Node owner = before.owner(slot).orElseThrow();
            assertThat(before.followers(slot)).hasSize(1).doesNotContain(owner);
            assertThat(group.map.followers(slot)).hasSize(1);
        }
        group.copies.put("b", COLD);
        group.copies.put("d", WARM);
        group.nodes.put("d", State.ACTIVE);
        List<String> owners = group.owners();
        List<String> after = group.kill("c").owners();
        IntStream.range(0, 12)
                .filter(slot -> owners.get(slot).equals("c"))
                .forEach(slot -> assertThat(after.get(slot)).isEqualTo("d"));
    }

    @Test
    void theHigherGenerationWinsADisputedSlot() {
        SlotMap last = new Group(1).join("b").map;
        BiFunction<String, Integer, SlotDealer.Member> claimant = (node, generation) -> new SlotDealer.Member(
                node,
                new Application(
                        new SlotMap.Node(node, "", State.ACTIVE, List.of(0)),
                        0,
                        List.of(),
                        List.of(),
                        generation,
                        last),
                Set.of(0));
        assertThat(SlotDealer.deal(1, List.of(claimant.apply("a", 3), claimant.apply("b", 5)), List.of())
                        .slots())
                .isEqualTo(Map.of("a", List.of(), "b", List.of(0)));
        assertThat(SlotDealer.deal(1, List.of(claimant.apply("a", 5), claimant.apply("b", 5)), List.of())
                        .slots())
                .isEqualTo(Map.of("a", List.of(), "b", List.of()));
    }
}
