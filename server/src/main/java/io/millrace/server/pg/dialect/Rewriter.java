package io.millrace.server.pg.dialect;

import io.millrace.server.pg.dialect.Token.Kind;
import io.millrace.sql.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the tokens of one Postgres statement into Millrace's. It changes only spellings, so whatever it does not know
 * passes through to the one parser, which also finds the mistakes.
 */
final class Rewriter {
    private static final Set<String> SCHEMAS = Set.of("pg_catalog", "public");
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");
    private static final Set<String> MATCHES = Set.of("~", "~*", "!~", "!~*");
    private static final Set<String> NILADIC =
            Set.of("current_user", "session_user", "current_catalog", "current_schema");

    /** What cannot be part of a comparison's operand. */
    private static final Set<String> BOUNDARIES = Set.of(
            ",",
            "=>",
            ":=",
            "select",
            "distinct",
            "from",
            "where",
            "group",
            "by",
            "having",
            "qualify",
            "order",
            "limit",
            "offset",
            "fetch",
            "emit",
            "union",
            "intersect",
            "except",
            "window",
            "partition",
            "join",
            "inner",
            "left",
            "right",
            "full",
            "cross",
            "on",
            "and",
            "or",
            "not",
            "case",
            "when",
            "then",
            "else",
            "end",
            "as",
            "escape",
            "asc",
            "desc");

    private static final int MOST_MACRO_CALLS = 2_000;

    /** ARRAY_CONTAINS, but unknown where a NULL makes IN so. */
    private static final String IN_ARRAY = """
            (CASE WHEN ARRAY_CONTAINS(ARRAY_REMOVE($2, NULL), $1) THEN TRUE
              WHEN ARRAY_LENGTH($2) = 0 OR (($1) IS NOT NULL AND ($2) IS NOT NULL AND NOT ARRAY_CONTAINS($2, NULL))
              THEN FALSE END)""";

    private static final Pattern NOT_ONLY_TEXT = Pattern.compile("-?\\d+(\\.\\d+)?|t|f|true|false");

    private final UnaryOperator<@Nullable String> variables;
    private final boolean select;
    private final boolean bound;

    /** The client's values, then those that were made here. */
    final List<@Nullable Object> values;

    /** The parameters, from 0, that are whole numbers in the text, and those that are lists. */
    final Set<Integer> counts = new HashSet<>();

    final Set<Integer> lists = new HashSet<>();

    boolean readsSettings;
    private int macroCalls;

    /** @param bound false if the values are not known yet */
    Rewriter(
            UnaryOperator<@Nullable String> variables,
            boolean select,
            List<? extends @Nullable Object> values,
            boolean bound) {
        this.variables = variables;
        this.select = select;
        this.values = new ArrayList<>(values);
        this.bound = bound;
    }

    /** Drops the schemas, of which there is only one, and what else makes no difference. */
    static List<Token> simplify(List<Token> tokens) {
        List<Token> out = new ArrayList<>(tokens.size());
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            Token next = Token.of(tokens, index + 1);
            if (token.isIdentifier() && next.is(".") && SCHEMAS.contains(token.name())) {
                if (Token.of(out, out.size() - 1).is(".") && out.size() > 1) { // After the database.
                    out.subList(out.size() - 2, out.size()).clear();
                }
                index++;
            } else if (token.isIdentifier() && next.is(".") && token.name().equals("information_schema")) {
                index += 2;
                String name = Token.of(tokens, index).name();
                out.add(
                        name.startsWith("_pg_")
                                ? tokens.get(index)
                                : token.as(Kind.NAME, "information_schema-" + name));
            } else if (token.is("operator") && next.isParenthesized()) {
                out.addAll(simplify(tokens.get(++index).inner()));
            } else if (token.is("collate") && next.isIdentifier()) {
                index += Token.of(tokens, index + 2).is(".") ? 3 : 1;
            } else {
                out.add(token.kind() == Kind.GROUP ? token.around(simplify(token.inner())) : token);
            }
        }
        return out;
    }

    List<Token> rewrite(List<Token> tokens) {
        return operators(words(tokens));
    }

    private List<Token> words(List<Token> tokens) {
        List<Token> out = new ArrayList<>(tokens.size());
        for (int index = 0; index < tokens.size(); ) {
            index = word(tokens, index, out);
        }
        return out;
    }

    /** Rewrites what starts at an index, and returns the index after it. */
    private int word(List<Token> tokens, int index, List<Token> out) {
        Token token = tokens.get(index);
        Token previous = Token.of(tokens, index - 1);
        Token next = Token.of(tokens, index + 1);
        if (token.kind() == Kind.GROUP) {
            return group(tokens, index, out);
        } else if (token.is("::")) {
            return cast(tokens, index, out);
        } else if (token.is(".") && previous.isParenthesized()) {
            out.add(token.as(Kind.SYMBOL, "->"));
        } else if (token.kind() == Kind.WORD && (previous.is(".") || (previous.is("as") && endsItem(next)))) {
            out.add(token.as(Kind.NAME, token.name())); // Postgres reserves no word here.
        } else if (token.kind() == Kind.WORD && next.isParenthesized()) {
            return call(tokens, index, out);
        } else if (token.kind() == Kind.PARAMETER && bound && !select) {
            out.addAll(assigned(token, values.get(token.index())));
        } else if (token.isAny(NILADIC)) {
            String user = variables.apply("session_authorization");
            out.add(token.as(
                    Kind.STRING,
                    token.is("current_schema")
                            ? "public"
                            : token.is("current_catalog") ? SystemCatalog.DATABASE : String.valueOf(user)));
        } else if (token.is("timestamptz") && next.kind() == Kind.STRING) {
            out.add(token.as(Kind.WORD, "TIMESTAMP"));
        } else if (select && token.is("limit") && next.is("all")) {
            return index + 2;
        } else if (select && token.is("fetch") && Token.of(tokens, index + 4).is("only")) {
            out.addAll(List.of(token.as(Kind.WORD, "LIMIT"), count(tokens.get(index + 2))));
            return index + 5;
        } else if (select
                && (token.is("limit") || token.is("offset"))
                && (next.kind() == Kind.PARAMETER || next.kind() == Kind.NUMBER)) {
            out.addAll(List.of(token, count(next)));
            return index + (Token.of(tokens, index + 2).is("rows") ? 3 : 2);
        } else if (token.kind() == Kind.PARAMETER
                && values.get(token.index()) instanceof List<?>
                && !lists.contains(token.index())) {
            out.addAll(assigned(token, values.get(token.index())));
        } else {
            out.add(isCompared(tokens, index) ? untyped(token) : token);
        }
        return index + 1;
    }

    private static boolean isCompared(List<Token> tokens, int index) {
        Token previous = Token.of(tokens, index - 1);
        Token next = Token.of(tokens, index + 1);
        if (next.isAny(COMPARISONS)) {
            return index == 0 || previous.isAny(BOUNDARIES);
        }
        return !next.is("::")
                && !next.is("||")
                && (previous.isAny(COMPARISONS)
                        || previous.is("between")
                        || (previous.is("and") && Token.of(tokens, index - 3).is("between")));
    }

    /** A value for a column, where NULL and arrays need no type of their own. */
    private List<Token> assigned(Token parameter, @Nullable Object value) {
        if (value instanceof List<?> list) {
            List<Token> elements = new ArrayList<>();
            for (Object element : list) {
                elements.addAll(Macros.expand(
                        elements.isEmpty() ? "$1" : ", $1",
                        parameter,
                        List.of(assigned(parameter(parameter, element), element))));
            }
            return Macros.expand("ARRAY[$1]", parameter, List.of(elements));
        }
        return List.of(value == null ? parameter.as(Kind.WORD, "NULL") : parameter);
    }

    private static boolean endsItem(Token next) {
        return next.equals(Token.NOTHING) || next.is(",") || next.is("from");
    }

    /** In Postgres a quoted literal takes the type that its place needs, as a parameter does here. */
    private Token untyped(Token literal) {
        return select
                        && literal.kind() == Kind.STRING
                        && NOT_ONLY_TEXT.matcher(literal.text()).matches()
                ? parameter(literal, literal.text())
                : literal;
    }

    private Token parameter(Token origin, @Nullable Object value) {
        values.add(value);
        ArrayText.requireRoom(values.size());
        return origin.as(Kind.PARAMETER, "$" + values.size());
    }

    private Token count(Token token) {
        if (token.kind() != Kind.PARAMETER) {
            return token;
        }
        counts.add(token.index());
        Object value = bound ? values.get(token.index()) : 1;
        if (!String.valueOf(value).matches("\\d+")) {
            throw Lexer.error(
                    ErrorCode.INVALID_VALUE, token.at(), "LIMIT and OFFSET take a whole number that is not negative");
        }
        return token.as(Kind.NUMBER, String.valueOf(value));
    }

    private int group(List<Token> tokens, int index, List<Token> out) {
        Token group = tokens.get(index);
        Token previous = Token.of(tokens, index - 1);
        boolean scalar = previous.kind() == Kind.SYMBOL || previous.is("select");
        if (scalar && Selects.readsNothing(group.inner())) {
            out.addAll(Macros.expand("CAST(NULL AS STRING)", group, List.of()));
        } else {
            out.add(group.around(rewrite(group.inner())));
        }
        return index + 1;
    }

    private int cast(List<Token> tokens, int index, List<Token> out) {
        Token type = Token.of(tokens, index + 1);
        Token value = Token.of(out, out.size() - 1);
        if (type.is("regclass") || type.is("regtype") || type.is("regnamespace")) { // These are oids here.
            if (type.is("regclass") && value.kind() == Kind.STRING) {
                List<Token> name = simplify(Lexer.tokens(value.text()));
                Token last = Token.of(name, name.size() - 1);
                out.set(
                        out.size() - 1,
                        value.as(
                                Kind.NUMBER,
                                last.kind() == Kind.NUMBER
                                        ? last.text()
                                        : Integer.toString(SystemCatalog.oid(last.name()))));
            }
            return index + 2;
        }
        if (type.is("interval") && value.kind() == Kind.STRING) {
            out.add(out.size() - 1, type);
            return index + 2;
        }
        out.add(tokens.get(index));
        return TypeNames.translate(tokens, index + 1, out);
    }

    private int call(List<Token> tokens, int index, List<Token> out) {
        Token function = tokens.get(index);
        Token group = tokens.get(index + 1);
        List<Token> inner = group.inner();
        List<Token> arguments;
        if (function.is("cast")) {
            int as = Math.min(inner.size(), Token.find(inner, 0, Set.of("as")) + 1);
            arguments = rewrite(inner.subList(0, as));
            int end = TypeNames.translate(inner, as, arguments);
            arguments.addAll(inner.subList(end, inner.size()));
        } else if (function.is("current_setting") && Token.of(inner, 0).kind() == Kind.STRING) {
            readsSettings = true;
            String value = variables.apply(inner.get(0).text());
            if (value == null && inner.size() == 1) {
                throw Lexer.error(
                        ErrorCode.INVALID_SETTING,
                        group.at(),
                        "there is no setting '" + inner.get(0).text() + "'");
            }
            out.add(value == null ? function.as(Kind.WORD, "NULL") : function.as(Kind.STRING, value));
            return index + 2;
        } else if ((function.is("any") || function.is("all"))
                && select
                && Token.of(inner, 0).kind() == Kind.PARAMETER) {
            lists.add(inner.get(0).index());
            arguments = inner;
        } else if (function.is("select")) {
            out.add(function);
            return index + 1;
        } else {
            arguments = rewrite(inner);
            if (function.is("in") && Token.split(inner, ",").stream().allMatch(item -> item.size() == 1)) {
                arguments.replaceAll(this::untyped);
            }
        }
        List<Token> replaced = Macros.call(function, Token.split(arguments, ","));
        if (replaced != null && ++macroCalls > MOST_MACRO_CALLS) {
            throw Lexer.error(
                    ErrorCode.LIMIT_EXCEEDED,
                    function.at(),
                    "the statement calls Postgres's functions more than " + MOST_MACRO_CALLS + " times");
        }
        out.addAll(replaced == null ? List.of(function, group.around(arguments)) : replaced);
        return index + 2;
    }

    /** Rewrites the operators that Millrace has as functions, or with other defaults. */
    private List<Token> operators(List<Token> tokens) {
        List<Token> out = new ArrayList<>(tokens.size());
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            Token next = Token.of(tokens, index + 1);
            boolean negated = token.is("is") && next.is("not");
            Token tested = Token.of(tokens, index + (negated ? 2 : 1));
            if (token.isAny(MATCHES)) {
                int end = operandEnd(tokens, index + 1);
                String call = token.text().endsWith("*") ? "REGEXP_LIKE($1, '(?i)' || $2)" : "REGEXP_LIKE($1, $2)";
                List<Token> left = takeOperand(out);
                out.addAll(Macros.expand(
                        token.text().startsWith("!") ? "NOT " + call : call,
                        token,
                        List.of(left, tokens.subList(index + 1, end))));
                index = end - 1;
            } else if (token.is("like") || token.is("ilike")) {
                index = like(tokens, index, out) - 1;
            } else if (token.is("is") && (tested.is("true") || tested.is("false"))) {
                List<Token> left = takeOperand(out);
                out.addAll(Macros.expand(
                        negated ? "($1) IS DISTINCT FROM $2" : "($1) IS NOT DISTINCT FROM $2",
                        token,
                        List.of(left, List.of(tested))));
                index += negated ? 2 : 1;
            } else if (((token.is("=") && next.is("any")) || ((token.is("<>") || token.is("!=")) && next.is("all")))
                    && Token.of(tokens, index + 2).isParenthesized()) {
                index += 2;
                List<Token> membership = member(takeOperand(out), tokens.get(index));
                out.addAll(Macros.expand(token.is("=") ? "$1" : "NOT ($1)", token, List.of(membership)));
            } else {
                out.add(token);
            }
        }
        return out;
    }

    private static int like(List<Token> tokens, int index, List<Token> out) {
        Token operator = tokens.get(index);
        int end = operandEnd(tokens, index + 1);
        List<Token> pattern = tokens.subList(index + 1, end);
        if (operator.is("ilike")) {
            List<Token> not = Token.of(out, out.size() - 1).is("not") ? List.of(out.remove(out.size() - 1)) : List.of();
            List<Token> left = takeOperand(out);
            out.addAll(Macros.expand("LCASE($1) $2 LIKE LCASE($3)", operator, List.of(left, not, pattern)));
        } else {
            out.add(operator);
            out.addAll(pattern);
        }
        boolean plain = pattern.size() == 1
                && pattern.get(0).kind() == Kind.STRING
                && !pattern.get(0).text().contains("\\");
        if (!plain && !Token.of(tokens, end).is("escape")) {
            out.addAll(Macros.expand("ESCAPE '\\'", operator, List.of()));
        }
        return end;
    }

    /** A list that is known by now becomes an IN, which can look keys up. */
    private List<Token> member(List<Token> value, Token group) {
        Token array = Token.of(group.inner(), 0);
        boolean alone = group.inner().size() == 1 || Token.of(group.inner(), 1).is("::");
        if (array.is("select")) {
            return Macros.expand("$1 IN ($2)", group, List.of(value, group.inner()));
        }
        if (!select || !alone || (array.kind() != Kind.PARAMETER && array.kind() != Kind.STRING)) {
            return Macros.expand(IN_ARRAY, group, List.of(value, group.inner()));
        }
        List<Token> items = new ArrayList<>();
        if (array.kind() == Kind.PARAMETER && !bound) {
            items.add(array);
        } else {
            Object given = array.kind() == Kind.STRING ? array.text() : values.get(array.index());
            for (Object element : given instanceof List<?> list
                    ? list
                    : ArrayText.parse(given == null ? "{NULL}" : given.toString())) {
                if (!items.isEmpty()) {
                    items.add(array.as(Kind.SYMBOL, ","));
                }
                items.add(parameter(array, element));
            }
        }
        return Macros.expand(items.isEmpty() ? "FALSE" : "$1 IN ($2)", group, List.of(value, items));
    }

    private static int operandEnd(List<Token> tokens, int start) {
        int end = start;
        for (int cases = 0; end < tokens.size(); end++) {
            Token token = tokens.get(end);
            if (token.is("case")) {
                cases++;
            } else if (cases > 0) {
                cases -= token.is("end") ? 1 : 0;
            } else if (token.isAny(BOUNDARIES)
                    || (token.isIdentifier()
                            && end > start
                            && tokens.get(end - 1).kind() != Kind.SYMBOL)) {
                break; // A word that no operator precedes is a keyword or an alias.
            }
        }
        return end;
    }

    /** Removes the operand that the tokens end with. */
    private static List<Token> takeOperand(List<Token> out) {
        int start = out.size();
        for (int cases = 0; start > 0; start--) {
            Token token = out.get(start - 1);
            if (token.is("end")) {
                cases++;
            } else if (cases > 0) {
                cases -= token.is("case") ? 1 : 0;
            } else if (token.isAny(BOUNDARIES)) {
                break;
            }
        }
        List<Token> tail = out.subList(start, out.size());
        List<Token> operand = List.copyOf(tail);
        tail.clear();
        return operand;
    }
}
