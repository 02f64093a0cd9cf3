package io.millrace.runtime.expr;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ExprVisitor;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.rule.AwaitFutures;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.runtime.expr.ValueNodes.Constant;
import io.millrace.runtime.expr.ValueNodes.Variable;
import io.millrace.runtime.row.Row;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one expression into nodes, computing its constant parts on the way. */
final class NodeBuilder implements ExprVisitor<Node> {
    private final Consumer<RuntimeException> onFailure;
    private final Row arguments;
    private final @Nullable Awaiting awaiting;
    private Map<String, Variable> variables = Map.of();
    private @Nullable LambdaNode enclosingLambda;
    /** Counts the nodes so far that are not constants; one that adds none to the count has only constant operands. */
    private int varying;

    NodeBuilder(Consumer<RuntimeException> onFailure, Row arguments) {
        this(onFailure, arguments, null);
    }

    NodeBuilder(Consumer<RuntimeException> onFailure, Row arguments, @Nullable Awaiting awaiting) {
        this.awaiting = awaiting;
        this.arguments = arguments;
        this.onFailure = onFailure;
    }

    Node build(Expr expr) {
        int before = varying;
        Node node = expr.accept(this);
        boolean source = expr instanceof Expr.ColumnRef
                || expr instanceof Expr.Parameter
                || expr instanceof Expr.Variable
                || expr instanceof Expr.Lambda
                || (expr instanceof Expr.Call call && call.varies());
        Node built = source || varying > before || node instanceof Constant ? node : fold(node);
        if (!(built instanceof Constant)) {
            varying++;
        }
        return built;
    }

    private static Node fold(Node node) {
        try {
            return new Constant(node.boxed(new Row(0)), node.type);
        } catch (RuntimeException failure) {
            // It fails again, and is reported, for each row that reaches it.
            return node;
        }
    }

    private Node[] build(List<Expr> exprs) {
        return exprs.stream().map(this::build).toArray(Node[]::new);
    }

    private Node build(Expr body, Map<String, Variable> bound) {
        Map<String, Variable> outer = variables;
        variables = new HashMap<>(outer);
        variables.putAll(bound);
        Node node = build(body);
        variables = outer;
        return node;
    }

    @Override
    public Node columnRef(Expr.ColumnRef node) {
        return new ValueNodes.Column(node.index(), node.type());
    }

    @Override
    public Node literal(Expr.Literal node) {
        return new Constant(node.value(), node.type());
    }

    @Override
    public Node parameter(Expr.Parameter node) {
        return new Variable(node.type(), arguments, node.index());
    }

    @Override
    public Node variable(Expr.Variable node) {
        return requireNonNull(variables.get(node.name()));
    }

    @Override
    public Node let(Expr.Let node) {
        Variable variable = new Variable(node.value().type());
        return new ValueNodes.Let(variable, build(node.value()), build(node.body(), Map.of(node.name(), variable)));
    }

    @Override
    public Node lambda(Expr.Lambda node) {
        Map<String, Variable> parameters = new LinkedHashMap<>();
        node.parameters().forEach(parameter -> parameters.put(parameter.name(), new Variable(parameter.type())));
        LambdaNode outer = enclosingLambda;
        LambdaNode lambda = new LambdaNode(parameters.values().toArray(Variable[]::new), outer, self -> {
            enclosingLambda = self;
            return build(node.body(), parameters);
        });
        enclosingLambda = outer;
        return lambda;
    }

    @Override
    public Node arithmetic(Expr.Arithmetic node) {
        return ArithmeticNodes.arithmetic(node, build(node.left()), build(node.right()));
    }

    @Override
    public Node comparison(Expr.Comparison node) {
        return ComparisonNodes.comparison(node.operator(), build(node.left()), build(node.right()));
    }

    @Override
    public Node in(Expr.In node) {
        return new InNode(build(node.value()), build(node.items()));
    }

    @Override
    public Node like(Expr.Like node) {
        return LogicNodes.like(build(node.value()), build(node.pattern()), node.escape());
    }

    @Override
    public Node and(Expr.And node) {
        return new LogicNodes.Junction(build(node.operands()), false);
    }

    @Override
    public Node or(Expr.Or node) {
        return new LogicNodes.Junction(build(node.operands()), true);
    }

    @Override
    public Node not(Expr.Not node) {
        return LogicNodes.not(build(node.operand()));
    }

    @Override
    public Node isNull(Expr.IsNull node) {
        return LogicNodes.isNull(build(node.operand()));
    }

    @Override
    public Node isTrue(Expr.IsTrue node) {
        return LogicNodes.isTrue(build(node.operand()));
    }

    @Override
    public Node caseOf(Expr.Case node) {
        return new ValueNodes.Case(build(node.conditions()), build(node.results()), build(node.otherwise()));
    }

    @Override
    public Node cast(Expr.Cast node) {
        return ArithmeticNodes.cast(build(node.value()), node.type(), node.mode());
    }

    @Override
    public Node notNull(Expr.NotNull node) {
        return new ValueNodes.NotNull(build(node.operand()));
    }

    @Override
    public Node attempt(Expr.Try node) {
        return new ValueNodes.Try(build(node.operand()), onFailure);
    }

    @Override
    public Node field(Expr.Field node) {
        return ContainerNodes.field(build(node.struct()), node.position(), node.type());
    }

    @Override
    public Node subscript(Expr.Subscript node) {
        Node base = build(node.base());
        Node index = build(node.index());
        return base.type instanceof ArrayType
                ? ContainerNodes.element(base, index, node.type())
                : ContainerNodes.entry(base, index, node.type());
    }

    @Override
    public Node construct(Expr.Construct node) {
        return ContainerNodes.construct(build(node.parts()), node.type());
    }

    @Override
    public Node call(Expr.Call node) {
        Overload overload = Functions.installed().overloadOf(node);
        if (!overload.returnsFuture()) {
            return new CallNode(node, overload, build(node.arguments()), null);
        } else if (awaiting == null) {
            throw AwaitFutures.misplaced(node);
        }
        awaiting.limit(overload.declared().concurrency());
        return new CallNode(node, overload, build(node.arguments()), awaiting);
    }
}
