package io.millrace.runtime.read;

import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How current the answer to a pull query must be, and what it may cost.
 *
 * @param standbys whether a standby may answer when the owner does not
 * @param maxLag by how many offsets a copy may trail what was committed when the query began
 * @param patience how long to wait for the source to reflect earlier writes; zero not to wait
 * @param timeLimit counted from the end of that wait; zero for none
 */
public record ReadPolicy(boolean standbys, long maxLag, Duration patience, Duration timeLimit, long memoryBytes) {
    static final long ANY_LAG = Long.MAX_VALUE;
    private static final long LONGEST_WAIT_MILLIS = TimeUnit.DAYS.toMillis(365);

    public static ReadPolicy of(Settings settings) {
        boolean standbys = settings.isOn(Setting.STANDBY_READS);
        Duration patience = duration(settings, Setting.PULL_WAIT_MILLIS);
        long allowed = settings.get(Setting.STANDBY_LAG).map(Long::valueOf).orElse(ANY_LAG);
        return new ReadPolicy(
                standbys,
                !patience.isZero() ? 0 : standbys ? allowed : ANY_LAG,
                patience,
                duration(settings, Setting.PULL_TIMEOUT_MILLIS),
                Long.parseLong(settings.get(Setting.PULL_MEMORY_BYTES).orElseThrow()));
    }

    private static Duration duration(Settings settings, Setting millis) {
        return Duration.ofMillis(Math.min(Long.parseLong(settings.get(millis).orElseThrow()), LONGEST_WAIT_MILLIS));
    }
}
