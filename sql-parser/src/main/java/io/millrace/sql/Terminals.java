package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceLexer;
import io.millrace.sql.grammar.MillraceParser.IdentifierContext;
import io.millrace.sql.grammar.MillraceParser.IntervalContext;
import io.millrace.sql.grammar.MillraceParser.LiteralContext;
import io.millrace.sql.grammar.MillraceParser.NamesContext;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Reads the leaves of a parse tree: names, literals and intervals. */
final class Terminals {
    private static final Pattern SOURCE_NAME = Pattern.compile("[A-Za-z0-9_-]+");

    private final Source source;

    Terminals(Source source) {
        this.source = source;
    }

    /** The node is an {@code identifier} or a {@code functionName}. */
    Identifier name(ParserRuleContext node) {
        String name = Identifiers.fold(node.getStart().getText());
        if (name.isEmpty()) {
            throw SqlException.at(source.span(node), ErrorCode.INVALID_NAME)
                    .because("a name cannot be empty")
                    .hint("The empty string is written with single quotes: ''.");
        }
        return new Identifier(name, source.span(node));
    }

    List<Identifier> names(@Nullable NamesContext node) {
        return node == null
                ? List.of()
                : node.identifier().stream().map(this::name).toList();
    }

    /** The name or alias of a stream or table. It may become part of a topic's name. */
    Identifier sourceName(IdentifierContext node) {
        Identifier name = name(node);
        if (!SOURCE_NAME.matcher(name.name()).matches()) {
            throw SqlException.at(name.span(), ErrorCode.INVALID_NAME)
                    .because("%s cannot name a stream or table", SqlPrinter.identifier(name.name()))
                    .hint("Use only the letters A to Z, digits, '_' and '-'.");
        }
        return name;
    }

    static String string(Token token) {
        return Identifiers.unquote(token.getText());
    }

    static String string(TerminalNode node) {
        return string(node.getSymbol());
    }

    Expression.Literal literal(LiteralContext node) {
        Span span = source.span(node);
        return switch (node.getStart().getType()) {
            case MillraceLexer.NULL -> new Expression.NullLiteral(span);
            case MillraceLexer.TRUE -> new Expression.BooleanLiteral(true, span);
            case MillraceLexer.FALSE -> new Expression.BooleanLiteral(false, span);
            case MillraceLexer.STRING_VALUE -> new Expression.StringLiteral(string(node.getStart()), span);
            default -> number(null, node.getStart());
        };
    }

    Expression.Literal number(@Nullable Token minus, Token digits) {
        Span span = source.span(minus == null ? digits : minus, digits);
        if (digits.getText().length() > Limit.MAX_NUMBER_LENGTH) {
            throw SqlException.at(span, ErrorCode.LIMIT_EXCEEDED)
                    .because("the number has more than %d characters", Limit.MAX_NUMBER_LENGTH);
        }
        String text = (minus == null ? "" : "-") + digits.getText();
        if (digits.getType() == MillraceLexer.DECIMAL_VALUE) {
            return new Expression.DecimalLiteral(new BigDecimal(text), span);
        }
        if (digits.getType() == MillraceLexer.DOUBLE_VALUE) {
            double value = Double.parseDouble(text);
            if (Double.isInfinite(value)) {
                throw SqlException.at(span, ErrorCode.INVALID_LITERAL).because("%s is out of range for DOUBLE", text);
            }
            return new Expression.DoubleLiteral(value, span);
        }
        try {
            return new Expression.IntegerLiteral(Long.parseLong(text), span);
        } catch (NumberFormatException tooLarge) {
            throw SqlException.at(span, ErrorCode.INVALID_LITERAL)
                    .because("%s is out of range for BIGINT", text)
                    .hint("Add a decimal point to make it a DECIMAL.");
        }
    }

    int count(Token digits) {
        return digits.getType() == MillraceLexer.PARAMETER
                ? source.parameters.count(digits.getText(), source.span(digits))
                : (int) atMost(Integer.MAX_VALUE, digits);
    }

    Interval interval(IntervalContext node) {
        TimeUnit unit = unit(node.timeUnit().getStart());
        return new Interval(atMost(Long.MAX_VALUE / unit.toMillis(1), node.getStart()), unit, source.span(node));
    }

    @Nullable
    Interval optionalInterval(@Nullable IntervalContext node) {
        return node == null ? null : interval(node);
    }

    static TimeUnit unit(Token word) {
        String name = Identifiers.fold(word.getText());
        return TimeUnit.valueOf(name.endsWith("S") ? name : name + "S");
    }

    private long atMost(long maximum, Token digits) {
        try {
            long value = Long.parseLong(digits.getText());
            if (value <= maximum) {
                return value;
            }
        } catch (NumberFormatException beyondLong) {
            // Too large as well.
        }
        throw SqlException.at(source.span(digits), ErrorCode.INVALID_LITERAL)
                .because("the number is too large; the most allowed here is %d", maximum);
    }
}
