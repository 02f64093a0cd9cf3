package io.millrace.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
    private static int[] order(List<byte[]> keys) {
        return KeyOrder.roughly(
                Changes.of(keys.stream().map(key -> new Change(key, null)).toList())
                        .pairs());
    }

    @Test
    void keysThatDifferOnlyAfterLongCommonPartsAreSorted() {
        Random random = new Random(3);
        List<byte[]> keys = new ArrayList<>();
        for (int i = 0; i < 5_000; i++) {
            ByteWriter key = new ByteWriter().writeByte(random.nextInt(3) * 100).write(new byte[20]);
            keys.add(key.writeInt(random.nextInt(2_000) - 1_000).toArray());
        }
        assertThat(order(keys))
                .containsExactly(IntStream.range(0, keys.size())
                        .boxed()
                        .sorted(Comparator.comparing(keys::get, Arrays::compareUnsigned))
                        .mapToInt(Integer::intValue)
                        .toArray());
    }

    @Test
    void everyKeyComesOnceAndEqualOnesInTheirOrder() {
        Random random = new Random(4);
        for (int trial = 0; trial < 200; trial++) {
            List<byte[]> keys = new ArrayList<>();
            for (int i = random.nextInt(500); i > 0; i--) {
                byte[] key = new byte[random.nextInt(1 + trial % 40)];
                for (int at = 0; at < key.length; at++) {
                    key[at] = (byte) (random.nextInt(10) == 0 ? -1 : 0);
                }
                keys.add(key);
            }
            Comparator<Integer> byKey = Comparator.comparing(keys::get, Arrays::compareUnsigned);
            assertThat(Arrays.stream(order(keys)).boxed().sorted(byKey).toList())
                    .isEqualTo(IntStream.range(0, keys.size())
                            .boxed()
                            .sorted(byKey)
                            .toList());
        }
    }
}
