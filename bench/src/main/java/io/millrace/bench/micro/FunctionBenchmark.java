package io.millrace.bench.micro;

import io.millrace.extension.SqlFunction;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.extension.Extensions;
import io.millrace.runtime.row.Row;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The time per call of a built-in function, and of a user's that has the same body. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ExpressionBenchmark.ROWS)
@Fork(2)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class FunctionBenchmark {
    @Param({"SQRT(price)", "MY_SQRT(price)", "UCASE(channel)", "MY_UCASE(channel)"})
    public String call = "";

    private final Row[] rows = new ExpressionBenchmark().rows;
    private final Row output = new Row(1);

    @SuppressWarnings("NullAway.Init") // Set by prepare, as is the next.
    private Extensions extensions;

    @SuppressWarnings("NullAway.Init")
    private Evaluator evaluator;

    @SqlFunction(name = "MY_SQRT")
    public static double sqrt(double value) {
        return Math.sqrt(value);
    }

    @SqlFunction(name = "MY_UCASE")
    public static String ucase(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    @Setup
    public void prepare() {
        extensions = Extensions.install(null, List.of(FunctionBenchmark.class), Map.of());
        evaluator = new ExpressionCompiler(failure -> {
                    throw failure;
                })
                .evaluator(ExpressionBenchmark.analyze(call));
    }

    @TearDown
    public void remove() throws IOException {
        extensions.close();
    }

    @Benchmark
    public void evaluate(Blackhole sink) {
        for (Row row : rows) {
            evaluator.evaluate(row, output, 0);
            sink.consume(output);
        }
    }
}
