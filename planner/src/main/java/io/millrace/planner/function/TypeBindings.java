package io.millrace.planner.function;

import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Fits the types of one call's arguments to an overload: settles its type variables and scores the fit. */
public final class TypeBindings {
    private static final int GENERIC_COST = 1;
    private static final int WIDENING_COST = 100;
    private static final int PARSING_COST = 1_000;

    private final Map<String, SqlType> variables = new HashMap<>();
    private int cost;

    /** Lower for exact types than for coerced ones, and for concrete parameters than for generic ones. */
    public int cost() {
        return cost;
    }

    /** Whether an argument can be brought to the pattern. */
    public boolean accept(TypePattern pattern, SqlType argument) {
        SqlType wanted = resolve(pattern);
        boolean parsed = pattern instanceof TypePattern.Exact
                ? TypeRules.isWrittenAsString(wanted)
                : pattern instanceof TypePattern.Variable && TypeRules.isTime(wanted);
        if (parsed && argument.kind() == Kind.STRING) {
            cost += PARSING_COST;
            return true;
        }
        if (pattern instanceof TypePattern.Variable variable
                && wanted.kind() == Kind.STRING
                && TypeRules.isTime(argument)) {
            // The strings before it are read as times too.
            cost += PARSING_COST;
            variables.remove(variable.name());
        }
        return widen(pattern, argument);
    }

    private boolean widen(TypePattern pattern, SqlType argument) {
        if (argument.kind() == Kind.NULL) {
            return true;
        } else if (pattern instanceof TypePattern.Exact exact) {
            charge(argument, exact.type());
            return TypeRules.common(argument, exact.type()).equals(Optional.of(exact.type()));
        } else if (pattern instanceof TypePattern.Parsed) {
            return argument.kind() == Kind.STRING;
        } else if (pattern instanceof TypePattern.Variable variable) {
            return bind(variable, argument);
        } else if (pattern instanceof TypePattern.ArrayOf array && argument instanceof ArrayType actual) {
            return widen(array.element(), actual.element());
        } else if (pattern instanceof TypePattern.MapOf map && argument instanceof MapType actual) {
            return widen(map.key(), actual.key()) && widen(map.value(), actual.value());
        } else if (pattern instanceof TypePattern.RecordOf record && argument instanceof StructType actual) {
            return IntStream.range(0, record.names().size()).allMatch(at -> {
                int position = actual.names().indexOf(record.names().get(at));
                return position >= 0
                        && widen(
                                record.fields().get(at),
                                actual.fields().get(position).type());
            });
        }
        return false;
    }

    private void charge(SqlType from, SqlType to) {
        if (from.kind() != to.kind()) {
            cost += WIDENING_COST * Math.max(1, TypeRules.numericRank(to) - TypeRules.numericRank(from));
        }
    }

    private boolean bind(TypePattern.Variable variable, SqlType argument) {
        SqlType type = variable.bound() == TypePattern.Bound.DECIMAL && TypeRules.isInteger(argument)
                ? TypeRules.asDecimal(argument)
                : argument;
        boolean allowed = switch (variable.bound()) {
            case ANY -> true;
            case ORDERED -> TypeRules.isOrdered(type) || type.kind() == Kind.BOOLEAN;
            case DECIMAL -> type.kind() == Kind.DECIMAL;
            case STRUCT -> type.kind() == Kind.STRUCT;
        };
        cost += GENERIC_COST;
        charge(argument, type);
        Optional<SqlType> common = TypeRules.common(resolve(variable), type);
        common.ifPresent(wider -> variables.put(variable.name(), wider));
        return allowed && common.isPresent();
    }

    /** The type that the pattern stands for. A variable that no argument settled is the type NULL. */
    public SqlType resolve(TypePattern pattern) {
        if (pattern instanceof TypePattern.Exact exact) {
            return exact.type();
        } else if (pattern instanceof TypePattern.Variable variable) {
            return variables.getOrDefault(variable.name(), SqlType.NULL);
        } else if (pattern instanceof TypePattern.ArrayOf array) {
            return new ArrayType(resolve(array.element()));
        } else if (pattern instanceof TypePattern.MapOf map) {
            return new MapType(resolve(map.key()), resolve(map.value()));
        } else if (pattern instanceof TypePattern.LambdaOf lambda) {
            return resolve(lambda.result());
        } else if (pattern instanceof TypePattern.RecordOf record) {
            return new StructType(IntStream.range(0, record.names().size())
                    .mapToObj(at -> new Column(
                            record.names().get(at), resolve(record.fields().get(at))))
                    .toList());
        }
        return SqlType.STRING;
    }
}
