package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression as written, without its parentheses. {@code equals} compares spans too; to ignore them, compare
 * the text that {@code SqlPrinter.print} gives, or use {@code SqlPrinter.same}. */
public sealed interface Expression {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** The expressions directly inside this one, in the order written. */
    List<Expression> children();

    /** A constant. */
    sealed interface Literal extends Expression {
        @Override
        default List<Expression> children() {
            return List.of();
        }
    }

    /** One method for each kind of node. */
    interface Visitor<R> {
        R nullLiteral(NullLiteral node);

        R booleanLiteral(BooleanLiteral node);

        R integerLiteral(IntegerLiteral node);

        R decimalLiteral(DecimalLiteral node);

        R doubleLiteral(DoubleLiteral node);

        R stringLiteral(StringLiteral node);

        R parameter(Parameter node);

        R column(Column node);

        R field(Field node);

        R subscript(Subscript node);

        R sign(Sign node);

        R arithmetic(Arithmetic node);

        R concat(Concat node);

        R comparison(Comparison node);

        R between(Between node);

        R in(In node);

        R like(Like node);

        R isNull(IsNull node);

        R not(Not node);

        R logical(Logical node);

        R caseOf(Case node);

        R cast(Cast node);

        R call(Call node);

        R lambda(Lambda node);

        R intervalUnit(IntervalUnit node);

        R arrayConstructor(ArrayConstructor node);

        R mapConstructor(MapConstructor node);

        R structConstructor(StructConstructor node);

        R atTimeZone(AtTimeZone node);

        R intervalLiteral(IntervalLiteral node);

        R over(Over node);

        R subquery(Subquery node);
    }

    /** {@code NULL}. */
    record NullLiteral(Span span) implements Literal {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.nullLiteral(this);
        }
    }

    /** {@code TRUE} or {@code FALSE}. */
    record BooleanLiteral(boolean value, Span span) implements Literal {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.booleanLiteral(this);
        }
    }

    /** An INT if it fits 32 bits, else a BIGINT. A leading minus is part of any numeric literal. */
    record IntegerLiteral(long value, Span span) implements Literal {
        public boolean fitsInt() {
            return value == (int) value;
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.integerLiteral(this);
        }
    }

    /** A number with a point and no exponent; the scale is as written. */
    record DecimalLiteral(BigDecimal value, Span span) implements Literal {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.decimalLiteral(this);
        }
    }

    /** A number with an exponent; always finite. */
    record DoubleLiteral(double value, Span span) implements Literal {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.doubleLiteral(this);
        }
    }

    /** A string, without its quotes and escapes. */
    record StringLiteral(String value, Span span) implements Literal {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.stringLiteral(this);
        }
    }

    /** {@code [source.]name}: a column, or the parameter of an enclosing lambda. */
    record Column(@Nullable Identifier source, Identifier name, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.column(this);
        }
    }

    /** {@code struct->name}. */
    record Field(Expression struct, Identifier name, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(struct);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.field(this);
        }
    }

    /** {@code base[index]}. */
    record Subscript(Expression base, Expression index, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(base, index);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.subscript(this);
        }
    }

    /** {@code -operand} or {@code +operand}. */
    record Sign(boolean negative, Expression operand, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.sign(this);
        }
    }

    /** {@code left + right} and the like. */
    record Arithmetic(Arithmetic.Operator operator, Expression left, Expression right, Span span)
            implements Expression {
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
        public List<Expression> children() {
            return List.of(left, right);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.arithmetic(this);
        }
    }

    /** {@code left || right}. */
    record Concat(Expression left, Expression right, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(left, right);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.concat(this);
        }
    }

    /** {@code left = right} and the like. */
    record Comparison(Comparison.Operator operator, Expression left, Expression right, Span span)
            implements Expression {
        public enum Operator {
            EQUAL("="),
            NOT_EQUAL("<>"),
            LESS("<"),
            LESS_OR_EQUAL("<="),
            GREATER(">"),
            GREATER_OR_EQUAL(">="),
            DISTINCT("IS DISTINCT FROM"),
            NOT_DISTINCT("IS NOT DISTINCT FROM");

            private final String symbol;

            Operator(String symbol) {
                this.symbol = symbol;
            }

            public String symbol() {
                return symbol;
            }
        }

        @Override
        public List<Expression> children() {
            return List.of(left, right);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.comparison(this);
        }
    }

    /** {@code value [NOT] BETWEEN low AND high}. */
    record Between(Expression value, Expression low, Expression high, boolean negated, Span span)
            implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(value, low, high);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.between(this);
        }
    }

    /** {@code value [NOT] IN (items)}. */
    record In(Expression value, List<Expression> items, boolean negated, Span span) implements Expression {
        public In {
            items = List.copyOf(items);
        }

        @Override
        public List<Expression> children() {
            return Stream.concat(Stream.of(value), items.stream()).toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.in(this);
        }
    }

    /** {@code value [NOT] LIKE pattern [ESCAPE 'c']}. */
    record Like(
            Expression value, Expression pattern, @Nullable Character escape, boolean negated, Span span)
            implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(value, pattern);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.like(this);
        }
    }

    /** {@code value IS [NOT] NULL}. */
    record IsNull(Expression value, boolean negated, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(value);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.isNull(this);
        }
    }

    /** {@code NOT operand}. */
    record Not(Expression operand, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.not(this);
        }
    }

    /** Two or more operands joined by AND, or by OR. */
    record Logical(Logical.Operator operator, List<Expression> operands, Span span) implements Expression {
        public Logical {
            operands = List.copyOf(operands);
        }

        public enum Operator {
            AND,
            OR
        }

        @Override
        public List<Expression> children() {
            return operands;
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.logical(this);
        }
    }

    /** {@code CASE [operand] WHEN ... [ELSE otherwise] END}. With an operand, each condition is a value to equal. */
    record Case(
            @Nullable Expression operand,
            List<When> branches,
            @Nullable Expression otherwise,
            Span span) implements Expression {
        public Case {
            branches = List.copyOf(branches);
        }

        public record When(Expression condition, Expression result) {}

        @Override
        public List<Expression> children() {
            return Stream.of(
                            Stream.ofNullable(operand),
                            branches.stream().flatMap(when -> Stream.of(when.condition(), when.result())),
                            Stream.ofNullable(otherwise))
                    .flatMap(part -> part)
                    .toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.caseOf(this);
        }
    }

    /** {@code CAST(value AS type)}. */
    record Cast(Expression value, DataType type, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(value);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.cast(this);
        }
    }

    /** {@code name([DISTINCT] arguments) [FILTER (WHERE filter)]}, or {@code name(*)}, which has no arguments. {@code
     * EXTRACT(field FROM value)} arrives as {@code DATE_PART('field', value)}. */
    record Call(
            Identifier name,
            List<Expression> arguments,
            boolean star,
            boolean distinct,
            @Nullable Expression filter,
            Span span)
            implements Expression {
        public Call {
            arguments = List.copyOf(arguments);
        }

        public Call(Identifier name, List<Expression> arguments, boolean star, Span span) {
            this(name, arguments, star, false, null, span);
        }

        @Override
        public List<Expression> children() {
            return filter == null
                    ? arguments
                    : Stream.concat(arguments.stream(), Stream.of(filter)).toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.call(this);
        }
    }

    /** {@code call OVER (...)}. The call's operands are among its children; the call itself is not. */
    record Over(
            Call call,
            List<Expression> partitionBy,
            List<SortKey> orderBy,
            @Nullable Frame frame,
            Span span) implements Expression {
        public Over {
            partitionBy = List.copyOf(partitionBy);
            orderBy = List.copyOf(orderBy);
        }

        @Override
        public List<Expression> children() {
            return Stream.of(
                            call.children().stream(),
                            partitionBy.stream(),
                            orderBy.stream().map(SortKey::expression))
                    .flatMap(part -> part)
                    .toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.over(this);
        }
    }

    /** {@code (query)}, {@code EXISTS (query)} or {@code value IN (query)}; NOT IN is a {@link Not} around the last. The
     * query's own expressions are not among its children. */
    record Subquery(Subquery.Kind kind, @Nullable Expression value, Query query, Span span) implements Expression {
        public enum Kind {
            SCALAR,
            EXISTS,
            IN
        }

        @Override
        public List<Expression> children() {
            return value == null ? List.of() : List.of(value);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.subquery(this);
        }
    }

    /** {@code INTERVAL '5' MINUTE} or {@code INTERVAL '1 month 2 days'}. Months have no fixed length, so they are apart. */
    record IntervalLiteral(long months, long millis, Span span) implements Expression {

        @Override
        public List<Expression> children() {
            return List.of();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.intervalLiteral(this);
        }
    }

    /** {@code (parameters) => body}; only ever an argument of a call. */
    record Lambda(List<Identifier> parameters, Expression body, Span span) implements Expression {
        public Lambda {
            parameters = List.copyOf(parameters);
        }

        @Override
        public List<Expression> children() {
            return List.of(body);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.lambda(this);
        }
    }

    /** A unit such as {@code HOURS}; only ever an argument of a call. DAY, HOUR, MINUTE and SECOND are not reserved, so
     * they arrive as a {@link Column}. */
    record IntervalUnit(TimeUnit unit, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.intervalUnit(this);
        }
    }

    /**
     * {@code $1}: a value that comes apart from the text.
     *
     * @param bound false while a query is prepared; the value is then at most an example of its type
     */
    record Parameter(int number, boolean bound, @Nullable Object value, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.parameter(this);
        }
    }

    /** {@code ARRAY[elements]}. */
    record ArrayConstructor(List<Expression> elements, Span span) implements Expression {
        public ArrayConstructor {
            elements = List.copyOf(elements);
        }

        @Override
        public List<Expression> children() {
            return elements;
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.arrayConstructor(this);
        }
    }

    /** {@code MAP(key := value, ...)}. */
    record MapConstructor(List<Entry> entries, Span span) implements Expression {
        public MapConstructor {
            entries = List.copyOf(entries);
        }

        public record Entry(Expression key, Expression value) {}

        @Override
        public List<Expression> children() {
            return entries.stream()
                    .flatMap(entry -> Stream.of(entry.key(), entry.value()))
                    .toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.mapConstructor(this);
        }
    }

    /** {@code STRUCT(name := value, ...)}. */
    record StructConstructor(List<Member> fields, Span span) implements Expression {
        public StructConstructor {
            fields = List.copyOf(fields);
        }

        public record Member(Identifier name, Expression value) {}

        @Override
        public List<Expression> children() {
            return fields.stream().map(Member::value).toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.structConstructor(this);
        }
    }

    /** {@code value AT TIME ZONE 'zone'}. */
    record AtTimeZone(Expression value, String zone, Span span) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(value);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.atTimeZone(this);
        }
    }
}
