package io.millrace.planner.function.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimePatternTest {
    @Test
    void aTimestampIsWrittenTheSameWhateverCameBefore() {
        Random random = new Random(5);
        List<ZoneId> zones = List.of(ZoneId.of("UTC"), ZoneId.of("Asia/Kathmandu"));
        for (char letter : "GuyDMLdgQqYwWEecFaBhKkHmsSAnNvzOXxZ".toCharArray()) {
            TimePattern pattern = TimePattern.of("HH:mm:ss " + letter);
            for (long millis = -3_000; millis < 3_000; millis += random.nextInt(200)) {
                Instant timestamp = Instant.ofEpochMilli(millis);
                ZoneId zone = zones.get(random.nextInt(4) / 3);
                assertThat(pattern.format(timestamp, zone)).isEqualTo(pattern.format(timestamp.atZone(zone)));
            }
        }
    }
}
