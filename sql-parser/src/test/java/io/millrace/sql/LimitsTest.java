package io.millrace.sql;

import static io.millrace.sql.Examples.refusal;
import static io.millrace.sql.Examples.statement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
    /** Half of the JVM's default, which leaves the other half to callers. */
    private static final int STACK_BYTES = 512 * 1024;

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            SELECT %s FROM s;    # (             # a   # )
            SELECT %s FROM s;    # f(            # a   # )
            SELECT %s FROM s;    # ARRAY[        # a   # ]
            SELECT %s FROM s;    # MAP(a :=      # a   # )
            SELECT %s FROM s;    # a IN (        # a   # )
            SELECT %s FROM s;    # a OR (        # a   # )
            SELECT %s FROM s;    # ~CASE WHEN ~  # a   # ~ THEN 1 END~
            SELECT %s FROM s;    # ~NOT ~        # a   # ~~
            SELECT %s FROM s;    # ~- ~          # a   # ~~
            SELECT %s FROM s;    # ~~            # a   # + 1
            SELECT %s FROM s;    # ~~            # a   # || b
            SELECT %s FROM s;    # ~~            # a   # ->b
            SELECT * FROM %s;    # ~~            # s   # ~ JOIN t ON p~
            CREATE TYPE t AS %s; # ~STRUCT<a ~   # INT # >
            CREATE TYPE t AS %s; # ~~            # INT # ~ ARRAY~
            """)
    void depthIsTakenUpToTheLimitAndRefusedBeyond(String frame, String open, String core, String close)
            throws Exception {
        IntFunction<String> nested =
                depth -> frame.replace("%s", open.repeat(depth - 1) + core + close.repeat(depth - 1));
        onSmallStack(() -> {
            String printed = SqlPrinter.print(statement(nested.apply(Limit.NESTING.get())));
            assertThat(SqlPrinter.print(statement(printed))).isEqualTo(printed);
            assertThat(refusal(nested.apply(Limit.NESTING.get() + 1))).hasMessageContaining("levels deep");
            assertThat(refusal(nested.apply(10_000)).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
        });
    }

    @Test
    void operatorsBetweenBracketsCountTowardsTheDepth() throws Exception {
        int brackets = Limit.NESTING.get() - 1;
        String sql = "SELECT " + "a OR b AND c = d || e + f * -g(".repeat(brackets) + "h" + ")".repeat(brackets)
                + " FROM s;";
        onSmallStack(() -> assertThat(refusal(sql)).hasMessageContaining("levels deep"));
    }

    @Test
    void tooManyJoinsAreRefusedWhereTheyBegin() {
        String sql = "SELECT * FROM s" + " JOIN t ON p".repeat(Limit.NESTING.get()) + ";";
        assertThat(refusal(sql).span().start()).isEqualTo(sql.indexOf("s JOIN"));
    }

    private static void onSmallStack(Runnable check) throws Exception {
        FutureTask<Void> task = new FutureTask<>(check, null);
        new Thread(null, task, "small-stack", STACK_BYTES).start();
        task.get();
    }

    @Test
    void longListsAreFlat() {
        assertThat(SqlParser.parseExpression("a" + " OR b = 1".repeat(5_000)).children())
                .hasSize(5_001);
        assertThat(SqlParser.parseExpression("a" + " AND b".repeat(5_000)).children())
                .hasSize(5_001);
        assertThat(SqlParser.parseExpression("a IN (0" + ", 1".repeat(5_000) + ")")
                        .children())
                .hasSize(5_002);
    }

    @Test
    void theManualStatesEachLimitAsItIs() throws IOException {
        String page = Files.readString(Path.of("../docs/limits.md"));
        for (Limit limit : Limit.values()) {
            String end = limit.most() == Integer.MAX_VALUE ? "or more" : "to " + limit.most();
            assertThat(page).contains("| `%s` | %d | %d %s |".formatted(limit.key(), limit.get(), limit.least(), end));
        }
    }

    @Test
    void aLimitCanBeRaisedWithinItsRange() {
        String longest = " ".repeat(Limit.SCRIPT_CHARACTERS.get() + 1);
        try (Limit.Change raised = Limit.set(Map.of(Limit.SCRIPT_CHARACTERS.key(), "5000000"))) {
            assertThat(SqlParser.parse(longest)).isEmpty();
        }
        assertThat(refusal(longest)).hasMessageEndingWith(Limit.SCRIPT_CHARACTERS.key());
        for (String bad : List.of("31", "201", "-1", "", "99999999999")) {
            assertThatThrownBy(() -> Limit.set(Map.of(Limit.NESTING.key(), bad)))
                    .hasMessageContaining("from 32 to 200");
        }
    }

    @Test
    void sizesAreBounded() {
        assertThat(SqlParser.parse(" ".repeat(Limit.SCRIPT_CHARACTERS.get()))).isEmpty();
        assertThat(Stream.of(
                                " ".repeat(Limit.SCRIPT_CHARACTERS.get() + 1),
                                "SELECT " + "a,".repeat(Limit.STATEMENT_TOKENS.get()),
                                "SELECT 0." + "1".repeat(Limit.MAX_NUMBER_LENGTH) + " FROM s;",
                                "DEFINE a = 'x';" + "DEFINE a = '${a}${a}';".repeat(64))
                        .map(sql -> refusal(sql).code()))
                .containsOnly(ErrorCode.LIMIT_EXCEEDED);
    }

    @Test
    void theLongestNumberPrintsWithinTheLimit() {
        Expression number = SqlParser.parseExpression("." + "1".repeat(Limit.MAX_NUMBER_LENGTH - 1));
        assertThat(SqlParser.parseExpression(SqlPrinter.print(number))).isEqualTo(number);
    }
}
