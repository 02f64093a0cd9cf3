package io.millrace.runtime.read;

import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How current the answer to a pull query must be.
 *
 * @param standbys whether a standby may answer when the owner does not
 * @param maxLag by how many offsets a copy may trail what was committed when the query began
 * @param patience how long to wait for the source to reflect earlier writes; zero not to wait
 */
public record ReadPolicy(boolean standbys, long maxLag, Duration patience) {
    static final long ANY_LAG = Long.MAX_VALUE;
    private static final long LONGEST_WAIT_MILLIS = TimeUnit.HOURS.toMillis(1);

    public static ReadPolicy of(Settings settings) {
        boolean standbys = settings.isOn(Setting.STANDBY_READS);
        long waitMillis =
                settings.get(Setting.PULL_WAIT_MILLIS).map(Long::valueOf).orElse(0L);
        long allowed = settings.get(Setting.STANDBY_LAG).map(Long::valueOf).orElse(ANY_LAG);
        return new ReadPolicy(
                standbys,
                waitMillis > 0 ? 0 : standbys ? allowed : ANY_LAG,
                Duration.ofMillis(Math.min(waitMillis, LONGEST_WAIT_MILLIS)));
    }
}
