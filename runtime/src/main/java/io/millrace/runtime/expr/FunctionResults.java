package io.millrace.runtime.expr;

import io.millrace.extension.Struct;
import io.millrace.planner.expr.Conversions.Conversion;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Brings what a function returns to the form that its SQL type promises. */
final class FunctionResults {
    private static final Conversion AS_IT_IS = value -> value;

    private FunctionResults() {}

    static Conversion adoption(TypePattern pattern, SqlType type) {
        if (type instanceof DecimalType decimal) {
            return value -> ((BigDecimal) value).setScale(decimal.scale(), RoundingMode.HALF_UP);
        }
        if (pattern instanceof TypePattern.RecordOf record && type instanceof StructType struct) {
            List<String> names = struct.names();
            return value -> new Struct(
                    names,
                    record.accessors().stream()
                            .map(accessor -> FunctionHandles.invoke(accessor, value))
                            .toArray());
        }
        if (pattern instanceof TypePattern.ArrayOf array
                && array.element() instanceof TypePattern.RecordOf
                && type instanceof ArrayType list) {
            Conversion element = adoption(array.element(), list.element());
            return value ->
                    ((List<?>) value).stream().map(element::applyNullable).toList();
        }
        return AS_IT_IS;
    }
}
