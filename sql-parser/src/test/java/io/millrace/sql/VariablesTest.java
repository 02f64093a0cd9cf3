package io.millrace.sql;

import static io.millrace.sql.Examples.refusal;
import static io.millrace.sql.Examples.shape;
import static io.millrace.sql.Examples.statement;
import static io.millrace.sql.Examples.textAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            SELECT t.${v} FROM ${V};        # abc   # SELECT t.abc FROM abc;
            SELECT ${v} FROM s;             # `a b` # SELECT `a b` FROM s;
            SELECT 1-${v} FROM s;           # -2.5  # SELECT 1- -2.5 FROM s;
            SELECT ${v} FROM s;             # 'x;'  # SELECT 'x;' FROM s;
            SELECT ${v} /* ${v} */ FROM s;  # true  # SELECT true /* ${v} */ FROM s;
            SELECT a FROM s LIMIT ${v};     # 5     # SELECT a FROM s LIMIT 5;
            SET 'k' = '<${v}${other}>';     # it's$1 # SET 'k' = '<it''s$1${other}>';
            SET 'k' = '${v}';               # ${v}  # SET 'k' = '${v}';
            """)
    void givesTheTreeAndTextOfTheExpandedStatement(String script, String value, String expanded) {
        ParsedStatement parsed = SqlParser.parse(script, Map.of("v", value)).get(0);
        assertThat(parsed.text()).isEqualTo(expanded);
        assertThat(shape(parsed.statement())).isEqualTo(shape(statement(expanded)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "a b", "1; DROP STREAM s", "a --", "/**/a", "'a' || 'b'", "'a", "FROM", "-a", "--1", "${v}"})
    void aValueCannotChangeTheShapeOfAStatement(String value) {
        assertThatThrownBy(() -> SqlParser.parse("SELECT ${v} FROM s;", Map.of("v", value)))
                .hasMessage("the value of variable v is not a name, number, boolean or quoted string");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a${v}", "${v}_a", "${v}${v}"})
    void aVariableIsNotPartOfAName(String item) {
        assertThat(refusal("DEFINE v = 'x'; SELECT " + item + " FROM s;"))
                .hasMessageContaining("must stand for a whole name");
    }

    @Test
    void definitionsApplyToLaterStatementsAndSpansStayTrue() {
        String script = "DEFINE Name = '${env}_orders'; DROP STREAM ${name} DELETE TOPIC;";
        Statement.DropSource drop = (Statement.DropSource)
                SqlParser.parse(script, Map.of("ENV", "production")).get(1).statement();
        assertThat(drop.name().name()).isEqualTo("PRODUCTION_ORDERS");
        assertThat(textAt(drop.name().span(), script)).isEqualTo("${name}");
        assertThat(textAt(drop.span(), script)).isEqualTo("DROP STREAM ${name} DELETE TOPIC");
    }

    @Test
    void anUndefinedVariableIsAnError() {
        assertThat(refusal("DEFINE a = 's'; UNDEFINE A; DROP STREAM ${a};").code())
                .isEqualTo(ErrorCode.VARIABLE_NOT_FOUND);
        assertThat(refusal("DEFINE region = 's'; DROP STREAM ${regoin};").hint())
                .isEqualTo("Did you mean region?");
    }
}
