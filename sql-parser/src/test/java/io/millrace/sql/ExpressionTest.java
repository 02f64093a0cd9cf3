package io.millrace.sql;

import static io.millrace.sql.Examples.shape;
import static io.millrace.sql.SqlParser.parseExpression;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.ast.Expression;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            A OR B AND NOT C = D            # A OR (B AND (NOT (C = D)))
            A = B || C + D * -E[1]->F       # A = (B || (C + (D * (-((E[1])->F)))))
            A - B - C                       # (A - B) - C
            A / B % C * D                   # ((A / B) % C) * D
            A || B || C                     # (A || B) || C
            A NOT BETWEEN B AND C AND D     # (A NOT BETWEEN B AND C) AND D
            NOT NOT A IS NOT NULL           # NOT (NOT (A IS NOT NULL))
            A + 1 IS NOT DISTINCT FROM B    # (A + 1) IS NOT DISTINCT FROM B
            A - 1                           # A-1
            A - -1                          # A - (- 1)
            A <> B                          # A != B
            F(X => X + 1, HOURS, HOUR)      # F((X) => (X + 1), hours, hour)
            ARRAY[1, 2][1]                  # (ARRAY[1, 2])[1]
            `ARRAY`[1]                      # (array)[1]
            A + B AT TIME ZONE 'UTC'        # A + (B AT TIME ZONE 'UTC')
            CASE A WHEN 1 THEN 2 END        # case (a) when 1 then 2 end
            """)
    void bindsAsItsPrecedenceSays(String bare, String explicit) {
        assertThat(shape(parseExpression(bare))).isEqualTo(shape(parseExpression(explicit)));
        assertThat(SqlPrinter.print(parseExpression(explicit))).isEqualTo(bare);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            -9223372036854775808 # IntegerLiteral[value=-9223372036854775808
            007                  # IntegerLiteral[value=7
            12.50                # DecimalLiteral[value=12.50
            3.                   # DecimalLiteral[value=3
            -.5                  # DecimalLiteral[value=-0.5
            2e3                  # DoubleLiteral[value=2000.0
            2.5E-3               # DoubleLiteral[value=0.0025
            'it''s \\n'          # StringLiteral[value=it's \\n
            tRue                 # BooleanLiteral[value=true
            """)
    void readsLiterals(String text, String expected) {
        assertThat(shape(parseExpression(text))).isEqualTo(expected + ", span=]");
    }

    @Test
    void anIntegerIsAnIntWhileItFits() {
        assertThat(Stream.of("-2147483649", "-2147483648", "2147483647", "2147483648")
                        .map(text -> ((Expression.IntegerLiteral) parseExpression(text)).fitsInt()))
                .containsExactly(false, true, true, false);
    }

    @Test
    void childrenComeInTheOrderWritten() {
        assertThat(parseExpression("CASE a WHEN b THEN c WHEN d THEN e ELSE f END")
                        .children())
                .map(SqlPrinter::print)
                .containsExactly("A", "B", "C", "D", "E", "F");
        assertThat(parseExpression("a IN (b, c)").children())
                .map(SqlPrinter::print)
                .containsExactly("A", "B", "C");
        assertThat(parseExpression("MAP(a := b, c := d)").children())
                .map(SqlPrinter::print)
                .containsExactly("A", "B", "C", "D");
    }

    @Test
    void samenessIgnoresOnlySpelling() {
        assertThat(SqlPrinter.same(parseExpression("f(a+1)"), parseExpression(" F( (`A`) + 1)")))
                .isTrue();
        assertThat(SqlPrinter.same(parseExpression("f(a+1)"), parseExpression("f(`a`+1)")))
                .isFalse();
        assertThat(SqlPrinter.same(parseExpression("1.0"), parseExpression("1.00")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            price    # PRICE # PRICE
            `Price`  # Price # `Price`
            "a""b"   # a"b   # `a"b`
            `a``b`   # a`b   # `a``b`
            `SIZE`   # SIZE  # `SIZE`
            session  # SESSION # SESSION
            `2E3`    # 2E3   # `2E3`
            """)
    void foldsAndQuotesNames(String written, String name, String printed) {
        assertThat(Identifiers.fold(written)).isEqualTo(name);
        assertThat(SqlPrinter.identifier(name)).isEqualTo(printed);
    }
}
