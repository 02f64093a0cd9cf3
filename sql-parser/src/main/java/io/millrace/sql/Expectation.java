package io.millrace.sql;

import io.millrace.sql.grammar.MillraceLexer;
import io.millrace.sql.grammar.MillraceParser;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.antlr.v4.runtime.Token;

/** What the grammar lets follow the start of a statement. Both sets are empty if that start is already wrong. */
public record Expectation(Set<String> keywords, Set<Name> names) {
    /** What a name would stand for. */
    public enum Name {
        /** A column or a function. */
        VALUE,
        RELATION,
        TYPE,
        /** That of a WITH clause. */
        PROPERTY,
        OTHER
    }

    /** Of several statements, only the last counts. */
    public static Expectation after(String text) {
        Source source = new Source(text);
        Continuations start = Continuations.atStartOf(MillraceParser.RULE_singleStatement);
        Continuations next = start;
        for (Token token = source.next(); token.getType() != Token.EOF; token = source.next()) {
            next = switch (token.getType()) {
                case MillraceLexer.SEMICOLON -> start;
                case MillraceLexer.DIRECTIVE -> next;
                case MillraceLexer.VARIABLE -> next.after(MillraceLexer.IDENTIFIER);
                default -> next.after(token.getType());
            };
        }
        Set<String> keywords = new TreeSet<>();
        Set<Name> names = EnumSet.noneOf(Name.class);
        for (Continuations.Option option : next.options()) {
            List<Integer> rules = option.begins();
            if (rules.contains(MillraceParser.RULE_identifier) || rules.contains(MillraceParser.RULE_functionName)) {
                names.add(nameIn(rules));
            } else {
                option.tokens().toList().stream()
                        .filter(type -> type > 0 && Keywords.isKeyword(type))
                        .forEach(type -> keywords.add(MillraceParser.VOCABULARY.getSymbolicName(type)));
            }
        }
        return new Expectation(keywords, names);
    }

    private static Name nameIn(List<Integer> rules) {
        if (rules.contains(MillraceParser.RULE_primary)) {
            return Name.VALUE;
        } else if (rules.contains(MillraceParser.RULE_relationPrimary)) {
            return Name.RELATION;
        } else if (rules.contains(MillraceParser.RULE_type)) {
            return Name.TYPE;
        }
        return rules.contains(MillraceParser.RULE_property) ? Name.PROPERTY : Name.OTHER;
    }
}
