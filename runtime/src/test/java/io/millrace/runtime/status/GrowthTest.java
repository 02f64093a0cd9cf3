package io.millrace.runtime.status;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GrowthTest {
    private final Growth growth = new Growth();

    @Test
    void aRecordAfterALongSilenceHasNotWaitedForIt() {
        growth.note(10, 0);
        growth.note(10, 3_600_000);
        growth.note(11, 3_605_000);
        assertThat(growth.waitedMillis(10, 3_606_000)).isEqualTo(1_000);
        assertThat(growth.waitedMillis(11, 3_606_000)).isZero();
    }

    @Test
    void shortAndLongWaitsStayNearlyRightForDays() {
        long rounds = 50_000;
        for (long round = 1; round <= rounds; round++) {
            growth.note(round, round * 5_000);
        }
        for (long behind = 2; behind < rounds; behind *= 3) {
            long exact = (behind - 1) * 5_000;
            assertThat(growth.waitedMillis(rounds - behind, rounds * 5_000)).isBetween(exact * 2 / 3, exact);
        }
    }

    @Test
    void aTopicThatIsMadeAnewStartsOver() {
        growth.note(100, 0);
        growth.note(3, 50_000);
        assertThat(growth.waitedMillis(3, 60_000)).isZero();
    }
}
