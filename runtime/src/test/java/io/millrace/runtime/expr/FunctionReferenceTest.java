package io.millrace.runtime.expr;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.typing.Scope;
import io.millrace.planner.typing.Semantics;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the example of every function, and checks that docs/functions.md says what the annotations say. */
class FunctionReferenceTest {
    private static final Path REFERENCE = Path.of("..", "docs", "functions.md");
    private static final String START = "<!-- The rest is generated from the functions' annotations. -->\n";
    private static final List<FunctionDescription> FUNCTIONS =
            Functions.installed().describeAll();
    private static final List<Map.Entry<String, String>> HEADINGS = List.of(
            Map.entry("AGGREGATE", "Aggregates"),
            Map.entry("TABLE", "Table functions"),
            Map.entry("CONDITIONAL", "NULLs and keys"),
            Map.entry("STRING", "Strings and bytes"),
            Map.entry("DATE_TIME", "Dates and times"),
            Map.entry("MATHEMATICAL", "Numbers"),
            Map.entry("ARRAY", "Arrays and lambdas"),
            Map.entry("MAP", "Maps"),
            Map.entry("JSON", "JSON"),
            Map.entry("URL", "URLs"));

    @TestFactory
    Stream<DynamicTest> examplesGiveTheirResults() {
        return FUNCTIONS.stream()
                .map(function -> DynamicTest.dynamicTest(function.name(), () -> {
                    assertThat(function.example()).contains(function.name() + "(");
                    assertThat(evaluate(function.example())).isEqualTo(function.result());
                }));
    }

    /** An aggregate inside the example reads a column X. */
    private static String evaluate(String example) {
        Sql sql = new Sql(Semantics.KSQL).with("X", "INT", null);
        Sql results = new Sql(Semantics.KSQL);
        Scope grouped = new Scope() {
            @Override
            public Expr column(Expression.Column column) {
                return results.column(column);
            }

            @Override
            public List<String> columnNames() {
                return List.of();
            }

            @Override
            public boolean isEpochMillis(Expression.Column column) {
                return false;
            }

            @Override
            public Expr intercept(Expression expression) {
                if (expression instanceof Expression.Call rows
                        && sql.analyzer.isTableFunction(rows.name().name())) {
                    return sql.analyzer.tableFunction(rows, results);
                }
                if (!(expression instanceof Expression.Call call)
                        || !sql.analyzer.isAggregate(call.name().name())) {
                    return null;
                }
                Group group = new Group(Semantics.KSQL, "INT", sql.analyzer.aggregate(call, sql)).add(3, 1, null, 3, 2);
                results.with("RESULT", group.call.type().toString(), group.result());
                return results.analyze("RESULT");
            }
        };
        return ValueText.format(results.value(sql.analyzer.analyze(SqlParser.parseExpression(example), grouped)));
    }

    @Test
    void theOverloadsOfAScalarHaveDifferentSignatures() {
        FUNCTIONS.stream()
                .filter(function -> function.kind() == FunctionDescription.Kind.SCALAR)
                .forEach(function -> assertThat(Functions.installed().overloads(function.name()))
                        .extracting(Overload::signature)
                        .doesNotHaveDuplicates());
    }

    @Test
    void theReferenceIsUpToDate() throws IOException {
        assertThat(FUNCTIONS)
                .extracting(FunctionDescription::category)
                .isSubsetOf(HEADINGS.stream().map(Map.Entry::getKey).toList());
        String written = Files.readString(REFERENCE);
        String generated = written.substring(0, written.indexOf(START))
                + START
                + HEADINGS.stream().map(FunctionReferenceTest::section).collect(joining());
        if (System.getProperty("regenerate") != null) {
            Files.writeString(REFERENCE, generated);
        }
        assertThat(REFERENCE)
                .content(UTF_8)
                .as("run this test with -Dregenerate")
                .isEqualTo(generated);
    }

    private static String section(Map.Entry<String, String> heading) {
        return "\n## " + heading.getValue() + "\n\n| Function | Does | Example |\n|---|---|---|\n"
                + FUNCTIONS.stream()
                        .filter(function -> function.category().equals(heading.getKey()))
                        .map(FunctionReferenceTest::line)
                        .collect(joining());
    }

    private static String line(FunctionDescription function) {
        String forms = function.variants().stream()
                .map(variant -> variant.arguments().stream()
                        .map(argument -> argument.name() + " " + argument.type() + (argument.variadic() ? "..." : ""))
                        .collect(joining(", ", "`" + function.name() + "(", ")` → `" + variant.returnType() + "`")))
                .collect(joining("<br>"));
        return "| " + forms + " | " + function.doc() + " | `" + function.example() + "` → `" + function.result()
                + "` |\n";
    }
}
