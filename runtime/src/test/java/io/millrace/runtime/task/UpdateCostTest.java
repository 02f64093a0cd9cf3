package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One update costs no more in a larger group. Cost is counted in operations on the store, with nothing cached. */
class UpdateCostTest {
    private static final int SIZE = 1_000;
    private static final int UPDATES = 100;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT g, MIN(v) AS n FROM t GROUP BY g",
                "SELECT g, MAX(-v) AS n FROM t GROUP BY g",
                "SELECT g, TOPK(-v, 5) AS n FROM t GROUP BY g",
                "SELECT g, COUNT(DISTINCT v) AS n FROM t GROUP BY g",
                "SELECT g, COUNT(DISTINCT v) AS n FROM s GROUP BY g",
                "SELECT g, ROW_NUMBER() OVER (PARTITION BY g ORDER BY v) AS place, v FROM t QUALIFY place <= 10",
                "SELECT g, ROW_NUMBER() OVER (PARTITION BY g ORDER BY v DESC) AS place, v FROM s QUALIFY place <= 10",
                "SELECT g, id, SUM(v) OVER (PARTITION BY g ORDER BY v ROWS 3 PRECEDING) AS n FROM t",
                "SELECT a.id, b.v AS n FROM t a JOIN t b ON a.id = b.id",
                "SELECT a.id, b.v AS n FROM t a LEFT JOIN t b ON CONCAT('row', CAST(a.v + 1 AS STRING)) = b.id",
                "SELECT a.id, b.id AS n FROM t a FULL JOIN t b ON a.g = b.g AND a.v = b.v + 1 AND a.id <> b.id",
                "SELECT a.id, b.id AS n FROM s a LEFT JOIN s b ON a.g = b.g AND a.v = b.v + 1",
                "SELECT a.id, COUNT(*) AS n FROM s a JOIN s b ON a.g = b.g AND a.v = b.v GROUP BY a.id",
                "SELECT a.id, COUNT(*) AS n FROM s a JOIN t b ON a.g = b.g AND a.v = b.v GROUP BY a.id",
                "SELECT a.id, COUNT(*) AS n FROM s a JOIN t FOR SYSTEM_TIME AS OF a.ROWTIME b ON a.id = b.id GROUP BY a.id",
                "SELECT id, v AS n FROM t a WHERE EXISTS (SELECT * FROM t b WHERE b.g = a.g)",
                "SELECT id, v AS n FROM t WHERE v NOT IN (SELECT -v - 1 FROM t)"
            })
    void isTheSameAtTenTimesTheSize(String select) {
        double small = costPerUpdate(select, SIZE);
        double large = costPerUpdate(select, 10 * SIZE);
        System.out.printf("%5.1f and %5.1f operations: %s%n", small, large, select);
        assertThat(large).isPositive().isLessThanOrEqualTo(small);
    }

    /** The updates take turns to delete the least row, which is the worst case, and to add a greatest. */
    private static double costPerUpdate(String select, int size) {
        Simulation query = new Simulation(1, "standard", """
            CREATE TABLE t (id STRING PRIMARY KEY, g INT, v INT) WITH (kafka_topic='in', partitions=1, value_format='JSON');
            CREATE STREAM s (id STRING KEY, g INT, v INT) WITH (kafka_topic='in', partitions=1, value_format='JSON');
            CREATE TABLE out WITH (key_format='JSON') AS %s;""".formatted(select));
        for (int row = 0; row < size; row++) {
            insert(query, row);
        }
        query.drain();
        long before = query.storeOperations();
        int written = query.output().size();
        for (int update = 0; update < UPDATES; update++) {
            query.evictCaches();
            if (update % 2 == 0) {
                query.write("in", 0, 0, "row" + update / 2, null);
            } else {
                insert(query, size + update);
            }
            query.drain();
        }
        assertThat(query.output().size() - written).isGreaterThanOrEqualTo(UPDATES / 2);
        return (query.storeOperations() - before) / (double) UPDATES;
    }

    private static void insert(Simulation query, int row) {
        query.write("in", 0, 0, "row" + row, "{\"g\":1,\"v\":" + row + "}");
    }
}
