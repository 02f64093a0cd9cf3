package io.millrace.runtime.expr;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.extension.Struct;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ExprPrinter;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.Semantics;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the cases of expressions.txt, whose head explains them, under both semantics. */
class ExpressionScriptTest {
    private static final Path SCRIPT = Path.of("src", "test", "resources", "expressions.txt");

    private static Sql row(Semantics semantics) {
        return new Sql(semantics)
                .with("I", "INT", 7)
                .with("L", "BIGINT", Long.MAX_VALUE)
                .with("D", "DOUBLE", 2.5)
                .with("M", "DECIMAL(5,2)", new BigDecimal("100.00"))
                .with("S", "STRING", "weir")
                .with("T", "BOOLEAN", true)
                .with("TS", "TIMESTAMP", Instant.parse("2024-03-09T08:05:00.250Z"))
                .with("A", "ARRAY<INT>", Arrays.asList(5, null, 7))
                .with("P", "MAP<STRING, BIGINT>", Map.of("k", 1L))
                .with("R", "STRUCT<F INT, G STRING>", new Struct(List.of("F", "G"), new Object[] {1, null}))
                .with("ROWTIME", "BIGINT", 60_000L)
                .with("NI", "INT", null)
                .with("NS", "STRING", null)
                .with("NB", "BOOLEAN", null)
                .with("NA", "ARRAY<INT>", null);
    }

    @TestFactory
    Stream<DynamicTest> cases() throws IOException {
        return Files.readAllLines(SCRIPT).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> DynamicTest.dynamicTest(line, () -> {
                    String[] sides = line.split(" +==> ", -1);
                    String[] expected = sides[1].split(" +// +", -1);
                    check(Semantics.KSQL, sides[0], expected[0]);
                    check(Semantics.STANDARD, sides[0], expected[expected.length - 1]);
                }));
    }

    private static void check(Semantics semantics, String text, String expected) throws IOException {
        assertThat(outcome(row(semantics), text, expected.contains(" :: ")))
                .as("%s under %s", text, semantics)
                .isEqualTo(expected);
    }

    private static String outcome(Sql sql, String text, boolean withType) throws IOException {
        Expr expr;
        try {
            expr = sql.analyze(text);
        } catch (SqlException refusal) {
            assertThat(refusal.span().isKnown()).as("%s has a place", refusal).isTrue();
            return refusal.code().name();
        }
        assertThat(expr.substitute(column -> column)).isEqualTo(expr);
        assertThat(PlanJson.read(PlanJson.write(expr), Expr.class)).isEqualTo(expr);
        assertThat(ExprPrinter.print(expr, sql.columnNames())).isNotBlank();
        Object value = sql.value(expr);
        boolean failed = !sql.failures.isEmpty();
        assertThat(!failed || expr.canFail())
                .as("%s admits that it can fail", text)
                .isTrue();
        if (expr.type().equals(SqlType.BOOLEAN)) {
            assertThat(sql.holds(text)).as("%s as a condition", text).isEqualTo(Boolean.TRUE.equals(value));
        }
        return (value == null ? "NULL" : ValueText.format(value))
                + (failed ? " !" : "")
                + (withType ? " :: " + expr.type() : "");
    }
}
