package io.millrace.runtime.format;

import static io.millrace.planner.type.SqlType.BOOLEAN;
import static io.millrace.planner.type.SqlType.INTEGER;
import static io.millrace.planner.type.SqlType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.type.SqlType.DecimalType;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class DelimitedTest {
    private final Side csv = Side.of(Side.delimited(","), INTEGER, STRING, INTEGER);
    private final Side tsv = Side.of(Side.delimited("\t"), INTEGER, STRING, INTEGER);

    @Test
    void quotesEncloseDelimitersQuotesAndLineBreaks() {
        assertThat(csv.read("\"1\",\"a,\"\"b\"\"\nc\",2")).containsExactly(1, "a,\"b\"\nc", 2);
        assertThat(csv.text(1, "a,\"b\"\nc", 2)).isEqualTo("1,\"a,\"\"b\"\"\nc\",2");
    }

    @Test
    void quotesThatDoNotEncloseTheFieldAreText() {
        assertThat(tsv.read("1\t\"Mini\" kettle\t4")).containsExactly(1, "\"Mini\" kettle", 4);
        assertThat(tsv.read("2\t27\" screen\t1")).containsExactly(2, "27\" screen", 1);
        assertThat(tsv.read("3\t\"tis\t1")).containsExactly(3, "\"tis", 1);
    }

    @Test
    void anEmptyFieldIsNullUnlessItIsAQuotedString() {
        assertThat(csv.read(",,")).containsExactly(null, null, null);
        assertThat(csv.read("\"\",\"\",")).containsExactly(null, "", null);
        assertThat(Side.of(Side.delimited(","), STRING, STRING).text("", "")).isEqualTo("\"\",");
    }

    @Test
    void readsTheFirstLineAfterAByteOrderMarkAndTrimsNothing() {
        assertThat(csv.read("\uFEFF1, ok ,2\r\n3,more,4")).containsExactly(1, " ok ", 2);
    }

    @Test
    void onlyTrueIsTrue() {
        assertThat(Side.of(Side.delimited(","), BOOLEAN, BOOLEAN, BOOLEAN).read("tRUe,yes,1"))
                .containsExactly(true, false, false);
    }

    @Test
    void quotesWhereKsqlDbDoes() {
        assertThat(csv.text(-5, "#1", -5)).isEqualTo("\"-5\",\"#1\",-5");
        assertThat(csv.text(5, "end ", 5)).isEqualTo("5,\"end \",5");
        assertThat(csv.text(5, "$ é", 5)).isEqualTo("5,$ é,5");
    }

    @Test
    void decimalsHaveNoExponent() {
        assertThat(Side.of(Side.delimited(","), new DecimalType(9, 8)).text(new BigDecimal("1E-8")))
                .isEqualTo("0.00000001");
    }

    @Test
    void errorsNameTheCause() {
        assertThatThrownBy(() -> csv.read("1,a")).hasMessage("expected 3 fields but found 2");
        assertThatThrownBy(() -> csv.read("1,a,2,")).hasMessage("expected 3 fields but found more");
        assertThatThrownBy(() -> csv.read("1,\"a,2")).hasMessage("field B: the closing quote is missing");
        assertThatThrownBy(() -> csv.read("1,a, 2")).hasMessage("field C: the text is not a valid INTEGER");
    }
}
