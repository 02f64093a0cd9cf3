package io.millrace.sql;

import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceLexer;
import io.millrace.sql.grammar.MillraceParser;
import io.millrace.sql.grammar.MillraceParser.SingleColumnListContext;
import io.millrace.sql.grammar.MillraceParser.SingleExpressionContext;
import io.millrace.sql.grammar.MillraceParser.SingleStatementContext;
import io.millrace.sql.grammar.MillraceParser.SingleTypeContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Turns SQL text into syntax trees. Thread-safe. Whatever the text, the only exception is {@link SqlException}, and the
 * trees stay within each {@link Limit}.
 */
public final class SqlParser {
    private final Source source;
    private final Variables variables;

    private SqlParser(String text, Map<String, String> variables) {
        if (text.length() > Limit.SCRIPT_CHARACTERS.get()) {
            throw Limit.SCRIPT_CHARACTERS
                    .exceeded(Span.NONE, "the script has more than %d characters")
                    .hint("Send it in several parts.");
        }
        this.source = new Source(text);
        this.variables = new Variables(source, variables);
    }

    public static List<ParsedStatement> parse(String script) {
        return parse(script, Map.of());
    }

    /**
     * Parses every statement of a script; each must end with a semicolon.
     *
     * @param variables values for <code>${name}</code>, matched ignoring case. DEFINE and UNDEFINE take effect for the
     *     rest of the script, and leave this map alone
     */
    public static List<ParsedStatement> parse(String script, Map<String, String> variables) {
        return new SqlParser(script, variables).statements();
    }

    /** As {@link #parse(String)}, but <code>${name}</code> in a string stays as it is, and elsewhere is an error. */
    public static List<ParsedStatement> parseWithoutVariables(String script) {
        SqlParser parser = new SqlParser(script, Map.of());
        parser.variables.disable();
        return parser.statements();
    }

    /**
     * Parses a query that may have parameters.
     *
     * @param variables null to leave them alone, as {@link #parseWithoutVariables} does
     */
    public static List<ParsedStatement> parse(
            String script, @Nullable Map<String, String> variables, Parameters parameters) {
        SqlParser parser = new SqlParser(script, variables == null ? Map.of() : variables);
        parser.source.parameters = parameters;
        if (variables == null) {
            parser.variables.disable();
        }
        return parser.statements();
    }

    public static Expression parseExpression(String text) {
        SqlParser parser = new SqlParser(text, Map.of());
        SingleExpressionContext tree =
                parser.whole(MillraceParser.RULE_singleExpression, MillraceParser::singleExpression);
        return new ExpressionBuilder(parser.source).build(tree.expression());
    }

    public static DataType parseType(String text) {
        SqlParser parser = new SqlParser(text, Map.of());
        SingleTypeContext tree = parser.whole(MillraceParser.RULE_singleType, MillraceParser::singleType);
        return new TypeBuilder(parser.source).type(tree.type());
    }

    /** Parses a column list without its parentheses, such as {@code id INT KEY, name STRING}. It may be empty. */
    public static List<ColumnDefinition> parseColumns(String text) {
        SqlParser parser = new SqlParser(text, Map.of());
        SingleColumnListContext tree =
                parser.whole(MillraceParser.RULE_singleColumnList, MillraceParser::singleColumnList);
        return new TypeBuilder(parser.source).columns(tree.columnDefinition());
    }

    private List<ParsedStatement> statements() {
        StatementBuilder builder = new StatementBuilder(source);
        List<ParsedStatement> statements = new ArrayList<>();
        for (List<Token> tokens = readThrough(MillraceLexer.SEMICOLON);
                !tokens.isEmpty();
                tokens = readThrough(MillraceLexer.SEMICOLON)) {
            if (tokens.get(0).getType() != MillraceLexer.SEMICOLON) {
                SingleStatementContext tree =
                        tree(tokens, MillraceParser.RULE_singleStatement, MillraceParser::singleStatement);
                Statement statement = builder.build(tree.statement());
                variables.observe(statement);
                Span span = source.span(tokens.get(0), tokens.get(tokens.size() - 1));
                statements.add(new ParsedStatement(statement, expandedText(tokens), span));
            }
        }
        return List.copyOf(statements);
    }

    private <T> T whole(int rule, Function<MillraceParser, T> start) {
        return tree(readThrough(Token.EOF), rule, start);
    }

    /** Reads up to and including a token of the type, or to the end of the text. EOF is left out. */
    private List<Token> readThrough(int lastType) {
        List<Token> tokens = new ArrayList<>();
        for (Token token = source.next(); token.getType() != Token.EOF; token = source.next()) {
            if (token.getType() != MillraceLexer.DIRECTIVE) {
                tokens.addAll(variables.expand(token));
            }
            if (tokens.size() > Limit.STATEMENT_TOKENS.get()) {
                throw Limit.STATEMENT_TOKENS.exceeded(
                        source.span(token), "the statement has more than %d words, literals and symbols");
            }
            if (token.getType() == lastType) {
                break;
            }
        }
        return tokens;
    }

    private String expandedText(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        int copied = tokens.get(0).getStartIndex();
        for (Token token : tokens) {
            if (token.getStartIndex() > copied) {
                text.append(source.text(copied, token.getStartIndex()));
            } else if (!text.isEmpty()
                    && text.charAt(text.length() - 1) == '-'
                    && token.getText().equals("-")) {
                text.append(' '); // A minus before a negative variable must not become a comment.
            }
            text.append(token.getText());
            copied = Source.end(token);
        }
        return text.toString();
    }

    private <T> T tree(List<Token> tokens, int rule, Function<MillraceParser, T> start) {
        int end = tokens.isEmpty() ? 0 : Source.end(tokens.get(tokens.size() - 1));
        List<Token> input = new ArrayList<>(tokens);
        input.add(Source.token(Token.EOF, "", end, end));
        try {
            return start.apply(new BoundedParser(source, input, PredictionMode.SLL));
        } catch (ParseCancellationException fastModeFailed) {
            // SLL ignores context, so in principle it can refuse valid input. Only LL's refusal is final.
            try {
                return start.apply(new BoundedParser(source, input, PredictionMode.LL));
            } catch (ParseCancellationException invalid) {
                throw SyntaxErrors.explain(source, input, rule);
            }
        }
    }

    /** Stops at the first error, and before its recursion could exhaust the stack. */
    private static final class BoundedParser extends MillraceParser {
        private final Source source;
        private int expressionDepth;
        private int queryDepth;
        private int typeDepth;

        BoundedParser(Source source, List<Token> tokens, PredictionMode mode) {
            super(new CommonTokenStream(new ListTokenSource(tokens)));
            this.source = source;
            removeErrorListeners();
            setErrorHandler(new BailErrorStrategy());
            getInterpreter().setPredictionMode(mode);
        }

        @Override
        public void enterRule(ParserRuleContext context, int state, int rule) {
            super.enterRule(context, state, rule);
            count(rule, 1);
            if (Math.max(expressionDepth, Math.max(queryDepth, typeDepth)) > Limit.NESTING.get()) {
                throw Depth.exceeded(source.span(getCurrentToken()));
            }
        }

        @Override
        public void exitRule() {
            count(getContext().getRuleIndex(), -1);
            super.exitRule();
        }

        /** Every cycle in the grammar passes through one of these rules. */
        private void count(int rule, int change) {
            if (rule == RULE_expression) {
                expressionDepth += change;
            } else if (rule == RULE_query || rule == RULE_bareQuery) {
                queryDepth += change;
            } else if (rule == RULE_type) {
                typeDepth += change;
            }
        }
    }
}
