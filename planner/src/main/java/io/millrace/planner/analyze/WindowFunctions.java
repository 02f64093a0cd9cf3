package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.planner.typing.Scope;
import io.millrace.planner.typing.TimeSyntax;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Frame;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Reduces a call with OVER to aggregates of frames, which is all that the runtime knows. */
final class WindowFunctions {
    private static final long UNBOUNDED = Over.Frame.UNBOUNDED;
    private static final long MAX_OFFSET = Long.MAX_VALUE / 16;
    private static final Over.Frame ALL_ROWS = new Over.Frame(false, -UNBOUNDED, UNBOUNDED);
    private static final Over.Frame ROWS_SO_FAR = new Over.Frame(false, -UNBOUNDED, 0);
    private static final Over.Frame UP_TO_PEERS = new Over.Frame(true, -UNBOUNDED, 0);
    private static final Over.Frame PEERS = new Over.Frame(true, 0, 0);

    /** Gives the column that holds an aggregate of a frame. */
    interface Columns {
        Expr of(ResolvedAggregate aggregate, Over.Frame frame);
    }

    private final Expression.Over over;
    private final Expression.Call call;
    private final String name;
    private final List<SortKeys.Key> orderBy;
    private final ExpressionAnalyzer analyzer;
    private final Scope scope;
    private final Columns columns;

    WindowFunctions(
            Expression.Over over,
            List<SortKeys.Key> orderBy,
            ExpressionAnalyzer analyzer,
            Scope scope,
            Columns columns) {
        this.over = over;
        this.call = over.call();
        this.name = call.name().name().toUpperCase(Locale.ROOT);
        this.orderBy = orderBy;
        this.analyzer = analyzer;
        this.scope = scope;
        this.columns = columns;
    }

    /** Empty unless it is a call of ROW_NUMBER, RANK or DENSE_RANK. */
    static Optional<Rank.Numbering> numbering(Expression expression) {
        return Arrays.stream(Rank.Numbering.values())
                .filter(numbering -> expression instanceof Expression.Over over
                        && numbering.name().equalsIgnoreCase(over.call().name().name())
                        && over.call().children().isEmpty())
                .findFirst();
    }

    Expr value() {
        return switch (name) {
            case "ROW_NUMBER", "RANK", "DENSE_RANK" -> {
                requireArguments(0, 0);
                yield rank();
            }
            case "LAG", "LEAD" -> {
                requireArguments(1, 3);
                yield neighbour();
            }
            case "FIRST_VALUE", "LAST_VALUE" -> {
                requireArguments(1, 1);
                yield valueAt(name.equals("FIRST_VALUE"), frame());
            }
            default -> {
                if (!analyzer.isAggregate(name)) {
                    throw SqlException.at(call.span(), ErrorCode.FUNCTION_NOT_FOUND)
                            .because("%s cannot be used with OVER", name)
                            .hint(
                                    "OVER takes an aggregate function, ROW_NUMBER, RANK, DENSE_RANK, LAG, LEAD, FIRST_VALUE or LAST_VALUE.");
                }
                yield aggregate(call, frame());
            }
        };
    }

    private Expr rank() {
        if (name.equals("ROW_NUMBER")) {
            return count(ROWS_SO_FAR);
        }
        if (orderBy.isEmpty()) {
            return Expr.Literal.of(1L, SqlType.BIGINT);
        }
        if (name.equals("RANK")) {
            Expr before = new Expr.Arithmetic(
                    Expr.Arithmetic.Operator.SUBTRACT, count(UP_TO_PEERS), count(PEERS), SqlType.BIGINT, true);
            return new Expr.Arithmetic(
                    Expr.Arithmetic.Operator.ADD, before, Expr.Literal.of(1L, SqlType.BIGINT), SqlType.BIGINT, true);
        }
        // A struct is never NULL, so NULL has a rank too.
        List<Expression.StructConstructor.Member> keys = IntStream.range(0, orderBy.size())
                .mapToObj(key -> new Expression.StructConstructor.Member(
                        named("K" + key), over.orderBy().get(key).expression()))
                .toList();
        return aggregate(
                new Expression.Call(
                        named("COUNT"),
                        List.of(new Expression.StructConstructor(keys, call.span())),
                        false,
                        true,
                        null,
                        call.span()),
                UP_TO_PEERS);
    }

    private Expr neighbour() {
        List<Expression> arguments = call.arguments();
        if (orderBy.isEmpty()) {
            throw SqlException.at(over.span(), ErrorCode.INVALID_QUERY)
                    .because("%s needs an ORDER BY", name)
                    .hint("For a stream, write ORDER BY ROWTIME.");
        }
        long distance = (name.equals("LAG") ? -1 : 1) * (arguments.size() == 1 ? 1 : offset(arguments.get(1), false));
        Over.Frame row = new Over.Frame(false, distance, distance);
        Expr value = valueAt(false, row);
        if (arguments.size() < 3) {
            return value;
        }
        Expr otherwise = analyzer.coerce(
                analyzer.analyze(arguments.get(2), scope),
                value.type(),
                arguments.get(2).span());
        Expr missing =
                new Expr.Comparison(Expr.Comparison.Operator.EQUAL, count(row), Expr.Literal.of(0L, SqlType.BIGINT));
        return new Expr.Case(List.of(missing), List.of(otherwise), value);
    }

    private Expr valueAt(boolean first, Over.Frame frame) {
        List<Expression> withNulls =
                List.of(call.arguments().get(0), new Expression.BooleanLiteral(false, call.span()));
        return aggregate(
                new Expression.Call(
                        named(first ? "EARLIEST_BY_OFFSET" : "LATEST_BY_OFFSET"), withNulls, false, call.span()),
                frame);
    }

    private Expr count(Over.Frame frame) {
        return aggregate(new Expression.Call(named("COUNT"), List.of(), true, call.span()), frame);
    }

    private Expr aggregate(Expression.Call function, Over.Frame frame) {
        return columns.of(Upkeep.selfContained(function, analyzer.aggregate(function, scope)), frame);
    }

    private Identifier named(String text) {
        return new Identifier(text, call.span());
    }

    private Over.Frame frame() {
        Frame written = over.frame();
        if (written == null) {
            return orderBy.isEmpty() ? ALL_ROWS : UP_TO_PEERS;
        }
        boolean range = written.unit() == Frame.Unit.RANGE;
        long start = distance(written.start(), range);
        long end = distance(written.end(), range);
        if (start > end || start == UNBOUNDED || end == -UNBOUNDED) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_WINDOW).because("the frame ends before it starts");
        }
        return range && orderBy.isEmpty() ? ALL_ROWS : new Over.Frame(range, start, end);
    }

    private long distance(Frame.Bound bound, boolean range) {
        if (bound.side() == Frame.Side.CURRENT_ROW) {
            return 0;
        }
        long length = bound.offset() == null ? UNBOUNDED : offset(bound.offset(), range);
        return bound.side() == Frame.Side.PRECEDING ? -length : length;
    }

    /** In rows, or in the unit in which the ORDER BY column is held. */
    private long offset(Expression written, boolean range) {
        SqlType.Kind kind = orderBy.size() == 1 ? orderBy.get(0).value().type().kind() : SqlType.Kind.NULL;
        SqlException.Builder refusal = SqlException.at(written.span(), ErrorCode.INVALID_WINDOW);
        long length;
        if (written instanceof Expression.IntegerLiteral number
                && (!range || kind == SqlType.Kind.INTEGER || kind == SqlType.Kind.BIGINT)) {
            length = number.value();
        } else if (!range) {
            throw refusal.because("a number of rows must be an integer literal");
        } else if (written instanceof Expression.IntervalLiteral interval
                && Set.of(SqlType.Kind.BIGINT, SqlType.Kind.TIMESTAMP, SqlType.Kind.TIME, SqlType.Kind.DATE)
                        .contains(kind)) {
            length = TimeSyntax.millis(interval) / (kind == SqlType.Kind.DATE ? TimeUnit.DAYS.toMillis(1) : 1);
        } else {
            throw refusal.because(
                    "a RANGE with a distance needs one ORDER BY expression: an INT or BIGINT if the distance is an integer, or a time if it is an INTERVAL");
        }
        if (length < 0 || length > MAX_OFFSET) {
            throw refusal.because("a distance must be between 0 and %d", MAX_OFFSET);
        }
        return length;
    }

    private void requireArguments(int least, int most) {
        SqlException.Builder refusal = SqlException.at(call.span(), ErrorCode.INVALID_ARGUMENTS);
        if (call.distinct() || call.filter() != null) {
            throw refusal.because("%s is no aggregate, so it takes no DISTINCT or FILTER", name);
        }
        if (call.arguments().size() < least || call.arguments().size() > most) {
            throw refusal.because(
                    "%s takes %s",
                    name,
                    most == 0
                            ? "no arguments"
                            : most == 1 ? "one argument" : "a value, and then perhaps a distance and a default");
        }
    }
}
