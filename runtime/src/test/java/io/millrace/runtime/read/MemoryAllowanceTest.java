package io.millrace.runtime.read;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryAllowanceTest {
    private final MemoryAllowance.Shared node = new MemoryAllowance.Shared(256_000, new AtomicLong());

    @Test
    void queriesShareTheNodesMemoryAndASmallOneGetsBy() {
        MemoryAllowance first = new MemoryAllowance(Long.MAX_VALUE, node);
        MemoryAllowance second = new MemoryAllowance(Long.MAX_VALUE, node);
        first.hold(256_000);
        second.hold(1_000);

        assertThatThrownBy(() -> second.hold(2_000)).hasMessageContaining("together need more than 256000 bytes");
        first.hold(0);
        second.hold(256_000);
        assertThatThrownBy(() -> second.hold(256_001)).hasMessageContaining("more than its 256000 bytes");
    }
}
