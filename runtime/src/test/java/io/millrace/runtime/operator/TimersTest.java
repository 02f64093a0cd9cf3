package io.millrace.runtime.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimersTest {
    private final MemoryState disk = new MemoryState();
    private final Store store = new Store(disk);
    private final List<Long> fired = new ArrayList<>();
    private final Timers timers = new Timers(store, 1, this::onTimer);

    /** A timer whose payload is not 0 sets another that much later. */
    private int onTimer(long timeMillis, ByteReader payload) {
        fired.add(timeMillis);
        int again = payload.readByte();
        if (again > 0) {
            set(timeMillis + again, 0);
        }
        return 1;
    }

    private void set(long timeMillis, int again) {
        timers.set(timeMillis, new ByteWriter().writeByte(again));
    }

    @Test
    void fireOnceInTimeOrderAlsoWhenSetByAHandler() {
        set(300, 0);
        set(10, 5);
        set(20, 0);
        set(20, 0);
        timers.fire(299, 100);
        assertThat(fired).containsExactly(10L, 15L, 20L);
        assertThat(timers.mayBeDue(299)).isFalse();
        assertThat(timers.mayBeDue(300)).isTrue();
    }

    @Test
    void longWorkYieldsAndGoesOnAfterARestore() {
        LongStream.range(0, 1_000).forEach(time -> set(time, 0));
        timers.fire(2_000, 600);
        assertThat(fired).hasSize(600);
        disk.apply(store.changes());
        new Timers(new Store(disk), 1, this::onTimer).fire(2_000, 600);
        assertThat(fired).isEqualTo(LongStream.range(0, 1_000).boxed().toList());
    }
}
