package io.millrace.sql;

import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Expression.Arithmetic;
import io.millrace.sql.ast.Expression.Comparison;
import io.millrace.sql.ast.Expression.Logical;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.SortKey;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceBaseVisitor;
import io.millrace.sql.grammar.MillraceLexer;
import io.millrace.sql.grammar.MillraceParser;
import io.millrace.sql.grammar.MillraceParser.BetweenContext;
import io.millrace.sql.grammar.MillraceParser.BracketsContext;
import io.millrace.sql.grammar.MillraceParser.CallContext;
import io.millrace.sql.grammar.MillraceParser.CaseOfContext;
import io.millrace.sql.grammar.MillraceParser.CastContext;
import io.millrace.sql.grammar.MillraceParser.CastSuffixContext;
import io.millrace.sql.grammar.MillraceParser.ColumnContext;
import io.millrace.sql.grammar.MillraceParser.ComparisonContext;
import io.millrace.sql.grammar.MillraceParser.ConcatenationContext;
import io.millrace.sql.grammar.MillraceParser.ConjunctionContext;
import io.millrace.sql.grammar.MillraceParser.ConstantContext;
import io.millrace.sql.grammar.MillraceParser.DistinctFromContext;
import io.millrace.sql.grammar.MillraceParser.EntryContext;
import io.millrace.sql.grammar.MillraceParser.ExpressionContext;
import io.millrace.sql.grammar.MillraceParser.ExtractContext;
import io.millrace.sql.grammar.MillraceParser.FieldContext;
import io.millrace.sql.grammar.MillraceParser.InContext;
import io.millrace.sql.grammar.MillraceParser.IntervalConstantContext;
import io.millrace.sql.grammar.MillraceParser.LambdaContext;
import io.millrace.sql.grammar.MillraceParser.LikeContext;
import io.millrace.sql.grammar.MillraceParser.MapConstructorContext;
import io.millrace.sql.grammar.MillraceParser.MemberContext;
import io.millrace.sql.grammar.MillraceParser.NumberContext;
import io.millrace.sql.grammar.MillraceParser.OperandContext;
import io.millrace.sql.grammar.MillraceParser.OrderByContext;
import io.millrace.sql.grammar.MillraceParser.OverContext;
import io.millrace.sql.grammar.MillraceParser.ParenthesizedContext;
import io.millrace.sql.grammar.MillraceParser.PredicateContext;
import io.millrace.sql.grammar.MillraceParser.PrimaryContext;
import io.millrace.sql.grammar.MillraceParser.ProductContext;
import io.millrace.sql.grammar.MillraceParser.ReservedTimeUnitContext;
import io.millrace.sql.grammar.MillraceParser.SortKeyContext;
import io.millrace.sql.grammar.MillraceParser.StructConstructorContext;
import io.millrace.sql.grammar.MillraceParser.SubqueryContext;
import io.millrace.sql.grammar.MillraceParser.SuffixContext;
import io.millrace.sql.grammar.MillraceParser.SumContext;
import io.millrace.sql.grammar.MillraceParser.TestContext;
import io.millrace.sql.grammar.MillraceParser.TimeConstantContext;
import io.millrace.sql.grammar.MillraceParser.WhenContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/**
 * Builds expressions from the parse tree. It recurses only where the parser did, and uses loops rather than streams
 * there to spare the stack.
 */
final class ExpressionBuilder extends MillraceBaseVisitor<Expression> {
    private final Source source;
    private final Terminals terminals;
    private final TypeBuilder types;
    private final IntervalBuilder intervals;
    private final Depth depth = new Depth();
    private final QueryBuilder queries;
    private int nesting;

    ExpressionBuilder(Source source) {
        this.source = source;
        this.terminals = new Terminals(source);
        this.types = new TypeBuilder(source);
        this.intervals = new IntervalBuilder(source);
        this.queries = new QueryBuilder(source, this, depth);
    }

    /** Expressions and queries contain each other, so their builders come as a pair. */
    QueryBuilder queries() {
        return queries;
    }

    /** Builds a whole expression. Operator chains deepen a tree without nesting, so its depth is measured here. */
    Expression build(ParserRuleContext node) {
        return depth.measure(source.span(node), () -> visit(node), ExpressionBuilder::levels);
    }

    private static int levels(Expression root) {
        int levels = 0;
        for (List<Expression> level = List.of(root); !level.isEmpty() && levels <= Limit.NESTING.get(); levels++) {
            level = level.stream().flatMap(parent -> parent.children().stream()).toList();
        }
        return levels;
    }

    /**
     * Steps over the precedence levels that only wrap another. Each visit that remains is a level of the tree or a pair
     * of parentheses, so twice the depth limit bounds the recursion without refusing anything within the limit.
     */
    @Override
    public Expression visit(ParseTree tree) {
        ParserRuleContext node = (ParserRuleContext) tree;
        while (!(node instanceof PrimaryContext)
                && node.getChildCount() == 1
                && node.getChild(0) instanceof ParserRuleContext only) {
            node = only;
        }
        if (++nesting > 2 * Limit.NESTING.get()) {
            throw Depth.exceeded(source.span(node));
        }
        Expression result = node.accept(this);
        nesting--;
        return result;
    }

    /** The node of the given kind that makes up the whole of an expression, if there is one. */
    static <T extends ParseTree> Optional<T> sole(ParseTree expression, Class<T> kind) {
        ParseTree node = expression;
        while (!kind.isInstance(node) && node.getChildCount() == 1) {
            node = node.getChild(0);
        }
        return kind.isInstance(node) ? Optional.of(kind.cast(node)) : Optional.empty();
    }

    @Override
    public Expression visitExpression(ExpressionContext node) {
        return new Logical(Logical.Operator.OR, all(node.conjunction()), source.span(node));
    }

    @Override
    public Expression visitConjunction(ConjunctionContext node) {
        return new Logical(Logical.Operator.AND, all(node.predicate()), source.span(node));
    }

    @Override
    public Expression visitPredicate(PredicateContext node) {
        Expression result = visit(node.concatenation());
        if (node.test() != null) {
            result = test(result, node.test(), source.span(node.concatenation().getStart(), node.getStop()));
        }
        List<TerminalNode> nots = node.NOT();
        for (int i = nots.size() - 1; i >= 0; i--) {
            result = new Expression.Not(result, source.span(nots.get(i).getSymbol(), node.getStop()));
        }
        return result;
    }

    private Expression test(Expression value, TestContext test, Span span) {
        boolean negated = test.getToken(MillraceLexer.NOT, 0) != null;
        if (test instanceof ComparisonContext comparison) {
            return new Comparison(
                    comparisonOperator(comparison.operator), value, visit(comparison.concatenation()), span);
        }
        if (test instanceof DistinctFromContext distinct) {
            Comparison.Operator operator = negated ? Comparison.Operator.NOT_DISTINCT : Comparison.Operator.DISTINCT;
            return new Comparison(operator, value, visit(distinct.concatenation()), span);
        }
        if (test instanceof BetweenContext between) {
            return new Expression.Between(value, visit(between.low), visit(between.high), negated, span);
        }
        if (test instanceof InContext in && in.bareQuery() != null) {
            Expression member =
                    new Expression.Subquery(Expression.Subquery.Kind.IN, value, queries.nested(in.bareQuery()), span);
            return negated ? new Expression.Not(member, span) : member;
        }
        if (test instanceof InContext in) {
            return new Expression.In(value, all(in.expressions().expression()), negated, span);
        }
        if (test instanceof LikeContext like) {
            return new Expression.Like(value, visit(like.concatenation()), escape(like.STRING_VALUE()), negated, span);
        }
        return new Expression.IsNull(value, negated, span);
    }

    private static Comparison.Operator comparisonOperator(Token symbol) {
        return switch (symbol.getType()) {
            case MillraceLexer.EQ -> Comparison.Operator.EQUAL;
            case MillraceLexer.NEQ -> Comparison.Operator.NOT_EQUAL;
            case MillraceLexer.LT -> Comparison.Operator.LESS;
            case MillraceLexer.LTE -> Comparison.Operator.LESS_OR_EQUAL;
            case MillraceLexer.GT -> Comparison.Operator.GREATER;
            case MillraceLexer.GTE -> Comparison.Operator.GREATER_OR_EQUAL;
            default -> throw new IllegalStateException("not a comparison: " + symbol.getText());
        };
    }

    private @Nullable Character escape(@Nullable TerminalNode node) {
        if (node == null) {
            return null;
        }
        String text = Terminals.string(node);
        if (text.length() != 1) {
            throw SqlException.at(source.span(node.getSymbol()), ErrorCode.INVALID_LITERAL)
                    .because("ESCAPE takes exactly one character");
        }
        return text.charAt(0);
    }

    @Override
    public Expression visitConcatenation(ConcatenationContext node) {
        List<SumContext> operands = node.sum();
        Expression result = visit(operands.get(0));
        for (SumContext right : operands.subList(1, operands.size())) {
            result = new Expression.Concat(result, visit(right), source.span(node.getStart(), right.getStop()));
        }
        return result;
    }

    @Override
    public Expression visitSum(SumContext node) {
        return arithmetic(node.product(), node.operators);
    }

    @Override
    public Expression visitProduct(ProductContext node) {
        return arithmetic(node.operand(), node.operators);
    }

    private Expression arithmetic(List<? extends ParserRuleContext> operands, List<Token> operators) {
        Expression result = visit(operands.get(0));
        for (int i = 0; i < operators.size(); i++) {
            ParserRuleContext right = operands.get(i + 1);
            Span span = source.span(operands.get(0).getStart(), right.getStop());
            result = new Arithmetic(arithmeticOperator(operators.get(i)), result, visit(right), span);
        }
        return result;
    }

    private static Arithmetic.Operator arithmeticOperator(Token symbol) {
        return switch (symbol.getType()) {
            case MillraceLexer.PLUS -> Arithmetic.Operator.ADD;
            case MillraceLexer.MINUS -> Arithmetic.Operator.SUBTRACT;
            case MillraceLexer.ASTERISK -> Arithmetic.Operator.MULTIPLY;
            case MillraceLexer.SLASH -> Arithmetic.Operator.DIVIDE;
            case MillraceLexer.PERCENT -> Arithmetic.Operator.MODULO;
            default -> throw new IllegalStateException("not arithmetic: " + symbol.getText());
        };
    }

    @Override
    public Expression visitOperand(OperandContext node) {
        int signs = node.signs.size();
        Expression result;
        if (isNegativeNumber(node)) {
            result = terminals.number(node.signs.get(--signs), node.getStop());
        } else {
            result = suffixed(node.primary(), node.suffix());
        }
        while (signs > 0) {
            Token sign = node.signs.get(--signs);
            result = new Expression.Sign(
                    sign.getType() == MillraceLexer.MINUS, result, source.span(sign, node.getStop()));
        }
        return result;
    }

    private static boolean isNegativeNumber(OperandContext node) {
        return !node.signs.isEmpty()
                && node.signs.get(node.signs.size() - 1).getType() == MillraceLexer.MINUS
                && node.suffix().isEmpty()
                && sole(node.primary(), NumberContext.class).isPresent();
    }

    private Expression suffixed(PrimaryContext primary, List<SuffixContext> suffixes) {
        Expression result = visit(primary);
        boolean arrayKeyword = primary.getStart().getType() == MillraceLexer.ARRAY && primary.getChildCount() == 1;
        for (SuffixContext suffix : suffixes) {
            Span span = source.span(primary.getStart(), suffix.getStop());
            if (suffix instanceof BracketsContext brackets) {
                List<Expression> items = brackets.expressions() == null
                        ? List.of()
                        : all(brackets.expressions().expression());
                result = arrayKeyword
                        ? new Expression.ArrayConstructor(items, span)
                        : new Expression.Subscript(
                                result, only(items, brackets, "one index between the brackets"), span);
            } else if (suffix instanceof FieldContext field) {
                result = new Expression.Field(result, terminals.name(field.identifier()), span);
            } else if (suffix instanceof CastSuffixContext cast) {
                result = new Expression.Cast(result, types.type(cast.type()), span);
            } else {
                result = new Expression.AtTimeZone(result, Terminals.string(suffix.getStop()), span);
            }
            arrayKeyword = false;
        }
        return result;
    }

    @Override
    public Expression visitParenthesized(ParenthesizedContext node) {
        return only(all(node.expressions().expression()), node, "one expression between the parentheses");
    }

    private Expression only(List<Expression> items, ParserRuleContext place, String expected) {
        if (items.size() != 1) {
            throw SqlException.at(source.span(place), ErrorCode.SYNTAX_ERROR)
                    .because("expected %s, but found %d", expected, items.size());
        }
        return items.get(0);
    }

    @Override
    public Expression visitConstant(ConstantContext node) {
        return terminals.literal(node.literal());
    }

    @Override
    public Expression visitParameter(MillraceParser.ParameterContext node) {
        return source.parameters.at(node.getText(), source.span(node));
    }

    @Override
    public Expression visitColumn(ColumnContext node) {
        Identifier qualifier = node.source == null ? null : terminals.name(node.source);
        return new Expression.Column(qualifier, terminals.name(node.name), source.span(node));
    }

    @Override
    public Expression visitCaseOf(CaseOfContext node) {
        Expression operand = node.subject == null ? null : visit(node.subject);
        List<Expression.Case.When> branches = new ArrayList<>();
        for (WhenContext when : node.when()) {
            branches.add(new Expression.Case.When(visit(when.condition), visit(when.result)));
        }
        Expression otherwise = node.otherwise == null ? null : visit(node.otherwise);
        return new Expression.Case(operand, branches, otherwise, source.span(node));
    }

    @Override
    public Expression visitCast(CastContext node) {
        return new Expression.Cast(visit(node.expression()), types.type(node.type()), source.span(node));
    }

    @Override
    public Expression visitMapConstructor(MapConstructorContext node) {
        List<Expression.MapConstructor.Entry> entries = new ArrayList<>();
        for (EntryContext entry : node.entry()) {
            entries.add(new Expression.MapConstructor.Entry(visit(entry.key), visit(entry.value)));
        }
        return new Expression.MapConstructor(entries, source.span(node));
    }

    @Override
    public Expression visitStructConstructor(StructConstructorContext node) {
        List<Expression.StructConstructor.Member> fields = new ArrayList<>();
        for (MemberContext member : node.member()) {
            fields.add(new Expression.StructConstructor.Member(
                    terminals.name(member.identifier()), visit(member.expression())));
        }
        return new Expression.StructConstructor(fields, source.span(node));
    }

    @Override
    public Expression visitCall(CallContext node) {
        Expression.Call call = new Expression.Call(
                terminals.name(node.functionName()),
                all(node.argument()),
                node.ASTERISK() != null,
                node.DISTINCT() != null,
                node.filter == null ? null : visit(node.filter),
                source.span(node));
        OverContext over = node.over();
        if (over == null) {
            return call;
        }
        return new Expression.Over(
                call,
                over.expressions() == null ? List.of() : all(over.expressions().expression()),
                sortKeys(over.orderBy()),
                over.frame() == null ? null : intervals.frame(over.frame()),
                source.span(node));
    }

    List<SortKey> sortKeys(@Nullable OrderByContext node) {
        List<SortKey> keys = new ArrayList<>();
        for (SortKeyContext key : node == null ? List.<SortKeyContext>of() : node.sortKey()) {
            SortKey.Nulls nulls = key.NULLS() == null ? null : QueryBuilder.keyword(SortKey.Nulls.class, key.getStop());
            keys.add(new SortKey(build(key.expression()), key.DESC() != null, nulls));
        }
        return keys;
    }

    @Override
    public Expression visitExtract(ExtractContext node) {
        Token field = ((ParserRuleContext) node.getChild(2)).getStart();
        return new Expression.Call(
                new Identifier("DATE_PART", source.span(node.getStart())),
                List.of(
                        new Expression.StringLiteral(Identifiers.fold(field.getText()), source.span(field)),
                        visit(node.expression())),
                false,
                source.span(node));
    }

    @Override
    public Expression visitIntervalConstant(IntervalConstantContext node) {
        return intervals.literal(node.intervalLiteral());
    }

    @Override
    public Expression visitTimeConstant(TimeConstantContext node) {
        Identifier type = terminals.name(node);
        return new Expression.Cast(
                new Expression.StringLiteral(Terminals.string(node.getStop()), source.span(node.getStop())),
                new DataType.Named(type, type.span()),
                source.span(node));
    }

    @Override
    public Expression visitSubquery(SubqueryContext node) {
        Expression.Subquery.Kind kind =
                node.EXISTS() == null ? Expression.Subquery.Kind.SCALAR : Expression.Subquery.Kind.EXISTS;
        return new Expression.Subquery(kind, null, queries.nested(node.bareQuery()), source.span(node));
    }

    @Override
    public Expression visitLambda(LambdaContext node) {
        List<Identifier> parameters =
                node.names() == null ? List.of(terminals.name(node.identifier())) : terminals.names(node.names());
        return new Expression.Lambda(parameters, visit(node.expression()), source.span(node));
    }

    @Override
    public Expression visitReservedTimeUnit(ReservedTimeUnitContext node) {
        return new Expression.IntervalUnit(Terminals.unit(node.getStart()), source.span(node));
    }

    private List<Expression> all(List<? extends ParserRuleContext> nodes) {
        List<Expression> expressions = new ArrayList<>(nodes.size());
        for (ParserRuleContext node : nodes) {
            expressions.add(visit(node));
        }
        return expressions;
    }
}
