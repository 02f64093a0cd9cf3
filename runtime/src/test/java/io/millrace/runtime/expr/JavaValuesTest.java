package io.millrace.runtime.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.type.SqlType;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class JavaValuesTest {
    @Test
    void refusesADateThatNoFormatHolds() {
        var checked = JavaValues.checked(SqlType.DATE);
        LocalDate last = LocalDate.ofEpochDay(Integer.MAX_VALUE);
        assertThat(checked.applyNullable(last)).isEqualTo(last);
        assertThatThrownBy(() -> checked.applyNullable(last.plusDays(1))).isInstanceOf(EvaluationException.class);
        assertThatThrownBy(() -> checked.applyNullable(LocalDate.MIN)).hasMessageContaining("out of range for DATE");
    }
}
