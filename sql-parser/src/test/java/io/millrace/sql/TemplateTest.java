package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
    @Test
    void liftsWhatIsComparedWith() {
        Template template = Template.of("SELECT 1, 'x' FROM t WHERE a='it''s' AND b>=-5 AND c IN (1.50,3000000000)"
                + " or `d=1` BETWEEN 1 AND 2 AND e LIKE '' LIMIT 7;");
        assertThat(template.sql().replace(" ", ""))
                .isEqualTo("SELECT1,'x'FROMtWHEREa=$1ANDb>=$2ANDcIN($3,$4)or`d=1`BETWEEN$5AND$6ANDeLIKE$7LIMIT7;");
        assertThat(template.values()).containsExactly("it's", -5, new BigDecimal("1.50"), 3_000_000_000L, 1, 2, "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a = 1 + b",
                "a = 'x' || b",
                "a = 1e3",
                "a = 1a",
                "a = 1.2.3",
                "a = 99999999999999999999",
                "a = '1'::INT",
                "a IN (f(1))",
                "f(1, 2) = b",
                "STRUCT(a := 1) = b",
                "FILTER(a, x => 1) = b",
                "a LIKE 'x' ESCAPE '!'",
                "a = 1 AND b = $1",
                "a = 1 AND b = '${v}'",
                "a = 1 AND b -- it's\n",
                "a = 1 AND /* ' */ b",
                "a = 1 AND b = 'open",
                "a = - 1",
                "a = \"b\""
            })
    void leavesTheRestAlone(String condition) {
        assertThat(Template.of("SELECT * FROM t WHERE " + condition + ";").values())
                .isEmpty();
    }
}
