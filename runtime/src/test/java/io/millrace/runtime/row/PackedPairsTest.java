package io.millrace.runtime.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedPairsTest {
    private final Random random = new Random(9);

    private byte[] someBytes() {
        int[] lengths = {
            0, 128, 256, random.nextInt(10), random.nextInt(300), random.nextInt(random.nextInt(20) == 0 ? 40_000 : 9)
        };
        byte[] bytes = new byte[lengths[random.nextInt(lengths.length)]];
        random.nextBytes(bytes);
        return random.nextInt(8) == 0 ? null : bytes;
    }

    private static byte[] padded(byte[] bytes) {
        return new ByteWriter()
                .writeByte(7)
                .write(bytes == null ? new byte[0] : bytes)
                .writeByte(7)
                .toArray();
    }

    private static int length(byte[] bytes) {
        return bytes == null ? PackedPairs.ABSENT : bytes.length;
    }

    @Test
    void aLargeValueThatIsReplacedGivesItsRoomBack() {
        PackedPairs pairs = new PackedPairs();
        pairs.add(new byte[1], 0, 1);
        long taken = 0;
        for (int length = 50_000; length <= 50_100; length++) {
            taken += pairs.setValue(0, new byte[length], 0, length);
        }
        assertThat(taken).isEqualTo(50_100);
    }

    @Test
    void givesBackWhatWasLastPutAndNeverChangesAnArrayThatItShared() {
        for (int trial = 0; trial < 100; trial++) {
            PackedPairs pairs = new PackedPairs();
            List<byte[]> keys = new ArrayList<>();
            List<byte[]> values = new ArrayList<>();
            List<byte[][]> shared = new ArrayList<>();
            for (int step = 0; step < 10 * trial; step++) {
                if (keys.isEmpty() || random.nextInt(3) == 0) {
                    byte[] key = someBytes();
                    assertThat(pairs.add(padded(key), 1, length(key))).isEqualTo(keys.size());
                    keys.add(key);
                    values.add(null);
                }
                int pair = random.nextInt(keys.size());
                byte[] value = someBytes();
                if (value != null && random.nextInt(4) == 0) {
                    pairs.keepValue(pair, value.clone());
                } else {
                    pairs.setValue(pair, padded(value), 1, length(value));
                }
                values.set(pair, value);
                shared.add(new byte[][] {pairs.value(pair), value});
            }
            assertThat(shared).allMatch(both -> Arrays.equals(both[0], both[1]));
            for (int pair = 0; pair < keys.size(); pair++) {
                assertThat(pairs.key(pair)).isEqualTo(keys.get(pair));
                assertThat(pairs.value(pair)).isEqualTo(values.get(pair));
            }
        }
    }
}
