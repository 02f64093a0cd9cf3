package io.millrace.sql;

import static io.millrace.sql.Examples.shape;
import static io.millrace.sql.Examples.statement;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ParserPropertiesTest {
    private static final List<String> WORDS = Stream.concat(
                    Examples.STATEMENTS.stream().flatMap(sql -> words(sql).stream()),
                    Stream.of(
                            "'",
                            "`",
                            "\"",
                            "/*",
                            "--",
                            "--@",
                            "${v}",
                            "${",
                            "\uD83D",
                            "😀",
                            "\0",
                            "\r",
                            "\uFEFF",
                            "%",
                            "99999999999999999999"))
            .distinct()
            .toList();

    @Property(tries = 3_000, seed = "1")
    void aPrintedExpressionParsesToTheSameTree(@ForAll Random random) {
        Expression tree = new RandomExpressions(random).next(5);
        String text = SqlPrinter.print(tree);
        Expression parsed = SqlParser.parseExpression(text);
        assertThat(shape(parsed)).as(text).isEqualTo(shape(tree));
        assertSpansNest(parsed);
    }

    @Property(tries = 10_000, seed = "2")
    void aDamagedScriptIsRefusedInPlaceOrSurvivesPrinting(@ForAll Random random) {
        String script = damage(Examples.STATEMENTS.get(random.nextInt(Examples.STATEMENTS.size())), random);
        SqlSplitter.Split split = SqlSplitter.split(script);
        List<ParsedStatement> parsed;
        try {
            parsed = SqlParser.parse(script, Map.of("v", "-1"));
        } catch (SqlException error) {
            assertThat(error.span().end()).as(script).isBetween(error.span().start(), script.length());
            assertThat(error.render(script)).as(script).contains("^");
            return;
        }
        assertThat(parsed)
                .as(script)
                .map(ParsedStatement::span)
                .isEqualTo(
                        split.statements().stream().map(SqlSplitter.Piece::span).toList());
        for (ParsedStatement one : parsed) {
            assertThat(shape(statement(SqlPrinter.print(one.statement()))))
                    .as(script)
                    .isEqualTo(shape(one.statement()));
            assertThat(shape(statement(one.text()))).as(script).isEqualTo(shape(one.statement()));
        }
    }

    private static void assertSpansNest(Expression parent) {
        int from = parent.span().start();
        for (Expression child : parent.children()) {
            assertThat(child.span().start()).isGreaterThanOrEqualTo(from);
            assertSpansNest(child);
            from = child.span().end();
        }
        assertThat(from).isLessThanOrEqualTo(parent.span().end());
    }

    private static String damage(String sql, Random random) {
        List<String> words = new ArrayList<>(words(sql));
        for (int edits = random.nextInt(1, 3); edits > 0; edits--) {
            int at = random.nextInt(words.size());
            String word = WORDS.get(random.nextInt(WORDS.size()));
            switch (random.nextInt(3)) {
                case 0 -> words.set(at, "");
                case 1 -> words.set(at, word);
                default -> words.add(at, " " + word + " ");
            }
        }
        return String.join("", words);
    }

    private static List<String> words(String sql) {
        return Pattern.compile("\\w+|\\W")
                .matcher(sql)
                .results()
                .map(match -> match.group())
                .toList();
    }
}
