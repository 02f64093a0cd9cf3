package io.millrace.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotLoadTest {
    private static List<Integer> bases(int slots, int... partitions) {
        SlotLoad load = new SlotLoad(slots, List.of());
        return IntStream.of(partitions).mapToObj(load::place).toList();
    }

    @Test
    void fillsEverySlotBeforeDoublingUp() {
        assertThat(bases(4, 1, 1, 1, 1, 1)).containsExactly(0, 1, 2, 3, 0);
        assertThat(bases(8, 3, 3, 3)).containsExactly(0, 3, 5);
    }

    @Test
    void alignsStagesOfEqualWidth() {
        assertThat(bases(8, 1, 4, 4)).containsExactly(0, 4, 0);
    }

    @Test
    void wrapsAStageWiderThanTheCluster() {
        assertThat(bases(4, 6, 6, 8)).containsExactly(0, 2, 0);
    }
}
