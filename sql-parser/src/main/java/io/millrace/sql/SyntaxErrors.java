package io.millrace.sql;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.error.Suggestions;
import io.millrace.sql.grammar.MillraceLexer;
import io.millrace.sql.grammar.MillraceParser;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/** Says why tokens are not SQL: what was found, what was expected and, where the mistake is a common one, the fix. */
final class SyntaxErrors {
    private static final int MAX_EXPECTED = 12;
    private static final int MAX_QUOTED_LENGTH = 40;
    private static final String END = "the end of the text";

    /** Rules to name as a whole, instead of listing the tokens they may start with. */
    private static final Map<Integer, String> PHRASES = Map.ofEntries(
            Map.entry(MillraceParser.RULE_statement, "a statement"),
            Map.entry(MillraceParser.RULE_command, "a statement"),
            Map.entry(MillraceParser.RULE_selectItem, "an expression"),
            Map.entry(MillraceParser.RULE_argument, "an expression"),
            Map.entry(MillraceParser.RULE_predicate, "an expression"),
            Map.entry(MillraceParser.RULE_operand, "an expression"),
            Map.entry(MillraceParser.RULE_primary, "an expression"),
            Map.entry(MillraceParser.RULE_join, "JOIN"),
            Map.entry(MillraceParser.RULE_setOperation, "UNION"),
            Map.entry(MillraceParser.RULE_paging, "LIMIT"),
            Map.entry(MillraceParser.RULE_type, "a type"),
            Map.entry(MillraceParser.RULE_identifier, "a name"),
            Map.entry(MillraceParser.RULE_literal, "a literal"),
            Map.entry(MillraceParser.RULE_number, "a number"),
            Map.entry(MillraceParser.RULE_timeUnit, "a time unit (MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS)"));

    /** What may prolong a finished operand. AND is missing because BETWEEN requires it. */
    private static final Set<String> OPERATORS = Set.of(
            "'+'", "'-'", "'*'", "'/'", "'%'", "'||'", "'='", "'<>'", "'<'", "'<='", "'>'", "'>='", "'->'", "'=>'",
            "'::'", "'['", "'('", "'.'", "AT", "BETWEEN", "ESCAPE", "FILTER", "OVER", "IN", "IS", "LIKE", "NOT", "OR");

    private final List<Token> tokens;
    private final int index;
    private final Token found;
    private final Continuations here;
    private final Continuations before;

    private SyntaxErrors(List<Token> tokens, int index, Continuations here, Continuations before) {
        this.tokens = tokens;
        this.index = index;
        this.found = tokens.get(index);
        this.here = here;
        this.before = before;
    }

    /** The tokens end with EOF, and the rule must not match them. */
    static SqlException explain(Source source, List<Token> tokens, int rule) {
        Continuations here = Continuations.atStartOf(rule);
        Continuations before = here;
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            if (!here.allows(token.getType())) {
                return new SyntaxErrors(tokens, index, here, before)
                        .error(SqlException.at(source.span(token), ErrorCode.SYNTAX_ERROR));
            }
            before = here;
            here = here.after(token.getType());
        }
        throw new IllegalStateException("the parser refused what its grammar allows");
    }

    private SqlException error(SqlException.Builder error) {
        return switch (found.getType()) {
            case MillraceLexer.UNTERMINATED_STRING ->
                error.because("the string is never closed")
                        .hint("End it with a single quote. A quote inside a string is doubled: 'it''s'.");
            case MillraceLexer.UNTERMINATED_IDENTIFIER ->
                error.because("the quoted name is never closed")
                        .hint("End it with %s.", found.getText().charAt(0));
            case MillraceLexer.UNTERMINATED_COMMENT ->
                error.because("the comment is never closed").hint("End it with */.");
            case MillraceLexer.UNRECOGNIZED -> unrecognized(error);
            default -> {
                if (mayBeSecret()) {
                    yield error.because("expected %s, but found %s", expected(), Secrets.MASK);
                }
                SqlException mismatch = error.because("expected %s, but found %s", expected(), describe(found));
                yield hint().map(hint -> mismatch.hint("%s", hint)).orElse(mismatch);
            }
        };
    }

    /** Whether the offending token is a value, or part of one, among a connector's properties. */
    private boolean mayBeSecret() {
        return follows(MillraceLexer.CONNECTOR)
                && follows(MillraceLexer.WITH)
                && found.getType() != Token.EOF
                && !found.getText().matches("\\p{Punct}");
    }

    private SqlException unrecognized(SqlException.Builder builder) {
        int character = found.getText().codePointAt(0);
        SqlException error = builder.because("unexpected character '%s' (U+%04X)", found.getText(), character);
        if (Character.isLetter(character)) {
            return error.hint("A name with letters other than A to Z needs backquotes.");
        }
        return switch (Character.getType(character)) {
            case Character.INITIAL_QUOTE_PUNCTUATION, Character.FINAL_QUOTE_PUNCTUATION ->
                error.hint("Use straight quotes: 'text'.");
            case Character.SPACE_SEPARATOR -> error.hint("Replace it with a plain space.");
            default -> error;
        };
    }

    private String expected() {
        Set<String> names = new LinkedHashSet<>();
        for (Continuations.Option option : here.options()) {
            option.begins().stream()
                    .filter(PHRASES::containsKey)
                    .findFirst()
                    .ifPresentOrElse(
                            rule -> names.add(PHRASES.get(rule)),
                            () -> option.tokens().toList().forEach(type -> names.add(describe(type))));
        }
        if (here.allows(MillraceLexer.PERCENT)) {
            if (names.contains("OR")) {
                names.remove("AND");
            }
            names.removeAll(OPERATORS);
            names.add("an operator");
        }
        List<String> list = List.copyOf(names);
        int last = list.size() - 1;
        if (list.size() > MAX_EXPECTED) {
            return String.join(", ", list.subList(0, MAX_EXPECTED - 1)) + " or the like";
        }
        return last == 0 ? list.get(0) : String.join(", ", list.subList(0, last)) + " or " + list.get(last);
    }

    private Optional<String> hint() {
        return otherDialect()
                .or(this::punctuation)
                .or(this::reservedWord)
                .or(this::wrongQuotes)
                .or(() -> misspelling(index, here))
                // A misspelt keyword often passes for an alias, and the error shows one token later.
                .or(() -> misspelling(index - 1, before));
    }

    private Optional<String> otherDialect() {
        if (isAtPair(",", "(") && word(index - 1).equals(")") && follows(MillraceLexer.VALUES)) {
            return Optional.of("INSERT takes one row. Write a statement for each.");
        }
        if (found.getType() == MillraceLexer.WINDOW
                && here.allows(MillraceLexer.SEMICOLON)
                && (follows(MillraceLexer.GROUP) || follows(MillraceLexer.WHERE))) {
            return Optional.of("WINDOW goes before WHERE and GROUP BY.");
        }
        if (isAtPair("DESCRIBE", "EXTENDED")) {
            return Optional.of("EXTENDED goes after the name.");
        }
        if ((word(index - 1).equals("SET") || word(index - 1).equals("UNSET"))
                && here.allows(MillraceLexer.STRING_VALUE)) {
            return Optional.of("The name of a setting takes single quotes: 'auto.offset.reset'.");
        }
        return Optional.empty();
    }

    /** Whether the statement has such a token before the offending one. */
    private boolean follows(int tokenType) {
        for (int at = index - 1; at >= 0 && tokens.get(at).getType() != MillraceLexer.SEMICOLON; at--) {
            if (tokens.get(at).getType() == tokenType) {
                return true;
            }
        }
        return false;
    }

    private Optional<String> punctuation() {
        int type = found.getType();
        if (here.allows(MillraceLexer.SEMICOLON) && type == Token.EOF) {
            return Optional.of("End the statement with a semicolon.");
        }
        if (here.allows(MillraceLexer.SEMICOLON) && Keywords.startsStatement(type) && !endsStatement(index + 1)) {
            return Optional.of("Is a semicolon missing before " + word(index) + "?");
        }
        if (word(index - 1).equals(",")
                && (type == MillraceLexer.CLOSE_PAREN || type == MillraceLexer.FROM)
                && (!worksAsName()
                        || (here.allows(MillraceLexer.ASTERISK)
                                && Keywords.isName(tokens.get(index + 1).getType())))) {
            return Optional.of("Remove the comma before it.");
        }
        if (type == MillraceLexer.AND && here.allows(MillraceLexer.COMMA)) {
            return Optional.of("Separate the items of a list with commas.");
        }
        return isAtPair("=", "=") ? Optional.of("Compare with a single =.") : Optional.empty();
    }

    /** Not where a type belongs: there the word is more likely a wrong type than the name of a custom one. */
    private Optional<String> reservedWord() {
        return Keywords.isReserved(word(index)) && !here.allows(MillraceLexer.DECIMAL) && worksAsName()
                ? Optional.of(word(index) + " is a reserved word. To use it as a name, write `" + word(index) + "`.")
                : Optional.empty();
    }

    private Optional<String> wrongQuotes() {
        if (found.getType() == MillraceLexer.QUOTED_IDENTIFIER && here.allows(MillraceLexer.STRING_VALUE)) {
            return Optional.of("Strings take single quotes; double quotes and backquotes make a name.");
        }
        if (found.getType() == MillraceLexer.STRING_VALUE && worksAsName()) {
            return Optional.of("Names take backquotes or double quotes; single quotes make a string.");
        }
        return Optional.empty();
    }

    /** The keyword, among those allowed at a token, that the token comes close to. */
    private Optional<String> misspelling(int at, Continuations allowed) {
        if (at < 0
                || (tokens.get(at).getType() != MillraceLexer.IDENTIFIER
                        && !(at == index && Keywords.isKeyword(found.getType())))) {
            return Optional.empty();
        }
        List<String> keywords = allowed.options().stream()
                .filter(option -> !option.begins().contains(MillraceParser.RULE_identifier)
                        && !option.begins().contains(MillraceParser.RULE_functionName))
                .flatMap(option -> option.tokens().toList().stream())
                .filter(Keywords::isKeyword)
                .map(MillraceParser.VOCABULARY::getSymbolicName)
                .toList();
        return Suggestions.closest(word(at), keywords)
                .map(keyword -> "Did you mean " + keyword + " instead of " + word(at) + "?");
    }

    /** Whether a name in place of the offending token would carry the statement two tokens further. */
    private boolean worksAsName() {
        Continuations state = here;
        for (int at = index; at < Math.min(index + 3, tokens.size()); at++) {
            int type = at == index ? MillraceLexer.IDENTIFIER : tokens.get(at).getType();
            // Another reserved word may be the same mistake again.
            if (!state.allows(type)) {
                return at == index + 2
                        && Keywords.isReserved(word(at))
                        && word(at - 1).equals(",");
            }
            state = state.after(type);
        }
        return true;
    }

    private boolean endsStatement(int at) {
        return word(at).isEmpty() || word(at).equals(";");
    }

    /** Whether the offending token is either one of two words in a row. */
    private boolean isAtPair(String first, String second) {
        return (word(index).equals(first) && word(index + 1).equals(second))
                || (word(index - 1).equals(first) && word(index).equals(second));
    }

    private String word(int at) {
        return at < 0 || at >= tokens.size() ? "" : tokens.get(at).getText().toUpperCase(Locale.ROOT);
    }

    private static String describe(Token token) {
        String text = token.getText();
        String shown = text.codePointCount(0, text.length()) > MAX_QUOTED_LENGTH
                ? text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED_LENGTH)) + "..."
                : text;
        return switch (token.getType()) {
            case Token.EOF -> END;
            case MillraceLexer.STRING_VALUE -> "the string " + shown;
            case MillraceLexer.QUOTED_IDENTIFIER -> "the name " + shown;
            default -> "'" + shown + "'";
        };
    }

    private static String describe(int tokenType) {
        return switch (tokenType) {
            case Token.EOF -> END;
            case MillraceLexer.STRING_VALUE -> "a string";
            case MillraceLexer.INTEGER_VALUE -> "a whole number";
            case MillraceLexer.PARAMETER -> "a parameter";
            case MillraceLexer.GROUP -> "GROUP BY";
            case MillraceLexer.PARTITION -> "PARTITION BY";
            case MillraceLexer.ORDER -> "ORDER BY";
            case MillraceLexer.NEQ -> "'<>'";
            default ->
                Keywords.isKeyword(tokenType)
                        ? MillraceParser.VOCABULARY.getSymbolicName(tokenType)
                        : MillraceParser.VOCABULARY.getDisplayName(tokenType);
        };
    }
}
