package io.millrace.sql;

import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceLexer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * Replaces <code>${name}</code> in the tokens of one script. A value becomes a single name, a single literal or part of
 * a string, so it can never change the shape of a statement. Replacements keep the place of the reference.
 */
final class Variables {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^${}]++)}");

    private final Source source;
    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private long expandedLength;
    private boolean enabled = true;

    Variables(Source source, Map<String, String> initial) {
        this.source = source;
        values.putAll(initial);
    }

    /** From now on no variable has a value. */
    void disable() {
        enabled = false;
        values.clear();
    }

    /** Follows DEFINE and UNDEFINE. */
    void observe(Statement statement) {
        if (enabled && statement instanceof Statement.Define define) {
            values.put(define.name(), define.value());
        } else if (statement instanceof Statement.Undefine undefine) {
            values.remove(undefine.name());
        }
    }

    List<Token> expand(Token token) {
        return switch (token.getType()) {
            case MillraceLexer.VARIABLE -> expandReference(token);
            case MillraceLexer.STRING_VALUE -> List.of(expandString(token));
            default -> List.of(token);
        };
    }

    /** An undefined name stays as it is: connector settings have references of their own in the same syntax. */
    private Token expandString(Token string) {
        if (values.isEmpty()) {
            return string;
        }
        String text = REFERENCE.matcher(string.getText()).replaceAll(reference -> {
            String value = lookUp(reference.group(1), string);
            return Matcher.quoteReplacement(value == null ? reference.group() : value.replace("'", "''"));
        });
        return inPlaceOf(string, MillraceLexer.STRING_VALUE, text);
    }

    private List<Token> expandReference(Token reference) {
        String name = reference.getText().substring(2, reference.getText().length() - 1);
        if (wouldMerge(source.charAt(reference.getStartIndex() - 1))
                || wouldMerge(source.charAt(Source.end(reference)))) {
            throw SqlException.at(source.span(reference), ErrorCode.SYNTAX_ERROR)
                    .because("outside a string, variable %s must stand for a whole name or literal", name)
                    .hint("Build the whole name first, as in DEFINE whole = 'prefix_${%s}';", name);
        }
        String value = lookUp(name, reference);
        if (value == null) {
            throw SqlException.at(source.span(reference), ErrorCode.VARIABLE_NOT_FOUND)
                    .because("variable %s is not defined", name)
                    .hint("Define it first: DEFINE %s = 'value';", name)
                    .suggest(name, values.keySet());
        }
        String trimmed = value.strip();
        boolean negative = trimmed.startsWith("-");
        String unsigned = negative ? trimmed.substring(1) : trimmed;
        Token token = new Source(unsigned).next();
        boolean allowed = switch (token.getType()) {
            case MillraceLexer.INTEGER_VALUE, MillraceLexer.DECIMAL_VALUE, MillraceLexer.DOUBLE_VALUE -> true;
            case MillraceLexer.STRING_VALUE, MillraceLexer.TRUE, MillraceLexer.FALSE, MillraceLexer.NULL -> !negative;
            default -> !negative && Keywords.isName(token.getType());
        };
        if (!allowed || !token.getText().equals(unsigned)) {
            throw SqlException.at(source.span(reference), ErrorCode.INVALID_VALUE)
                    .because("the value of variable %s is not a name, number, boolean or quoted string", name)
                    .hint("To use it as text, write '${%s}'.", name);
        }
        Token replacement = inPlaceOf(reference, token.getType(), unsigned);
        return negative ? List.of(inPlaceOf(reference, MillraceLexer.MINUS, "-"), replacement) : List.of(replacement);
    }

    private static boolean wouldMerge(char neighbour) {
        return Character.isLetterOrDigit(neighbour) || "_@$'`\"".indexOf(neighbour) >= 0;
    }

    private @Nullable String lookUp(String name, Token place) {
        String value = values.get(name);
        expandedLength += value == null ? 0 : value.length();
        if (expandedLength > Limit.SCRIPT_CHARACTERS.get()) {
            throw Limit.SCRIPT_CHARACTERS.exceeded(source.span(place), "variables expand to more than %d characters");
        }
        return value;
    }

    private static Token inPlaceOf(Token original, int type, String text) {
        return Source.token(type, text, original.getStartIndex(), Source.end(original));
    }
}
