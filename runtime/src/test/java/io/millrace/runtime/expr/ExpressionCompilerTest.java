package io.millrace.runtime.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.extension.Struct;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.ExprPrinter;
import io.millrace.planner.function.Functions;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Semantics;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.runtime.row.Row;
import io.millrace.sql.Limit;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpressionCompilerTest {
    private final Sql sql = new Sql(Semantics.KSQL).with("K", "BIGINT", 5L).with("S", "STRING", "a");

    private Object insert(String value, String type) {
        return ExpressionCompiler.constant(sql.analyzer.value(SqlParser.parseExpression(value), Sql.type(type)));
    }

    @Test
    void aConditionShowsItsComparisonsToThePlanner() {
        Expr key = new Expr.ColumnRef(0, SqlType.BIGINT);
        Expr one = Literal.of(1L, SqlType.BIGINT);
        assertThat(sql.condition("k = 1 OR k IN (1)"))
                .isEqualTo(new Expr.Or(List.of(
                        new Expr.Comparison(Expr.Comparison.Operator.EQUAL, key, one),
                        new Expr.In(key, List.of(one)))));
        assertThat(ExprPrinter.print(sql.condition("k BETWEEN 1 AND 2 AND NOT s = 'it''s'"), sql.columnNames()))
                .isEqualTo("((K >= 1) AND (K <= 2)) AND (NOT ((S = 'it''s') IS TRUE))");
    }

    @Test
    void insertedValuesAreCoercedWithoutLoss() {
        assertThat(insert("1", "DECIMAL(3,2)")).isEqualTo(new BigDecimal("1.00"));
        assertThat(insert("'2024-03'", "DATE")).isEqualTo(LocalDate.of(2024, 3, 1));
        assertThat(insert("ARRAY[]", "ARRAY<INT>")).isEqualTo(List.of());
        assertThat(insert("MAP('a' := ARRAY[1 + 1])", "MAP<STRING, ARRAY<DOUBLE>>"))
                .isEqualTo(Map.of("a", List.of(2.0)));
        assertThat(insert("STRUCT(b := 1, c := NULL)", "STRUCT<A INT, B BIGINT, C INT>"))
                .isEqualTo(new Struct(List.of("A", "B", "C"), new Object[] {null, 1L, null}));

        assertThatThrownBy(() -> insert("1.005", "DECIMAL(3,2)")).hasMessage("1.005 does not fit DECIMAL(3, 2)");
        assertThatThrownBy(() -> insert("1.0 + 0.005", "DECIMAL(3,2)"))
                .isInstanceOf(SqlException.class)
                .hasMessage("1.005 does not fit DECIMAL(3, 2)");
        assertThatThrownBy(() -> insert("3000000000", "INT")).hasMessage("expected INTEGER, but the value is BIGINT");
        assertThat(insert("STRUCT(z := 1)", "STRUCT<A INT>")).isEqualTo(new Struct(List.of("A"), new Object[] {null}));
        assertThatThrownBy(() -> new ExpressionAnalyzer(
                                Functions.builtIn(), new TypeResolver(Map.of()), Semantics.STANDARD)
                        .value(SqlParser.parseExpression("STRUCT(z := 1)"), Sql.type("STRUCT<A INT>")))
                .hasMessageStartingWith("expected STRUCT");
        assertThatThrownBy(() -> insert("CAST('x' AS INT)", "INT")).hasMessage("'x' is not a valid INTEGER");
    }

    @Test
    void literalsOfEveryTypeSurviveJson() throws IOException {

        Map<String, Object> values = Map.of(
                "BOOLEAN",
                true,
                "INT",
                -1,
                "BIGINT",
                Long.MIN_VALUE,
                "DOUBLE",
                Double.NaN,
                "DECIMAL(9,8)",
                new BigDecimal("0.00000010"),
                "STRING",
                "\"é\n",
                "BYTES",
                ByteBuffer.wrap(new byte[] {9, -1, 0}, 1, 2),
                "DATE",
                LocalDate.of(-5, 1, 2),
                "TIME",
                LocalTime.of(8, 5, 0, 1_000_000),
                "TIMESTAMP",
                Instant.ofEpochMilli(Long.MAX_VALUE));
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            SqlType type = Sql.type(entry.getKey());
            Expr stored = PlanJson.read(PlanJson.write(Literal.of(entry.getValue(), type)), Expr.class);
            assertThat(ExpressionCompiler.constant(stored)).isEqualTo(entry.getValue());
        }
    }

    @Test
    void aCallThatVariesIsNeitherFoldedNorRepeated() {
        Evaluator random = new ExpressionCompiler(failure -> {}).evaluator(sql.analyze("UUID()"));
        Row output = new Row(2);
        random.evaluate(new Row(0), output, 0);
        random.evaluate(new Row(0), output, 1);
        assertThat(output.getText(0)).isNotEqualTo(output.getText(1));
        assertThat(ExprPrinter.print(sql.condition("RANDOM() BETWEEN 0 AND 1"), List.of()))
                .containsOnlyOnce("RANDOM");
    }

    @Test
    void theDeepestExpressionsThatParseAreStoredAndRun() throws IOException {
        int depth = Limit.NESTING.get() - 2;
        assertThat(storedValue("UCASE(".repeat(depth) + "s" + ")".repeat(depth)))
                .isEqualTo("A");
        assertThat(storedValue("s" + " || s".repeat(depth))).isEqualTo("a".repeat(depth + 1));
        int pairs = depth / 2;
        assertThat(storedValue("TRIM(".repeat(pairs) + "s" + " || '')".repeat(pairs)))
                .isEqualTo("a");
        assertThat(storedValue("CASE WHEN ".repeat(pairs) + "k" + " BETWEEN 1 AND 9 THEN 2 END".repeat(pairs)))
                .isEqualTo(2);
    }

    private Object storedValue(String text) throws IOException {
        return sql.value(PlanJson.read(PlanJson.write(sql.analyze(text)), Expr.class));
    }

    @Test
    void errorsPointAtTheCauseAndSuggestAFix() {
        String script = "k + LEN(UCAZE(s))";
        assertThatThrownBy(() -> sql.analyze(script))
                .isInstanceOfSatisfying(
                        SqlException.class,
                        error -> assertThat(error.render(script)).isEqualTo("""
                        FUNCTION_NOT_FOUND at 1:9: there is no function UCAZE
                          k + LEN(UCAZE(s))
                                  ^^^^^
                        Hint: Did you mean UCASE?"""));
        assertThatThrownBy(() -> sql.analyze("LEN(k)"))
                .hasMessage("LEN does not take (BIGINT)")
                .isInstanceOfSatisfying(
                        SqlException.class,
                        error -> assertThat(error.hint()).isEqualTo("It takes (STRING) or (BYTES)."));
    }

    @Test
    void aPatternThatChangesIsCompiledAgain() {
        Sql patterns = new Sql(Semantics.KSQL).with("P", "STRING", null);
        Condition matches = new ExpressionCompiler(failure -> {})
                .condition(patterns.condition("'ab' LIKE p AND REGEXP_EXTRACT(p, p) = p"));
        Row row = new Row(1);
        assertThat(Stream.of("a%", "b%", "(", "a%", "a%").map(pattern -> {
                    row.set(0, SqlType.STRING, pattern);
                    return matches.test(row);
                }))
                .containsExactly(true, false, false, true, true);
    }

    @Test
    void eventTimesAreReadInUtcUnlessTheTextHasAZone() {
        assertThat(Timestamps.parser("yyyy-MM-dd HH:mm").applyAsLong("1970-01-01 01:00"))
                .isEqualTo(3_600_000);
        assertThat(Timestamps.parser("yyyy-MM-dd HH:mmXXX").applyAsLong("1970-01-01 01:00+01:00"))
                .isZero();
        assertThatThrownBy(() -> Timestamps.parser("yyyy").applyAsLong("soon")).isInstanceOf(DateTimeException.class);
    }
}
