package io.millrace.planner.expr;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression over one input row, with names resolved and every coercion spelled out. Its meaning is that of
 * standard SQL: unless a node says otherwise, a NULL operand gives NULL. Stored plans name these records and their
 * components, so renaming one changes the stored format.
 */
public sealed interface Expr {
    SqlType type();

    List<Expr> children();

    /** The same operation on other operands, given in the order of {@link #children()}. */
    Expr withChildren(List<Expr> children);

    <R> R accept(ExprVisitor<R> visitor);

    /** The input columns that this reads. */
    default BitSet columns() {
        BitSet columns = new BitSet();
        if (this instanceof ColumnRef column) {
            columns.set(column.index());
        }
        children().forEach(child -> columns.or(child.columns()));
        return columns;
    }

    /** Replaces every reference to an input column. */
    default Expr substitute(Function<ColumnRef, Expr> replacement) {
        return this instanceof ColumnRef column
                ? replacement.apply(column)
                : withChildren(children().stream()
                        .map(child -> child.substitute(replacement))
                        .toList());
    }

    /** Whether equal rows always give equal values. */
    @JsonIgnore
    default boolean isDeterministic() {
        return !(this instanceof Call call && call.varies())
                && children().stream().allMatch(Expr::isDeterministic);
    }

    /** Whether a whole expression has one value for all rows. */
    @JsonIgnore
    default boolean isConstant() {
        return columns().isEmpty() && isDeterministic();
    }

    /** Whether some row might make it report a failure. */
    default boolean canFail() {
        return children().stream().anyMatch(Expr::canFail);
    }

    record ColumnRef(int index, SqlType type) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return this;
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.columnRef(this);
        }
    }

    /** A scalar constant, or a NULL of any type. It is held as text so that a stored plan keeps it exactly. */
    record Literal(@Nullable String text, SqlType type) implements Expr {
        public static final Literal TRUE = of(true, SqlType.BOOLEAN);
        public static final Literal FALSE = of(false, SqlType.BOOLEAN);

        /** From a value that is boxed as {@link SqlType.Kind} lists. */
        public static Literal of(@Nullable Object value, SqlType type) {
            return new Literal(value == null ? null : LiteralText.encode(value), type);
        }

        public @Nullable Object value() {
            return text == null ? null : LiteralText.decode(text, type);
        }

        @Override
        public List<Expr> children() {
            return List.of();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return this;
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.literal(this);
        }
    }

    /**
     * A scalar that is given each time a prepared pull query runs.
     *
     * @param index counted from 0
     * @param epochMillis whether text that is given for it is a timestamp, as beside ROWTIME
     */
    record Parameter(int index, SqlType type, boolean epochMillis) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return this;
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.parameter(this);
        }
    }

    /** The nearest enclosing {@link Let} or {@link Lambda} that has this name gives the value. */
    record Variable(String name, SqlType type) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return this;
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.variable(this);
        }
    }

    /** Evaluates a value once for a body that uses it several times. */
    record Let(String name, Expr value, Expr body) implements Expr {
        @Override
        public SqlType type() {
            return body.type();
        }

        @Override
        public List<Expr> children() {
            return List.of(value, body);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Let(name, children.get(0), children.get(1));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.let(this);
        }
    }

    /** Only ever an argument of a {@link Call}. Its type is that of its body. */
    record Lambda(List<SqlType.Column> parameters, Expr body) implements Expr {
        @Override
        public SqlType type() {
            return body.type();
        }

        @Override
        public List<Expr> children() {
            return List.of(body);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Lambda(parameters, children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.lambda(this);
        }
    }

    /**
     * The operands have the kind of the result; a decimal result is rounded half away from zero to its scale. Adding
     * strings or bytes joins them.
     *
     * @param wraps whether an integer overflow wraps round instead of failing
     */
    record Arithmetic(Arithmetic.Operator operator, Expr left, Expr right, SqlType type, boolean wraps)
            implements Expr {
        public enum Operator {
            ADD("+"),
            SUBTRACT("-"),
            MULTIPLY("*"),
            DIVIDE("/"),
            MODULO("%");

            private final String symbol;

            Operator(String symbol) {
                this.symbol = symbol;
            }

            public String symbol() {
                return symbol;
            }
        }

        @Override
        public boolean canFail() {
            boolean divides = operator == Operator.DIVIDE || operator == Operator.MODULO;
            boolean fails = switch (type.kind()) {
                case DOUBLE -> false;
                case DECIMAL -> divides;
                case STRING, BYTES -> true;
                default -> divides || !wraps;
            };
            return fails || Expr.super.canFail();
        }

        @Override
        public List<Expr> children() {
            return List.of(left, right);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Arithmetic(operator, children.get(0), children.get(1), type, wraps);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.arithmetic(this);
        }
    }

    /**
     * Both operands have one type, except that INTEGER may meet BIGINT and decimals may differ in precision and scale.
     * A constant is brought to the type of the other operand where that loses nothing.
     */
    record Comparison(Comparison.Operator operator, Expr left, Expr right) implements Expr {
        public enum Operator {
            EQUAL("="),
            NOT_EQUAL("<>"),
            LESS("<"),
            LESS_OR_EQUAL("<="),
            GREATER(">"),
            GREATER_OR_EQUAL(">="),
            /** Never NULL: two NULLs are alike, and unlike all else. */
            DISTINCT("IS DISTINCT FROM");

            private final String symbol;

            Operator(String symbol) {
                this.symbol = symbol;
            }

            public String symbol() {
                return symbol;
            }

            /** The operator that means the same when the operands change places. */
            public Operator flipped() {
                return switch (this) {
                    case LESS -> GREATER;
                    case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
                    case GREATER -> LESS;
                    case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
                    case EQUAL, NOT_EQUAL, DISTINCT -> this;
                };
            }
        }

        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return List.of(left, right);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Comparison(operator, children.get(0), children.get(1));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.comparison(this);
        }
    }

    /** The items have the type of the value. */
    record In(Expr value, List<Expr> items) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return Stream.concat(Stream.of(value), items.stream()).toList();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new In(children.get(0), List.copyOf(children.subList(1, children.size())));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.in(this);
        }
    }

    record Like(Expr value, Expr pattern, @Nullable Character escape) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return List.of(value, pattern);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Like(children.get(0), children.get(1), escape);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.like(this);
        }
    }

    /** Stops at the first FALSE. {@code column BETWEEN a AND b} is an And of two comparisons. */
    record And(List<Expr> operands) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return operands;
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new And(List.copyOf(children));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.and(this);
        }
    }

    /** Stops at the first TRUE. */
    record Or(List<Expr> operands) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return operands;
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Or(List.copyOf(children));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.or(this);
        }
    }

    record Not(Expr operand) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Not(children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.not(this);
        }
    }

    record IsNull(Expr operand) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new IsNull(children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.isNull(this);
        }
    }

    /** FALSE for NULL. A condition has none at its top, nor under the ANDs and ORs there. */
    record IsTrue(Expr operand) implements Expr {
        @Override
        public SqlType type() {
            return SqlType.BOOLEAN;
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new IsTrue(children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.isTrue(this);
        }
    }

    /** The result that goes with the first true condition; no other is evaluated. */
    record Case(List<Expr> conditions, List<Expr> results, Expr otherwise) implements Expr {
        @Override
        public SqlType type() {
            return otherwise.type();
        }

        @Override
        public List<Expr> children() {
            return Stream.of(conditions, results, List.of(otherwise))
                    .flatMap(List::stream)
                    .toList();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Case(
                    List.copyOf(children.subList(0, conditions.size())),
                    List.copyOf(children.subList(conditions.size(), children.size() - 1)),
                    children.get(children.size() - 1));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.caseOf(this);
        }
    }

    /** A conversion, written or implied. */
    record Cast(Expr value, SqlType type, Cast.Mode mode) implements Expr {
        /** What becomes of a number that the type cannot hold. One too large for a decimal always fails. */
        public enum Mode {
            /** It loses fraction digits, and wraps or saturates if too large for an integer. */
            WRAPPING,
            /** It loses fraction digits, and fails if too large. */
            CHECKED,
            /** It fails. */
            EXACT
        }

        @Override
        public boolean canFail() {
            boolean widens = type.kind() == SqlType.Kind.STRING
                    || (type.kind() == SqlType.Kind.DOUBLE && value.type().kind() != SqlType.Kind.STRING)
                    || (type.kind() == SqlType.Kind.BIGINT && value.type().kind() == SqlType.Kind.INTEGER);
            return !widens || value.canFail();
        }

        @Override
        public List<Expr> children() {
            return List.of(value);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Cast(children.get(0), type, mode);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.cast(this);
        }
    }

    /** Fails if its operand is NULL. */
    record NotNull(Expr operand) implements Expr {
        @Override
        public SqlType type() {
            return operand.type();
        }

        @Override
        public boolean canFail() {
            return true;
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new NotNull(children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.notNull(this);
        }
    }

    /** Reports a failure of its operand and gives NULL, so that the enclosing expression goes on. */
    record Try(Expr operand) implements Expr {
        @Override
        public SqlType type() {
            return operand.type();
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Try(children.get(0));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.attempt(this);
        }
    }

    /** The field of a struct at a position, counted from 0. */
    record Field(Expr struct, int position) implements Expr {
        @Override
        public SqlType type() {
            return ((StructType) struct.type()).fields().get(position).type();
        }

        @Override
        public List<Expr> children() {
            return List.of(struct);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Field(children.get(0), position);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.field(this);
        }
    }

    /** An element of an array, counted from 1 or back from -1, or the value of a map. NULL if there is none. */
    record Subscript(Expr base, Expr index) implements Expr {
        @Override
        public SqlType type() {
            return base.type() instanceof ArrayType array ? array.element() : ((MapType) base.type()).value();
        }

        @Override
        public List<Expr> children() {
            return List.of(base, index);
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Subscript(children.get(0), children.get(1));
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.subscript(this);
        }
    }

    /** An array from its elements, a struct from its fields, or a map from keys and values in turn. */
    record Construct(List<Expr> parts, SqlType type) implements Expr {
        @Override
        public List<Expr> children() {
            return parts;
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Construct(List.copyOf(children), type);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.construct(this);
        }
    }

    /**
     * A scalar function.
     *
     * @param signature which overload, as the types of its parameters
     * @param varies whether equal arguments may give different results
     */
    record Call(String name, String signature, List<Expr> arguments, SqlType type, boolean varies) implements Expr {
        @Override
        public boolean canFail() {
            return true;
        }

        @Override
        public List<Expr> children() {
            return arguments;
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return new Call(name, signature, List.copyOf(children), type, varies);
        }

        @Override
        public <R> R accept(ExprVisitor<R> visitor) {
            return visitor.call(this);
        }
    }
}
