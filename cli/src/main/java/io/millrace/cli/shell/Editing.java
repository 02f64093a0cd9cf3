package io.millrace.cli.shell;

import io.millrace.cli.console.Printable;
import io.millrace.sql.Lexeme;
import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.Highlighter;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.impl.DefaultHighlighter;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** Teaches the line editor SQL: where a statement and a word end, and which colours they have. */
final class Editing implements Parser, Highlighter {
    private final Highlighter plain = new DefaultHighlighter();
    private final boolean colours;

    Editing(boolean colours) {
        this.colours = colours;
    }

    /** Makes Enter start a new line while a statement is unfinished. */
    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE && !Input.of(line).isComplete()) {
            throw new EOFError(-1, -1, "The statement is unfinished");
        }
        return new Word(line, cursor, line.substring(Completion.wordStart(line, cursor), cursor));
    }

    @Override
    public boolean isEscapeChar(char c) {
        return false;
    }

    @Override
    public AttributedString highlight(LineReader reader, String text) {
        // The library's own marks a search's match and a selection, and shows control characters harmlessly.
        if (!colours
                || reader.getSearchTerm() != null
                || reader.getRegionActive() != LineReader.RegionType.NONE
                || text.chars().anyMatch(c -> c != '\n' && c != '\t' && Printable.isActive(c))) {
            return plain.highlight(reader, text);
        }
        AttributedStringBuilder styled = new AttributedStringBuilder();
        for (Lexeme lexeme : Lexeme.allOf(text)) {
            styled.append(text, styled.length(), lexeme.start()).styled(styleOf(lexeme.kind()), lexeme.text());
        }
        return styled.append(text, styled.length(), text.length()).toAttributedString();
    }

    private static AttributedStyle styleOf(Lexeme.Kind kind) {
        return switch (kind) {
            case KEYWORD -> AttributedStyle.BOLD.foreground(AttributedStyle.BLUE);
            case STRING -> AttributedStyle.DEFAULT.foreground(AttributedStyle.GREEN);
            case NUMBER -> AttributedStyle.DEFAULT.foreground(AttributedStyle.CYAN);
            case VARIABLE -> AttributedStyle.DEFAULT.foreground(AttributedStyle.MAGENTA);
            case COMMENT -> AttributedStyle.DEFAULT.faint();
            case NAME, SYMBOL -> AttributedStyle.DEFAULT;
        };
    }

    /** The part of a word that is before the cursor. Candidates come quoted already. */
    private record Word(String line, int cursor, String word) implements CompletingParsedLine {
        @Override
        public int wordCursor() {
            return word.length();
        }

        @Override
        public int wordIndex() {
            return 0;
        }

        @Override
        public List<String> words() {
            return List.of(word);
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            return candidate;
        }

        @Override
        public int rawWordCursor() {
            return word.length();
        }

        @Override
        public int rawWordLength() {
            return word.length();
        }
    }
}
