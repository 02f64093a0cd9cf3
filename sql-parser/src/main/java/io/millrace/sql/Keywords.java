package io.millrace.sql;

import io.millrace.sql.grammar.MillraceParser;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.misc.IntervalSet;

/** The keywords, read from the grammar so that there is no second list to keep in step. */
public final class Keywords {
    private static final IntervalSet NAMES = firstTokens(MillraceParser.RULE_identifier);
    private static final IntervalSet STATEMENT_STARTS = firstTokens(MillraceParser.RULE_statement);
    private static final Set<String> RESERVED = IntStream.rangeClosed(1, MillraceParser._ATN.maxTokenType)
            .filter(type -> isKeyword(type) && !isName(type))
            .mapToObj(MillraceParser.VOCABULARY::getSymbolicName)
            .collect(Collectors.toUnmodifiableSet());

    private Keywords() {}

    /** In upper case. */
    public static List<String> all() {
        return IntStream.rangeClosed(1, MillraceParser._ATN.maxTokenType)
                .filter(Keywords::isKeyword)
                .mapToObj(MillraceParser.VOCABULARY::getSymbolicName)
                .toList();
    }

    static boolean isKeyword(int tokenType) {
        String quoted = MillraceParser.VOCABULARY.getLiteralName(tokenType);
        return quoted != null && Character.isLetter(quoted.charAt(1));
    }

    /** Whether the token may stand as a name. */
    static boolean isName(int tokenType) {
        return NAMES.contains(tokenType);
    }

    static boolean startsStatement(int tokenType) {
        return STATEMENT_STARTS.contains(tokenType);
    }

    static boolean isReserved(String upperCaseWord) {
        return RESERVED.contains(upperCaseWord);
    }

    private static IntervalSet firstTokens(int rule) {
        return MillraceParser._ATN.nextTokens(MillraceParser._ATN.ruleToStartState[rule]);
    }
}
