package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.planner.Planner;
import io.millrace.sql.Expectation;
import io.millrace.sql.Lexeme;
import io.millrace.sql.SqlPrinter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jline.reader.Candidate;

/** What Tab offers at one place in a text: the keywords that the grammar allows there, and the names that make sense. */
final class Completion {
    private static final List<String> TYPES = List.of(
            "BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "STRING", "VARCHAR", "BYTES", "DATE", "TIME", "TIMESTAMP");

    private final Names names;
    private final String word;
    private final boolean inString;
    private final boolean lowerCase;

    /** The statement around the cursor, and its part before the word. */
    private final List<String> statement = new ArrayList<>();

    private final List<String> before = new ArrayList<>();
    private final List<Candidate> offers = new ArrayList<>();

    private Completion(Names names, String text, int cursor) {
        this.names = names;
        int start = wordStart(text, cursor);
        word = text.substring(start, cursor);
        inString = start > 0 && text.charAt(start - 1) == '\'';
        String sample = word;
        for (Lexeme lexeme : Lexeme.allOf(text)) {
            if (lexeme.text().equals(";")) {
                if (lexeme.start() >= cursor) {
                    break;
                }
                statement.clear();
                before.clear();
            } else if (lexeme.kind() != Lexeme.Kind.COMMENT) {
                sample = sample.isEmpty() ? lexeme.text() : sample;
                statement.add(lexeme.folded());
                if (lexeme.end() <= start && !(inString && lexeme.start() == start - 1)) {
                    before.add(lexeme.folded());
                }
            }
        }
        lowerCase = !sample.equals(sample.toUpperCase(Locale.ROOT));
    }

    static List<Candidate> at(Names names, String text, int cursor) {
        Completion completion = new Completion(names, text, cursor);
        completion.gather(text.substring(0, cursor - completion.word.length()));
        return completion.offers.stream().distinct().toList();
    }

    /** Where the word that ends at the cursor starts. In a string, that is after the quote. */
    static int wordStart(String text, int cursor) {
        List<Lexeme> lexemes = Lexeme.allOf(text.substring(0, cursor));
        Lexeme last = lexemes.isEmpty() ? null : lexemes.get(lexemes.size() - 1);
        if (last == null || last.end() < cursor) {
            return cursor;
        }
        return last.kind() == Lexeme.Kind.STRING ? last.start() + 1 : last.isWord() ? last.start() : cursor;
    }

    private void gather(String lead) {
        if (inString) {
            offerInString();
            return;
        }
        String first = before.isEmpty() ? "" : before.get(0);
        if (first.equals("HELP") || before.equals(List.of("\\", "H"))) {
            keywords(Help.wordsAfter(before.subList(first.equals("HELP") ? 1 : 2, before.size())));
            if (!word.isEmpty()) {
                offer("function", names.functions());
            }
            return;
        }
        if (first.equals("\\") || before.equals(List.of("WATCH"))) {
            offer("source", before.equals(List.of("\\", "DF")) ? names.functions() : names.relations());
        }
        Expectation expected = Expectation.after(lead.replaceFirst("(?i)^\\s*watch\\b", ""));
        if (before.isEmpty()) {
            keywords(Stream.concat(Input.COMMAND_WORDS.stream(), Stream.of("watch"))
                    .map(command -> command.toUpperCase(Locale.ROOT))
                    .toList());
        }
        int count = offers.size();
        offerNames(expected.names());
        // Before any letter, the names alone say more than they do among every keyword.
        if (!word.isEmpty() || offers.size() == count || !expected.names().contains(Expectation.Name.VALUE)) {
            keywords(expected.keywords());
        }
    }

    private void offerNames(Set<Expectation.Name> expected) {
        if (expected.contains(Expectation.Name.VALUE)) {
            columns(columnsOf(relations()));
            if (!word.isEmpty()) {
                names.functions().forEach(name -> add("function", cased(name), cased(name) + "(", false));
            }
        } else if (expected.contains(Expectation.Name.RELATION)) {
            offer("source", names.relations());
        } else if (expected.contains(Expectation.Name.TYPE)) {
            keywords(TYPES);
            offer("type", names.types());
        } else if (expected.contains(Expectation.Name.PROPERTY)) {
            Planner.propertyNames().forEach(name -> add("property", cased(name), cased(name) + "=", false));
        } else if (!expected.isEmpty()) {
            offerByPreviousWord();
        }
    }

    private void offerByPreviousWord() {
        switch (previous(previous(1).equals("EXISTS") ? 3 : 1)) {
            case "INTO", "DESCRIBE", "FROM", "UPDATE" -> offer("source", names.relations());
            case "STREAM" -> offer("source", names.streams());
            case "TABLE" -> offer("source", names.tables());
            case "VIEW" -> offer("source", names.views());
            case "TYPE" -> offer("type", names.types());
            case "FUNCTION" -> offer("function", names.functions());
            case "TERMINATE", "PAUSE", "RESUME", "EXPLAIN" -> offer("query", names.queries());
            case "PRINT", "TOPIC" ->
                names.topics().forEach(topic -> add("topic", topic, SqlPrinter.string(topic), true));
            case "." -> columns(columnsOf(qualified(previous(2))));
            case "->" -> columns(fieldsOf(2));
            case "(", ",", "SET" -> columns(columnsOf(relations()));
            default -> {}
        }
    }

    private void offerInString() {
        boolean topic = previous(1).equals("PRINT") || previous(2).equals("KAFKA_TOPIC");
        if (topic || previous(1).equals("SET") || previous(1).equals("UNSET")) {
            (topic ? names.topics() : names.settings())
                    .forEach(name -> add(topic ? "topic" : "setting", name, name + "'", false));
        }
    }

    private List<String> relations() {
        return names.relations().stream().filter(statement::contains).toList();
    }

    /** The relation with this name or alias. */
    private List<String> qualified(String qualifier) {
        List<String> plain =
                statement.stream().filter(part -> !part.equals("AS")).toList();
        return relations().stream()
                .filter(relation -> relation.equals(qualifier)
                        || Collections.indexOfSubList(plain, List.of(relation, qualifier)) >= 0)
                .toList();
    }

    private Stream<JsonNode> columnsOf(List<String> relations) {
        return relations.stream().flatMap(names::columns);
    }

    /** The fields of the struct that is named so many words back. */
    private Stream<JsonNode> fieldsOf(int back) {
        Stream<JsonNode> owners = previous(back + 1).equals("->") ? fieldsOf(back + 2) : columnsOf(relations());
        return owners.filter(owner -> owner.path("name").asText().equals(previous(back)))
                .flatMap(owner -> owner.at("/schema/fields").valueStream());
    }

    private String previous(int back) {
        return back > before.size() ? "" : before.get(before.size() - back);
    }

    private void columns(Stream<JsonNode> fields) {
        offer("column", fields.map(field -> field.path("name").asText()).toList());
    }

    private void keywords(Collection<String> keywords) {
        keywords.forEach(keyword -> add("keyword", cased(keyword), cased(keyword), true));
    }

    /** No space follows a name, since a comma or a semicolon often does. */
    private void offer(String group, List<String> found) {
        for (String name : found) {
            String written = SqlPrinter.identifier(name);
            add(group, name, written.equals(name) ? cased(name) : written, false);
        }
    }

    private void add(String group, String name, String text, boolean spaceAfter) {
        String typed = word.startsWith("`") ? word.substring(1) : word;
        if (name.regionMatches(true, 0, typed, 0, typed.length())
                && text.chars().noneMatch(Printable::isActive)) {
            offers.add(new Candidate(text, text, group, null, null, null, spaceAfter));
        }
    }

    private String cased(String name) {
        return lowerCase ? name.toLowerCase(Locale.ROOT) : name;
    }
}
