package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.planner.typing.Coercions.Unified;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Types ARRAY, MAP and STRUCT constructors. Parts that are all NULL leave the type NULL inside the result. */
final class Constructors {
    private Constructors() {}

    static Expr.Construct array(List<Expr> elements, IntFunction<Span> spans) {
        Unified unified = Coercions.unify(elements, spans, true, "the elements of an array");
        return new Expr.Construct(unified.values(), new ArrayType(unified.type()));
    }

    /** From keys and values in turn. */
    static Expr.Construct map(List<Expr> parts, IntFunction<Span> spans) {
        Unified keys = everyOther(parts, spans, 0, "the keys of a map");
        Unified values = everyOther(parts, spans, 1, "the values of a map");
        return new Expr.Construct(
                IntStream.range(0, parts.size())
                        .mapToObj(at -> (at % 2 == 0 ? keys : values).values().get(at / 2))
                        .toList(),
                new MapType(keys.type(), values.type()));
    }

    private static Unified everyOther(List<Expr> parts, IntFunction<Span> spans, int first, String what) {
        List<Expr> chosen = IntStream.range(0, parts.size() / 2)
                .mapToObj(at -> parts.get(2 * at + first))
                .toList();
        return Coercions.unify(chosen, at -> spans.apply(2 * at + first), true, what);
    }

    static Expr.Construct struct(List<String> names, List<Expr> values) {
        return new Expr.Construct(
                values,
                new StructType(IntStream.range(0, names.size())
                        .mapToObj(at -> new Column(names.get(at), values.get(at).type()))
                        .toList()));
    }

    /** The same constructor with parts of other types. */
    static Expr.Construct retype(Expr.Construct construct, List<Expr> parts, Span span) {
        if (construct.type() instanceof StructType struct) {
            return struct(struct.names(), parts);
        }
        return construct.type() instanceof MapType ? map(parts, at -> span) : array(parts, at -> span);
    }

    /** Refuses a container type with a part whose type nothing has settled. */
    static void checkSettled(SqlType type, Span span) {
        if (parts(type).anyMatch(Constructors::isUnsettled)) {
            throw SqlException.at(span, TYPE_MISMATCH)
                    .because("the type of an empty or all-NULL part of %s is unknown", type)
                    .hint("Add a CAST, as in CAST(ARRAY[] AS ARRAY<INT>) or ARRAY[CAST(NULL AS INT)].");
        }
    }

    private static boolean isUnsettled(SqlType type) {
        return type.kind() == Kind.NULL || parts(type).anyMatch(Constructors::isUnsettled);
    }

    private static Stream<SqlType> parts(SqlType type) {
        if (type instanceof ArrayType array) {
            return Stream.of(array.element());
        }
        if (type instanceof MapType map) {
            return Stream.of(map.key(), map.value());
        }
        return type instanceof StructType struct ? struct.fields().stream().map(Column::type) : Stream.empty();
    }
}
