package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_AGGREGATE;
import static io.millrace.sql.error.ErrorCode.INVALID_ARGUMENTS;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Comparison;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Turns the expressions of one scope into typed ones. */
final class Translation implements Expression.Visitor<Expr> {
    private final Functions functions;
    private final TypeResolver types;
    private final KsqlRewrites ksql;
    private final Operators operators;
    private final TimeSyntax times;
    private final Scope scope;
    private final Map<String, SqlType> lambdaParameters = new HashMap<>();

    Translation(Functions functions, TypeResolver types, KsqlRewrites ksql, Scope scope) {
        this.functions = functions;
        this.types = types;
        this.ksql = ksql;
        this.operators = new Operators(ksql);
        this.times = new TimeSyntax(functions);
        this.scope = scope;
    }

    Expr translate(Expression expression) {
        Expr intercepted = usesLambdaParameter(expression) ? null : scope.intercept(expression);
        return intercepted == null ? expression.accept(this) : intercepted;
    }

    private List<Expr> translate(List<Expression> expressions) {
        return expressions.stream().map(this::translate).toList();
    }

    private boolean usesLambdaParameter(Expression expression) {
        if (lambdaParameters.isEmpty()) {
            return false;
        }
        return expression instanceof Expression.Column column
                ? column.source() == null
                        && lambdaParameters.containsKey(column.name().name())
                : expression.children().stream().anyMatch(this::usesLambdaParameter);
    }

    /** Translates what must have one type; {@code place} names it in an error. */
    Expr expect(SqlType type, Expression expression, String place) {
        Expr expr = Arguments.placed(expression, translate(expression), type, false);
        if (!expr.type().equals(type) && expr.type().kind() != Kind.NULL) {
            throw SqlException.at(expression.span(), TYPE_MISMATCH)
                    .because("%s must be %s, not %s", place, type, expr.type());
        }
        return Coercions.convert(expr, type, expression.span());
    }

    Expr.Lambda lambda(Expression.Lambda lambda, List<SqlType> parameterTypes) {
        List<SqlType.Column> parameters = new ArrayList<>();
        for (Identifier parameter : lambda.parameters()) {
            String name = parameter.name();
            SqlType type = parameterTypes.get(parameters.size());
            if (name.equals(Sharing.NAME)
                    || scope.columnNames().contains(name)
                    || lambdaParameters.put(name, type) != null) {
                throw SqlException.at(parameter.span(), DUPLICATE_NAME)
                        .because("%s already names a column or a parameter", name)
                        .hint("Give the lambda's parameter another name.");
            }
            parameters.add(new SqlType.Column(name, type));
        }
        Expr body = translate(lambda.body());
        parameters.forEach(parameter -> lambdaParameters.remove(parameter.name()));
        return new Expr.Lambda(List.copyOf(parameters), body);
    }

    @Override
    public Expr lambda(Expression.Lambda node) {
        throw SqlException.at(node.span(), INVALID_ARGUMENTS).because("a lambda is not allowed here");
    }

    private static IntFunction<Span> spans(List<Expression> expressions) {
        return position -> expressions.get(position).span();
    }

    private static Expr negatedIf(boolean negated, Expr test) {
        return negated ? new Expr.Not(test) : test;
    }

    @Override
    public Expr nullLiteral(Expression.NullLiteral node) {
        return Literal.of(null, SqlType.NULL);
    }

    @Override
    public Expr booleanLiteral(Expression.BooleanLiteral node) {
        return Literal.of(node.value(), SqlType.BOOLEAN);
    }

    @Override
    public Expr integerLiteral(Expression.IntegerLiteral node) {
        return Literal.of(node.value(), node.fitsInt() ? SqlType.INTEGER : SqlType.BIGINT);
    }

    @Override
    public Expr decimalLiteral(Expression.DecimalLiteral node) {
        return Literal.of(node.value(), TypeRules.typeOf(node.value()));
    }

    @Override
    public Expr doubleLiteral(Expression.DoubleLiteral node) {
        return Literal.of(node.value(), SqlType.DOUBLE);
    }

    @Override
    public Expr stringLiteral(Expression.StringLiteral node) {
        return Literal.of(node.value(), SqlType.STRING);
    }

    @Override
    public Expr parameter(Expression.Parameter node) {
        return Arguments.unplaced(node);
    }

    @Override
    public Expr column(Expression.Column node) {
        SqlType parameter =
                node.source() == null ? lambdaParameters.get(node.name().name()) : null;
        if (parameter != null) {
            return new Expr.Variable(node.name().name(), parameter);
        }
        Expr current = node.source() == null ? times.current(node.name().name()) : null;
        return current == null || scope.columnNames().contains(node.name().name()) ? scope.column(node) : current;
    }

    @Override
    public Expr field(Expression.Field node) {
        return Operators.field(translate(node.struct()), node.name());
    }

    @Override
    public Expr subscript(Expression.Subscript node) {
        return Operators.subscript(
                translate(node.base()),
                translate(node.index()),
                node.base().span(),
                node.index().span());
    }

    @Override
    public Expr sign(Expression.Sign node) {
        return computed(operators.sign(node.negative(), translate(node.operand()), node.span()));
    }

    @Override
    public Expr arithmetic(Expression.Arithmetic node) {
        Expr.Arithmetic.Operator operator =
                Expr.Arithmetic.Operator.valueOf(node.operator().name());
        boolean subtracts = operator == Expr.Arithmetic.Operator.SUBTRACT;
        if (node.right() instanceof Expression.IntervalLiteral interval
                && (subtracts || operator == Expr.Arithmetic.Operator.ADD)) {
            return shifted(node.left(), interval, subtracts);
        }
        if (node.left() instanceof Expression.IntervalLiteral interval && operator == Expr.Arithmetic.Operator.ADD) {
            return shifted(node.right(), interval, false);
        }
        Expr left = translate(node.left());
        Expr right = Arguments.placed(node.right(), translate(node.right()), left.type(), false);
        return computed(operators.arithmetic(
                operator, Arguments.placed(node.left(), left, right.type(), false), right, node.span()));
    }

    private Expr shifted(Expression time, Expression.IntervalLiteral interval, boolean back) {
        return times.shifted(
                Arguments.placed(time, translate(time), SqlType.TIMESTAMP, false), interval, back, time.span());
    }

    private Expr computed(Expr arithmetic) {
        return lambdaParameters.isEmpty() ? arithmetic : ksql.arithmeticInLambda(arithmetic);
    }

    @Override
    public Expr concat(Expression.Concat node) {
        return operators.concat(translate(node.left()), translate(node.right()), node.span());
    }

    @Override
    public Expr comparison(Expression.Comparison node) {
        boolean notDistinct = node.operator() == Expression.Comparison.Operator.NOT_DISTINCT;
        Comparison.Operator operator = notDistinct
                ? Comparison.Operator.DISTINCT
                : Comparison.Operator.valueOf(node.operator().name());
        Expr first = translate(node.left());
        Expr right = comparedWith(node.left(), first, node.right(), translate(node.right()));
        Expr left = comparedWith(node.right(), right, node.left(), first);
        return negatedIf(notDistinct, operators.compare(operator, left, right, node.span()));
    }

    /** Suits an operand to the other: a parameter takes its type, and beside epoch milliseconds a string is a time. */
    private Expr comparedWith(Expression other, Expr otherExpr, Expression operand, Expr expr) {
        boolean epochMillis = (operand instanceof Expression.StringLiteral || operand instanceof Expression.Parameter)
                && other instanceof Expression.Column column
                && !usesLambdaParameter(column)
                && scope.isEpochMillis(column);
        if (operand instanceof Expression.StringLiteral
                && epochMillis
                && Coercions.convert(expr, SqlType.TIMESTAMP, operand.span()) instanceof Literal literal
                && literal.value() instanceof Instant timestamp) {
            return Literal.of(timestamp.toEpochMilli(), SqlType.BIGINT);
        }
        return Arguments.placed(operand, expr, otherExpr.type(), epochMillis);
    }

    @Override
    public Expr between(Expression.Between node) {
        Expr tested = translate(node.value());
        Expr low = comparedWith(node.value(), tested, node.low(), translate(node.low()));
        Expr high = comparedWith(node.value(), tested, node.high(), translate(node.high()));
        Expr within = Sharing.share(
                tested,
                value -> new Expr.And(List.of(
                        operators.compare(Comparison.Operator.GREATER_OR_EQUAL, value, low, node.span()),
                        operators.compare(Comparison.Operator.LESS_OR_EQUAL, value, high, node.span()))));
        return negatedIf(node.negated(), within);
    }

    @Override
    public Expr in(Expression.In node) {
        Expr value = translate(node.value());
        List<Expr> items = node.items().stream()
                .map(item -> comparedWith(node.value(), value, item, translate(item)))
                .toList();
        return negatedIf(node.negated(), operators.in(value, items, spans(node.children())));
    }

    @Override
    public Expr like(Expression.Like node) {
        Expr value = expect(SqlType.STRING, node.value(), "the operand of LIKE");
        Expr pattern = expect(SqlType.STRING, node.pattern(), "the pattern of LIKE");
        return negatedIf(node.negated(), new Expr.Like(value, pattern, node.escape()));
    }

    @Override
    public Expr isNull(Expression.IsNull node) {
        return negatedIf(node.negated(), new Expr.IsNull(translate(node.value())));
    }

    @Override
    public Expr not(Expression.Not node) {
        return new Expr.Not(expect(SqlType.BOOLEAN, node.operand(), "the operand of NOT"));
    }

    @Override
    public Expr logical(Expression.Logical node) {
        List<Expr> operands = node.operands().stream()
                .map(operand -> expect(SqlType.BOOLEAN, operand, "an operand of " + node.operator()))
                .toList();
        return node.operator() == Expression.Logical.Operator.AND ? new Expr.And(operands) : new Expr.Or(operands);
    }

    @Override
    public Expr caseOf(Expression.Case node) {
        List<Expression> written = new ArrayList<>();
        node.branches().forEach(branch -> written.add(branch.result()));
        written.add(node.otherwise() == null ? new Expression.NullLiteral(node.span()) : node.otherwise());
        Coercions.Unified results = Coercions.unify(translate(written), spans(written), false, "the results of a CASE");
        if (results.type().kind() == Kind.NULL) {
            throw SqlException.at(node.span(), TYPE_MISMATCH)
                    .because("every result of the CASE is NULL, so it has no type")
                    .hint("CAST one of them.");
        }
        Expression operand = node.operand();
        if (operand == null) {
            return choice(node, when -> expect(SqlType.BOOLEAN, when, "a WHEN condition"), results.values());
        }
        return Sharing.share(
                translate(operand),
                value -> choice(
                        node,
                        when -> operators.compare(Comparison.Operator.EQUAL, value, translate(when), when.span()),
                        results.values()));
    }

    private static Expr choice(Expression.Case node, Function<Expression, Expr> condition, List<Expr> results) {
        List<Expr> conditions = node.branches().stream()
                .map(branch -> asCondition(condition.apply(branch.condition())))
                .toList();
        return new Expr.Case(
                conditions, List.copyOf(results.subList(0, conditions.size())), results.get(conditions.size()));
    }

    /** Where only truth matters, NULL is as good as FALSE and need not be turned into it. */
    static Expr asCondition(Expr test) {
        if (test instanceof Expr.IsTrue wrapper) {
            return asCondition(wrapper.operand());
        }
        return test instanceof Expr.And || test instanceof Expr.Or
                ? test.withChildren(
                        test.children().stream().map(Translation::asCondition).toList())
                : test;
    }

    @Override
    public Expr cast(Expression.Cast node) {
        Expr value = translate(node.value());
        SqlType target = types.resolve(node.type());
        return operators.cast(Arguments.placed(node.value(), value, target, false), target, node.span());
    }

    @Override
    public Expr call(Expression.Call node) {
        if (functions.isAggregate(node.name().name())) {
            throw SqlException.at(node.span(), INVALID_AGGREGATE)
                    .because(
                            "the aggregate function %s is not allowed here",
                            node.name().name())
                    .hint("Aggregates belong in SELECT or HAVING, and not inside one another.");
        }
        if (functions.isTableFunction(node.name().name())) {
            throw SqlException.at(node.span(), INVALID_QUERY)
                    .because(
                            "the table function %s is not allowed here",
                            node.name().name())
                    .hint(
                            "Table functions belong in the SELECT list of a query that does not aggregate, and not inside one another.");
        }
        return resolve(node);
    }

    Expr resolve(Expression.Call node) {
        if (node.distinct() || node.filter() != null) {
            throw SqlException.at(node.span(), INVALID_ARGUMENTS)
                    .because("only an aggregate function takes DISTINCT or FILTER");
        }
        Expr call = new ScalarCalls(functions, ksql, this).resolve(node);
        TypeLimits.check(call.type(), node.span());
        return call;
    }

    @Override
    public Expr intervalUnit(Expression.IntervalUnit node) {
        throw SqlException.at(node.span(), INVALID_ARGUMENTS).because("the unit %s is not allowed here", node.unit());
    }

    @Override
    public Expr arrayConstructor(Expression.ArrayConstructor node) {
        return Constructors.array(parts(node), spans(node.elements()));
    }

    @Override
    public Expr mapConstructor(Expression.MapConstructor node) {
        return Constructors.map(parts(node), spans(node.children()));
    }

    @Override
    public Expr structConstructor(Expression.StructConstructor node) {
        Set<String> names = new LinkedHashSet<>();
        for (Expression.StructConstructor.Member field : node.fields()) {
            if (!names.add(field.name().name())) {
                throw SqlException.at(field.name().span(), DUPLICATE_NAME)
                        .because(
                                "the struct has two fields named %s",
                                field.name().name());
            }
        }
        return Constructors.struct(List.copyOf(names), parts(node));
    }

    private List<Expr> parts(Expression constructor) {
        return translate(constructor.children()).stream()
                .map(part -> part instanceof Expr.Construct ? part : ksql.contained(part))
                .toList();
    }

    @Override
    public Expr atTimeZone(Expression.AtTimeZone node) {
        return times.inZone(translate(node.value()), node.zone(), node.span());
    }

    @Override
    public Expr intervalLiteral(Expression.IntervalLiteral node) {
        throw SqlException.at(node.span(), TYPE_MISMATCH)
                .because("an INTERVAL is no value of its own: it is added to a time, or subtracted from one")
                .hint("Instead of b - a < INTERVAL ..., write b < a + INTERVAL ...");
    }

    @Override
    public Expr over(Expression.Over node) {
        throw SqlException.at(node.span(), INVALID_QUERY)
                .because("a function with OVER is not allowed here")
                .hint("It belongs in SELECT, QUALIFY or ORDER BY, and not inside an aggregate or another OVER.");
    }

    @Override
    public Expr subquery(Expression.Subquery node) {
        throw SqlException.at(node.span(), NOT_SUPPORTED).because("a subquery is not supported here");
    }
}
