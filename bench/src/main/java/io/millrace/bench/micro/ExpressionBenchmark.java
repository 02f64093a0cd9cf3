package io.millrace.bench.micro;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Scope;
import io.millrace.planner.typing.Semantics;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The time per row of a filter and a projection: by the evaluator, by a tree that boxes every value, and by Java
 * written for just this query. Each gets rows already in its own form, so the boxed one pays nothing for its input.
 */
@State(org.openjdk.jmh.annotations.Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ExpressionBenchmark.ROWS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class ExpressionBenchmark {
    static final int ROWS = 1_024;

    private static final List<Column> COLUMNS = List.of(
            new Column("AUCTION", SqlType.BIGINT),
            new Column("PRICE", SqlType.BIGINT),
            new Column("CHANNEL", SqlType.STRING));
    private static final String FILTER = "price > 1000 AND auction % 8 <> 3 AND channel <> 'mail'";
    private static final List<String> PROJECTION =
            List.of("auction", "price * 908e-3", "ABS(price - 5000) + auction", "channel");
    private static final Text MAIL = Text.of("mail");

    final Row[] rows = new Row[ROWS];
    private final @Nullable Object[][] boxedRows = new Object[ROWS][];
    private final Row output = new Row(PROJECTION.size());
    private final @Nullable Object[] boxedOutput = new Object[PROJECTION.size()];
    private final Condition condition;
    private final Evaluator[] evaluators;
    private final BoxedTree boxedCondition = BoxedTree.of(analyze(FILTER));
    private final BoxedTree[] boxedTrees =
            PROJECTION.stream().map(text -> BoxedTree.of(analyze(text))).toArray(BoxedTree[]::new);

    public ExpressionBenchmark() {
        ExpressionCompiler compiler = new ExpressionCompiler(failure -> {
            throw failure;
        });
        condition = compiler.condition(analyze(FILTER));
        evaluators = PROJECTION.stream()
                .map(text -> compiler.evaluator(analyze(text)))
                .toArray(Evaluator[]::new);
        Random random = new Random(1);
        List<String> channels = List.of("web", "phone", "mail", "store", "partner");
        for (int at = 0; at < ROWS; at++) {
            boxedRows[at] = new Object[] {
                (long) random.nextInt(1_000_000),
                (long) random.nextInt(10_000),
                channels.get(random.nextInt(channels.size()))
            };
            rows[at] = new Row(COLUMNS.size());
            for (int column = 0; column < COLUMNS.size(); column++) {
                rows[at].set(column, COLUMNS.get(column).type(), boxedRows[at][column]);
            }
        }
    }

    static Expr analyze(String text) {
        List<String> names = COLUMNS.stream().map(Column::name).toList();
        Scope scope = new Scope() {
            @Override
            public Expr column(Expression.Column column) {
                int index = names.indexOf(column.name().name());
                return new Expr.ColumnRef(index, COLUMNS.get(index).type());
            }

            @Override
            public List<String> columnNames() {
                return names;
            }

            @Override
            public boolean isEpochMillis(Expression.Column column) {
                return false;
            }
        };
        ExpressionAnalyzer analyzer =
                new ExpressionAnalyzer(Functions.installed(), new TypeResolver(Map.of()), Semantics.KSQL);
        Expression written = SqlParser.parseExpression(text);
        return text.equals(FILTER) ? analyzer.condition(written, scope) : analyzer.analyze(written, scope);
    }

    @Benchmark
    public void evaluator(Blackhole sink) {
        for (Row row : rows) {
            if (condition.test(row)) {
                for (int column = 0; column < evaluators.length; column++) {
                    evaluators[column].evaluate(row, output, column);
                }
                sink.consume(output);
            }
        }
    }

    @Benchmark
    public void boxedTree(Blackhole sink) {
        for (@Nullable Object[] row : boxedRows) {
            if (Boolean.TRUE.equals(boxedCondition.evaluate(row))) {
                for (int column = 0; column < boxedTrees.length; column++) {
                    boxedOutput[column] = boxedTrees[column].evaluate(row);
                }
                sink.consume(boxedOutput);
            }
        }
    }

    @Benchmark
    public void byHand(Blackhole sink) {
        for (Row row : rows) {
            long auction = row.getLong(0);
            long price = row.getLong(1);
            if (!row.isNull(0)
                    && !row.isNull(1)
                    && !row.isNull(2)
                    && price > 1000
                    && auction % 8 != 3
                    && !row.getText(2).equals(MAIL)) {
                output.setLong(0, auction);
                output.setDouble(1, price * 0.908);
                output.setLong(2, Math.abs(price - 5000) + auction);
                output.setObject(3, row.getText(2));
                sink.consume(output);
            }
        }
    }
}
