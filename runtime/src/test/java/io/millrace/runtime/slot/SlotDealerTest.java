package io.millrace.runtime.slot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SlotDealerTest {
    private static SlotDealer.Member member(String name, int generation, Integer... owned) {
        return new SlotDealer.Member(name, generation, Set.of(owned));
    }

    @Test
    void neighbouringSlotsGoToDifferentWorkersInTwoRounds() {
        SlotDealer.Deal first = SlotDealer.deal(4, List.of(member("a", 1, 0, 1, 2, 3), member("b", -1)));
        assertThat(first).isEqualTo(new SlotDealer.Deal(Map.of("a", List.of(0, 2), "b", List.of()), false));
        SlotDealer.Deal second = SlotDealer.deal(4, List.of(member("a", 2, 0, 2), member("b", 2)));
        assertThat(second).isEqualTo(new SlotDealer.Deal(Map.of("a", List.of(0, 2), "b", List.of(1, 3)), true));
    }

    @Test
    void theHigherGenerationWinsADisputedSlot() {
        assertThat(SlotDealer.deal(2, List.of(member("a", 3, 0), member("b", 5, 0)))
                        .slots())
                .isEqualTo(Map.of("a", List.of(1), "b", List.of(0)));
    }

    @Test
    void underChurnSlotsAreSharedEvenlyAndNeverPassDirectly() {
        Random random = new Random(3);
        Map<String, List<Integer>> owned = new HashMap<>(Map.of("w0", List.of()));
        for (int change = 1; change < 200; change++) {
            if (owned.size() > 1 && random.nextInt(5) < 2) {
                owned.remove(owned.keySet().stream().sorted().toList().get(random.nextInt(owned.size())));
            } else {
                owned.put("w" + change, List.of());
            }
            SlotDealer.Deal settled = round(round(owned).slots());
            assertThat(settled.complete()).isTrue();
            owned = new HashMap<>(settled.slots());
            int share = 64 / owned.size();
            assertThat(owned.values()).allSatisfy(slots -> assertThat(slots).hasSizeBetween(share, share + 1));
            assertThat(owned.values().stream().flatMap(List::stream))
                    .hasSize(64)
                    .doesNotHaveDuplicates();
            assertThat(round(owned).slots()).isEqualTo(owned);
        }
    }

    private static SlotDealer.Deal round(Map<String, List<Integer>> owned) {
        SlotDealer.Deal deal = SlotDealer.deal(
                64,
                owned.entrySet().stream()
                        .map(entry -> new SlotDealer.Member(entry.getKey(), 1, Set.copyOf(entry.getValue())))
                        .toList());
        deal.slots()
                .forEach((taker, slots) -> owned.forEach(
                        (holder, held) -> assertThat(taker.equals(holder) || Collections.disjoint(slots, held))
                                .isTrue()));
        return deal;
    }
}
