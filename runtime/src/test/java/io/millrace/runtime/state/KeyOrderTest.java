package io.millrace.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
    private static int[] order(List<byte[]> keys) {
        return KeyOrder.of(
                Changes.of(keys.stream().map(key -> new Change(key, null)).toList())
                        .pairs());
    }

    private static void assertSorts(List<byte[]> keys) {
        Map<byte[], Integer> last = new TreeMap<>(Arrays::compareUnsigned);
        for (int number = 0; number < keys.size(); number++) {
            last.put(keys.get(number), number);
        }

        assertThat(Arrays.stream(order(keys)).boxed().toList()).isEqualTo(List.copyOf(last.values()));
    }

    @Test
    void keysThatDifferOnlyAfterLongCommonPartsAreSorted() {
        Random random = new Random(3);
        List<byte[]> keys = new ArrayList<>();
        for (int i = 0; i < 5_000; i++) {
            ByteWriter key = new ByteWriter().writeByte(random.nextInt(3) * 100).write(new byte[20]);
            keys.add(key.writeInt(random.nextInt(2_000) - 1_000).toArray());
        }
        assertSorts(keys);
    }

    @Test
    void onlyTheLastOfEqualKeysComesHoweverTheyEndInZeros() {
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
            assertSorts(keys);
        }
    }

    @Test
    void keysThatBranchOffAtEveryDepthAreSorted() {
        Random random = new Random(5);
        List<byte[]> keys = new ArrayList<>();
        for (int i = 0; i < 3_000; i++) {
            byte[] key = new byte[1 + random.nextInt(300)];
            key[key.length - 1] = (byte) (random.nextInt(3) - 1);
            keys.add(key);
        }

        assertSorts(keys);
    }
}
