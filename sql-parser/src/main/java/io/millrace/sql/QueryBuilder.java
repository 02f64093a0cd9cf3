package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceParser.GraceContext;
import io.millrace.sql.grammar.MillraceParser.JoinContext;
import io.millrace.sql.grammar.MillraceParser.KeysContext;
import io.millrace.sql.grammar.MillraceParser.LimitContext;
import io.millrace.sql.grammar.MillraceParser.OperandContext;
import io.millrace.sql.grammar.MillraceParser.ParenthesizedContext;
import io.millrace.sql.grammar.MillraceParser.QueryContext;
import io.millrace.sql.grammar.MillraceParser.RelationContext;
import io.millrace.sql.grammar.MillraceParser.RelationPrimaryContext;
import io.millrace.sql.grammar.MillraceParser.SelectItemContext;
import io.millrace.sql.grammar.MillraceParser.WindowContext;
import io.millrace.sql.grammar.MillraceParser.WithinContext;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Builds a SELECT from the parse tree. */
final class QueryBuilder {
    private final Source source;
    private final Terminals terminals;
    private final ExpressionBuilder expressions;

    QueryBuilder(Source source) {
        this.source = source;
        this.terminals = new Terminals(source);
        this.expressions = new ExpressionBuilder(source);
    }

    Query build(QueryContext node) {
        return new Query(
                node.selectItem().stream().map(this::selectItem).toList(),
                relation(node.relation()),
                node.window() == null ? null : window(node.window()),
                node.where == null ? null : expressions.build(node.where),
                keys(node.groupBy),
                keys(node.partitionBy),
                node.having == null ? null : expressions.build(node.having),
                node.emit == null ? null : keyword(Query.Emit.class, node.emit),
                node.limit() == null ? null : limit(node.limit()),
                source.span(node));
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
        if (joins.size() >= Limits.MAX_DEPTH) {
            throw Limits.tooDeep(source.span(node));
        }
        Relation relation = named(node.relationPrimary());
        for (JoinContext join : joins) {
            relation = new Relation.Join(
                    join.side == null ? Relation.Join.Kind.INNER : keyword(Relation.Join.Kind.class, join.side),
                    relation,
                    named(join.relationPrimary()),
                    join.within() == null ? null : within(join.within()),
                    expressions.build(join.expression()),
                    source.span(node.getStart(), join.getStop()));
        }
        return relation;
    }

    private Relation named(RelationPrimaryContext node) {
        return new Relation.Named(
                terminals.sourceName(node.name),
                node.alias == null ? null : terminals.sourceName(node.alias),
                source.span(node));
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
