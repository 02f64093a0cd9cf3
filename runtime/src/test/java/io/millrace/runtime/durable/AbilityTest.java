package io.millrace.runtime.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class AbilityTest {
    @Test
    void isLackingFromTwentySecondsIntoAFaultUntilItsEnd() {
        AtomicBoolean able = new AtomicBoolean(true);
        List<Boolean> verdicts = new ArrayList<>();
        Ability ability = new Ability(able::get, verdicts::add);
        ability.review(1_000);

        able.set(false);
        ability.review(20_000);
        assertThat(ability.isLacking()).isFalse();
        ability.review(21_000);
        assertThat(ability.isLacking()).isTrue();

        able.set(true);
        ability.review(22_000);
        assertThat(ability.isLacking()).isFalse();
        assertThat(verdicts).containsExactly(true, true, false, true);
    }
}
