package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceParser.BareQueryContext;
import io.millrace.sql.grammar.MillraceParser.CommonTableContext;
import io.millrace.sql.grammar.MillraceParser.ExpressionsContext;
import io.millrace.sql.grammar.MillraceParser.GraceContext;
import io.millrace.sql.grammar.MillraceParser.JoinContext;
import io.millrace.sql.grammar.MillraceParser.KeysContext;
import io.millrace.sql.grammar.MillraceParser.LimitContext;
import io.millrace.sql.grammar.MillraceParser.OperandContext;
import io.millrace.sql.grammar.MillraceParser.PagingContext;
import io.millrace.sql.grammar.MillraceParser.ParenthesizedContext;
import io.millrace.sql.grammar.MillraceParser.QueryContext;
import io.millrace.sql.grammar.MillraceParser.QueryTailContext;
import io.millrace.sql.grammar.MillraceParser.QueryTermContext;
import io.millrace.sql.grammar.MillraceParser.RelationContext;
import io.millrace.sql.grammar.MillraceParser.RelationPrimaryContext;
import io.millrace.sql.grammar.MillraceParser.SelectBlockContext;
import io.millrace.sql.grammar.MillraceParser.SelectItemContext;
import io.millrace.sql.grammar.MillraceParser.SetOperationContext;
import io.millrace.sql.grammar.MillraceParser.TableArgumentsContext;
import io.millrace.sql.grammar.MillraceParser.ValuesContext;
import io.millrace.sql.grammar.MillraceParser.WindowContext;
import io.millrace.sql.grammar.MillraceParser.WithinContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Builds a SELECT from the parse tree. */
final class QueryBuilder {
    /** Analysing a subquery takes as much stack as several levels of an expression. */
    private static final int LEVELS_PER_QUERY = 5;

    private final Source source;
    private final Terminals terminals;
    private final ExpressionBuilder expressions;
    private final Depth depth;

    QueryBuilder(Source source, ExpressionBuilder expressions, Depth depth) {
        this.source = source;
        this.terminals = new Terminals(source);
        this.expressions = expressions;
        this.depth = depth;
    }

    Query build(QueryContext node) {
        return node.bareQuery() != null
                ? build(node.bareQuery())
                : measured(node, node.queryTail(), () -> whole(List.of(), build(node.query()), node.queryTail(), node));
    }

    Query build(BareQueryContext node) {
        return measured(
                node,
                node.queryTail(),
                () -> whole(
                        node.commonTable().stream().map(this::commonTable).toList(),
                        node.selectBlock() != null ? select(node.selectBlock()) : term(node.queryTerm()),
                        node.queryTail(),
                        node));
    }

    private Query measured(ParserRuleContext node, QueryTailContext tail, Supplier<Query> build) {
        return depth.measure(
                source.span(node), build, query -> tail.setOperation().size());
    }

    private Query.CommonTable commonTable(CommonTableContext node) {
        return new Query.CommonTable(
                terminals.sourceName(node.identifier()), terminals.names(node.names()), nested(node.query()));
    }

    private Query nested(QueryContext node) {
        return depth.measure(source.span(node), () -> build(node), query -> LEVELS_PER_QUERY);
    }

    Query nested(BareQueryContext node) {
        return depth.measure(source.span(node), () -> build(node), query -> LEVELS_PER_QUERY);
    }

    private Query term(QueryTermContext node) {
        return node.selectBlock() != null ? select(node.selectBlock()) : nested(node.query());
    }

    private Query whole(List<Query.CommonTable> with, Query first, QueryTailContext tail, ParserRuleContext node) {
        Query body = combine(first, tail.setOperation());
        PagingContext paging = tail.paging();
        if (with.isEmpty() && tail.orderBy() == null && tail.emit() == null && paging == null) {
            return body;
        }
        if (QueryPrinter.isEnclosed(body)) {
            body = Query.allOf(new Relation.Derived(body, null, List.of(), body.span()));
        }
        return body.enclosed(
                with,
                expressions.sortKeys(tail.orderBy()),
                tail.emit() == null
                        ? null
                        : keyword(Query.Emit.class, tail.emit().getStop()),
                paging == null || paging.limit() == null ? null : limit(paging.limit()),
                paging == null || paging.OFFSET() == null ? 0 : terminals.count(paging.skipped),
                source.span(node));
    }

    /** INTERSECT binds more tightly than UNION and EXCEPT, which go from left to right. */
    private Query combine(Query first, List<SetOperationContext> operations) {
        Query result = first;
        for (int i = 0; i < operations.size(); ) {
            SetOperationContext operation = operations.get(i++);
            Query right = term(operation.queryTerm());
            for (;
                    i < operations.size() && operations.get(i).INTERSECT() != null && operation.INTERSECT() == null;
                    i++) {
                right = combine(right, operations.get(i), term(operations.get(i).queryTerm()));
            }
            result = combine(result, operation, right);
        }
        return result;
    }

    private static Query combine(Query left, SetOperationContext operation, Query right) {
        Relation.SetOperation.Kind kind = keyword(Relation.SetOperation.Kind.class, operation.operator);
        boolean all = operation.ALL() != null;
        List<Query> operands = new ArrayList<>(
                left.from() instanceof Relation.SetOperation same
                                && same.kind() == kind
                                && same.all() == all
                                && !QueryPrinter.isEnclosed(left)
                        ? same.operands()
                        : List.of(left));
        operands.add(right);
        return Query.allOf(
                new Relation.SetOperation(kind, all, operands, left.span().to(right.span())));
    }

    private Query select(SelectBlockContext node) {
        int joins = node.relation() == null ? 0 : node.relation().join().size();
        return depth.measure(
                source.span(node),
                () -> new Query(
                        List.of(),
                        node.DISTINCT() != null,
                        node.selectItem().stream().map(this::selectItem).toList(),
                        node.relation() == null ? new Relation.Nothing(source.span(node)) : relation(node.relation()),
                        node.window() == null ? null : window(node.window()),
                        optional(node.where),
                        keys(node.groupBy),
                        keys(node.partitionBy),
                        optional(node.having),
                        optional(node.qualify),
                        List.of(),
                        null,
                        null,
                        0,
                        source.span(node)),
                query -> joins);
    }

    @Nullable
    Expression optional(@Nullable ParserRuleContext node) {
        return node == null ? null : expressions.build(node);
    }

    /** The constant that is spelt like the token. */
    static <E extends Enum<E>> E keyword(Class<E> type, Token token) {
        return Enum.valueOf(type, Identifiers.fold(token.getText()));
    }

    Query.Limit limit(LimitContext node) {
        return new Query.Limit(terminals.count(node.getStop()), source.span(node));
    }

    private SelectItem selectItem(SelectItemContext node) {
        Span span = source.span(node);
        if (node.expression() == null) {
            return new SelectItem.AllColumns(node.source == null ? null : terminals.name(node.source), span);
        }
        Expression expression = expressions.build(node.expression());
        if (node.ARROW() == null) {
            return new SelectItem.Single(expression, node.alias == null ? null : terminals.name(node.alias), span);
        }
        if (ExpressionBuilder.sole(node.expression(), OperandContext.class)
                .filter(operand -> operand.signs.isEmpty())
                .isEmpty()) {
            throw SqlException.at(span, ErrorCode.SYNTAX_ERROR).because("->* cannot be part of a larger expression");
        }
        return new SelectItem.AllFields(expression, span);
    }

    private Relation relation(RelationContext node) {
        List<JoinContext> joins = node.join();
        if (joins.size() >= Limit.NESTING.get()) {
            throw Depth.exceeded(source.span(node));
        }
        Relation relation = primary(node.relationPrimary());
        boolean afterComma = false;
        for (JoinContext join : joins) {
            Relation.Join.Kind kind =
                    join.side == null ? Relation.Join.Kind.INNER : keyword(Relation.Join.Kind.class, join.side);
            afterComma |= join.JOIN() == null;
            if (afterComma && (kind == Relation.Join.Kind.RIGHT || kind == Relation.Join.Kind.FULL)) {
                // A comma binds more loosely than JOIN, which matters only for these.
                throw SqlException.at(source.span(join), ErrorCode.NOT_SUPPORTED)
                        .because("a %s JOIN cannot follow a comma", kind)
                        .hint("Put the join before the comma.");
            }
            boolean conditional = join.ON() != null || join.USING() != null;
            if (conditional != (join.JOIN() != null && join.CROSS() == null)) {
                throw SqlException.at(source.span(join), ErrorCode.SYNTAX_ERROR)
                        .because("%s", conditional ? "a CROSS JOIN takes no condition" : "the JOIN needs ON or USING");
            }
            relation = new Relation.Join(
                    kind,
                    relation,
                    primary(join.relationPrimary()),
                    join.within() == null ? null : within(join.within()),
                    optional(join.expression()),
                    terminals.names(join.names()),
                    source.span(node.getStart(), join.getStop()));
        }
        return relation;
    }

    private Relation primary(RelationPrimaryContext node) {
        Identifier alias = node.alias == null ? null : terminals.sourceName(node.alias);
        if (node.query() != null) {
            return new Relation.Derived(nested(node.query()), alias, terminals.names(node.names()), source.span(node));
        }
        TableArgumentsContext call = node.tableArguments();
        if (call != null) {
            return new Relation.Function(
                    terminals.name(node.name),
                    primary(call.relationPrimary()),
                    call.names() == null ? List.of(terminals.name(call.identifier())) : terminals.names(call.names()),
                    values(call.expressions()),
                    alias,
                    source.span(node));
        }
        return node.values() != null
                ? new Relation.Function(
                        terminals.name(node.name), null, List.of(), values(node.values()), alias, source.span(node))
                : new Relation.Named(terminals.sourceName(node.name), optional(node.asOf), alias, source.span(node));
    }

    List<Expression> values(ValuesContext node) {
        return values(node.expressions());
    }

    private List<Expression> values(@Nullable ExpressionsContext node) {
        return node == null
                ? List.of()
                : node.expression().stream().map(expressions::build).toList();
    }

    private Relation.Within within(WithinContext node) {
        Interval before = terminals.interval(node.before);
        Interval after = node.after == null ? before : terminals.interval(node.after);
        return new Relation.Within(before, after, grace(node.grace()), source.span(node));
    }

    private Window window(WindowContext node) {
        return new Window(
                keyword(Window.Kind.class, node.kind),
                terminals.interval(node.size),
                terminals.optionalInterval(node.advance),
                terminals.optionalInterval(node.retention),
                grace(node.grace()),
                node.PROCESSING() != null,
                source.span(node));
    }

    private @Nullable Interval grace(@Nullable GraceContext node) {
        return node == null ? null : terminals.interval(node.interval());
    }

    private List<Expression> keys(@Nullable KeysContext node) {
        if (node == null) {
            return List.of();
        }
        Optional<ParenthesizedContext> list = ExpressionBuilder.sole(node, ParenthesizedContext.class);
        List<? extends ParserRuleContext> keys =
                list.isPresent() ? list.get().expressions().expression() : node.predicate();
        return keys.stream().map(expressions::build).toList();
    }
}
