package io.millrace.runtime.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class BytesTest {
    private final Random random = new Random(1);

    @Test
    void keysGoWhereKafkasProducerPutsThem() {
        for (int round = 0; round < 2_000; round++) {
            byte[] padded = new byte[3 + round % 23];
            random.nextBytes(padded);
            byte[] key = Arrays.copyOfRange(padded, 2, padded.length - 1);
            assertThat(Bytes.murmur2Partition(padded, 2, key.length, 997))
                    .isEqualTo(Utils.toPositive(Utils.murmur2(key)) % 997);
        }
    }

    @Test
    void aCopyOfAnyLengthIsTheLibrarys() {
        for (int length = 0; length < 40; length++) {
            byte[] source = new byte[length + 5];
            random.nextBytes(source);
            byte[] expected = new byte[length + 7];
            byte[] actual = expected.clone();

            System.arraycopy(source, 2, expected, 3, length);
            Bytes.copy(source, 2, actual, 3, length);

            assertThat(actual).isEqualTo(expected);
        }
    }

    @Test
    void equalityAndTheHashGoByEveryByteOfARunAndNoOther() {
        for (int length = 0; length < 40; length++) {
            byte[] run = new byte[length];
            random.nextBytes(run);
            for (int changed = 0; changed < length + 6; changed++) {
                byte[] padded = new byte[length + 6];
                System.arraycopy(run, 0, padded, 3, length);
                padded[changed] ^= 0x10;
                boolean outside = changed < 3 || changed >= 3 + length;

                assertThat(Bytes.equal(run, 0, padded, 3, length)).isEqualTo(outside);
                assertThat(Bytes.hash(run, 0, length) == Bytes.hash(padded, 3, length))
                        .isEqualTo(outside);
            }
        }
    }

    @Test
    void aKeyTableNumbersKeysInOrderOfArrival() {
        KeyTable table = new KeyTable();
        for (int distinct : new int[] {5_000, 7, 16, 100}) {
            Map<String, Integer> model = new HashMap<>();
            for (int step = 0; step < 3 * distinct; step++) {
                String name = "k".repeat(step % 2 * 9) + random.nextInt(distinct);
                ByteWriter key = new ByteWriter().writeString(name);
                assertThat(table.find(key)).isEqualTo(model.getOrDefault(name, -1));
                model.putIfAbsent(name, model.size());
                assertThat(table.intern(key)).isEqualTo(model.get(name));
                assertThat(table.toArray(model.get(name))).isEqualTo(key.toArray());
            }
            table.clear();
        }
    }

    @Test
    void aWriterKeepsASmallArrayForReuseButNoLargeOne() {
        ByteWriter writer = new ByteWriter().write(new byte[10_000]);
        byte[] small = writer.array();
        assertThat(writer.clear().array()).isSameAs(small);

        assertThat(writer.write(new byte[900_000]).clear().array()).hasSizeLessThan(1_000);
    }
}
