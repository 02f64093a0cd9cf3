package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class EventTimeTest {
    private static final long START = 1_700_000_040_000L;
    private static final long MINUTE = 60_000;
    private static final long SPAN = 120 * MINUTE;
    private static final int CUSTOMERS = 50;
    private static final int REGIONS = 7;

    /** Each partition covers the same two hours in order, so the short ones race far ahead of the long one. */
    private static final List<Integer> PARTITION_SIZES = List.of(120_000, 4_000, 200, 5);

    @Test
    void aWindowWithNoGraceLosesNothingAfterTwoRepartitionsOfASkewedBacklog() {
        Api api = Node.shared().api();
        api.ksql("""
                CREATE TABLE customers (id STRING PRIMARY KEY, region INT)
                  WITH (kafka_topic='customers', partitions=4, value_format='JSON');
                CREATE STREAM purchases (customer STRING, amount INT)
                  WITH (kafka_topic='purchases', partitions=4, value_format='JSON');""");
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int customer = 0; customer < CUSTOMERS; customer++) {
            String value = "{\"region\":" + customer % REGIONS + "}";
            records.add(new ProducerRecord<>("customers", null, START - 1, "c" + customer, value));
        }
        Map<String, long[]> windows = new HashMap<>();
        Random random = new Random(7);
        for (int partition = 0; partition < PARTITION_SIZES.size(); partition++) {
            int size = PARTITION_SIZES.get(partition);
            for (int step = 0; step < size; step++) {
                long time = START + SPAN * step / size;
                int customer = random.nextInt(CUSTOMERS);
                int amount = random.nextInt(100);
                String value = "{\"customer\":\"c" + customer + "\",\"amount\":" + amount + "}";
                records.add(new ProducerRecord<>("purchases", partition, time, null, value));
                long[] totals =
                        windows.computeIfAbsent(customer % REGIONS + "," + (time - time % MINUTE), key -> new long[2]);
                totals[0]++;
                totals[1] += amount;
            }
        }
        Node.shared().kafka().write(records);

        String id = api.startQuery("""
                SET 'auto.offset.reset'='earliest';
                CREATE TABLE takings AS SELECT c.region, COUNT(*) AS n, SUM(p.amount) AS total
                FROM purchases p JOIN customers c ON p.customer = c.id
                WINDOW TUMBLING (SIZE 1 MINUTE, RETENTION 1 DAY, GRACE PERIOD 0 SECONDS) GROUP BY c.region;""");

        assertThat(Node.shared().kafka().topics())
                .filteredOn(name -> name.contains(id + "-") && name.endsWith("-repartition"))
                .hasSize(2);
        api.awaitRows(
                "SELECT region, WINDOWSTART, n, total FROM takings;",
                windows.entrySet().stream()
                        .map(window ->
                                "[" + window.getKey() + "," + window.getValue()[0] + "," + window.getValue()[1] + "]")
                        .toArray(String[]::new));
    }
}
