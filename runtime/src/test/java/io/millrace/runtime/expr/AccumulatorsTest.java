package io.millrace.runtime.expr;

import static io.millrace.planner.typing.Semantics.KSQL;
import static io.millrace.planner.typing.Semantics.STANDARD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.millrace.planner.typing.Semantics;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.SqlException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccumulatorsTest {
    private static Object[] values(long seed, int count) {
        Random random = new Random(seed);
        return Stream.generate(() -> random.nextInt(5) == 0 ? null : random.nextInt(20) - 5)
                .limit(count)
                .toArray();
    }

    private static void assertSame(Object actual, Object expected) {
        if (expected instanceof Double number && Double.isFinite(number)) {
            assertThat((Double) actual).isCloseTo(number, within(1e-9));
        } else {
            assertThat(actual).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COUNT(*)",
                "COUNT(x)",
                "SUM(x)",
                "SUM(x * 0.5)",
                "SUM(x * 5e-1)",
                "AVG(x)",
                "AVG(x * 0.5)",
                "AVG(x * 5e-1)",
                "MIN(x)",
                "MAX(x * 1e0)",
                "MAX(x * 1.0)",
                "MIN(CAST(x AS STRING))",
                "COLLECT_LIST(x)",
                "COLLECT_SET(x)",
                "COLLECT_SET(x, 3)",
                "COUNT_DISTINCT(x)",
                "HISTOGRAM(CAST(x AS STRING))",
                "ATTR(x)",
                "TOPK(x, 3)",
                "TOPK(x, x + 1, 'a', 3)",
                "TOPKDISTINCT(x, 3)",
                "EARLIEST_BY_OFFSET(x)",
                "EARLIEST_BY_OFFSET(x, 3, false)",
                "LATEST_BY_OFFSET(x, false)",
                "LATEST_BY_OFFSET(x, 3)",
                "SUM_LIST(ARRAY[x, 2])",
                "SUM_LIST(ARRAY[x, 2e0])",
                "VAR_SAMP(x)",
                "STDDEV_SAMPLE(x)",
                "CORRELATION(x, x * x)"
            })
    void mergingRetractingAndCopyingAgreeWithAdding(String call) {
        for (Semantics semantics : Semantics.values()) {
            for (int size = 0; size < 8; size++) {
                Object[] first = values(size, size);
                Object[] second = values(100 + size, 7 - size);
                Group whole = Group.of(semantics, "INT", call).add(first);
                Row snapshot = whole.state.duplicate();
                Object ofFirst = Group.of(semantics, "INT", call).add(first).result();
                whole.add(second);
                assertSame(whole.resultOf(snapshot), ofFirst);

                Group merged = Group.of(semantics, "INT", call)
                        .add(first)
                        .merge(Group.of(semantics, "INT", call).add(second));
                assertSame(merged.result(), whole.result());
                if (whole.call.retracts()) {
                    assertSame(whole.retract(second).result(), ofFirst);
                }
            }
        }
    }

    @Test
    void twoCopiesOfAListGrowApart() {
        Group original = Group.of(KSQL, "INT", "COLLECT_SET(x)").add(1);
        Group copy = Group.of(KSQL, "INT", "COLLECT_SET(x)");
        copy.state.copy(0, original.state, 0, copy.state.width());
        assertThat(original.add(2).result()).isEqualTo(List.of(1, 2));
        assertThat(copy.add(3, 2).result()).isEqualTo(List.of(1, 3, 2));
        assertThat(original.add(3).result()).isEqualTo(List.of(1, 2, 3));
    }

    @Test
    void theTotalOfNothingDependsOnTheSemantics() {
        assertThat(Group.of(KSQL, "DECIMAL(3,1)", "SUM(x)").result()).isEqualTo(new BigDecimal("0.0"));
        assertThat(Group.of(KSQL, "INT", "AVG(x)").result()).isEqualTo(0.0);
        assertThat(Group.of(STANDARD, "INT", "SUM(x)").add(1, null).retract(1).result())
                .isNull();
        assertThat(Group.of(STANDARD, "INT", "AVG(x)").result()).isNull();
    }

    @Test
    void aSumOutgrowsItsInputOnlyUnderStandardSemantics() {
        Object[] fees = {new BigDecimal("70.5"), new BigDecimal("60.0")};
        assertThat(Group.of(STANDARD, "DECIMAL(3,1)", "SUM(x)").add(fees).result())
                .isEqualTo(new BigDecimal("130.5"));
        assertThatThrownBy(Group.of(KSQL, "DECIMAL(3,1)", "SUM(x)").add(fees)::result)
                .hasMessageStartingWith("the SUM 130.5 does not fit DECIMAL(3, 1)");
        assertThat(Group.of(STANDARD, "INT", "SUM(x)").add(Integer.MAX_VALUE, 1).result())
                .isEqualTo(1L << 31);
        assertThat(Group.of(KSQL, "INT", "SUM(x)").add(Integer.MAX_VALUE, 1).result())
                .isEqualTo(Integer.MIN_VALUE);
    }

    @Test
    void totalsOfBigintsAreExactOnTheWay() {
        long most = Long.MAX_VALUE;
        assertThat(Group.of(KSQL, "BIGINT", "AVG(x)").add(most, most, most).result())
                .isEqualTo((double) most);
        Group sum = Group.of(STANDARD, "BIGINT", "SUM(x)").add(most, most);
        assertThatThrownBy(sum::result).hasMessageContaining("does not fit BIGINT");
        assertThat(sum.merge(Group.of(STANDARD, "BIGINT", "SUM(x)").add(-most, -most, Long.MIN_VALUE))
                        .retract(Long.MIN_VALUE)
                        .result())
                .isEqualTo(0L);
    }

    @Test
    void distinctValuesAreCountedExactlyAndThenClosely() {
        Group group = Group.of(KSQL, "INT", "COUNT_DISTINCT(x)");
        assertThat(group.add(IntStream.range(0, 2_048).mapToObj(n -> n / 2).toArray())
                        .result())
                .isEqualTo(1_024L);
        Group other = Group.of(KSQL, "INT", "COUNT_DISTINCT(x)")
                .add(IntStream.range(500, 3_000).boxed().toArray());
        assertThat((Long) group.merge(other).result()).isCloseTo(3_000, withinPercentage(2));
        assertThat((Long)
                        group.add(IntStream.range(0, 60_000).boxed().toArray()).result())
                .isCloseTo(60_000, withinPercentage(2));
    }

    @Test
    void stddevSampIsTheVarianceOnlyUnderKsqlSemantics() {
        assertThat(Group.of(KSQL, "INT", "STDDEV_SAMP(x)").add(1, 3, 5).result())
                .isEqualTo(4.0);
        assertThat(Group.of(STANDARD, "INT", "STDDEV_SAMP(x)").add(1, 3, 5).result())
                .isEqualTo(2.0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SUM('a')",
                "SUM(*)",
                "MIN(ARRAY[x])",
                "COUNT(x, x)",
                "TOPK(x)",
                "TOPK(x, 0)",
                "TOPK(x, x)",
                "TOPK(ARRAY[x], x, 1)",
                "LATEST_BY_OFFSET(x, NULL)",
                "CORRELATION(x)",
                "SUM(COUNT(x))",
                "COLLECT_LIST(NULL)"
            })
    void misuseIsRefused(String call) {
        assertThatThrownBy(() -> Group.of(KSQL, "INT", call)).isInstanceOf(SqlException.class);
    }
}
