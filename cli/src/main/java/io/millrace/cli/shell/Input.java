package io.millrace.cli.shell;

import io.millrace.sql.SqlSplitter;
import io.millrace.sql.SqlSplitter.Piece;
import io.millrace.sql.error.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text cut into statements, which end at a semicolon, and the shell's own commands, which also end with their line. */
record Input(List<Piece> pieces, SqlSplitter.Ending ending) {
    static final List<String> COMMAND_WORDS = List.of(
            "clear", "exit", "expanded", "help", "history", "output", "quit", "server", "spool", "timing", "version");

    private static final Pattern COMMAND = Pattern.compile("(?im)(\\\\(?:[a-z]++\\+?|\\?)|(?:"
            + String.join("|", COMMAND_WORDS)
            + "|request-pipelining|set\\s++cli)\\b|run\\s++script\\s++"
            + "|watch(?=[ \\t]++(?!select\\b|with\\b)[\\w`\"-]++[ \\t]*+(?:;|$)))"
            + "((?:'[^'\\r\\n]*+'|[^;\\r\\n'-]++|'|-(?!-))*+);?");

    /** @param name in lower case, unless it starts with a backslash */
    record Command(String name, String argument) {}

    static Input of(String text) {
        List<Piece> pieces = new ArrayList<>();
        StringBuilder rest = new StringBuilder(text);
        while (true) {
            SqlSplitter.Split split = SqlSplitter.split(rest.toString());
            int commandEnd = -1;
            for (int i = 0; i < split.statements().size() && commandEnd < 0; i++) {
                Piece piece = split.statements().get(i);
                Span span = piece.span();
                Matcher command = COMMAND.matcher(text).region(span.start(), text.length());
                if (command.lookingAt()) {
                    commandEnd = command.end();
                    piece = new Piece(command.group(), new Span(span.start(), commandEnd, span.line(), span.column()));
                }
                pieces.add(piece);
            }
            if (commandEnd < 0) {
                return new Input(pieces, split.ending());
            }
            // What follows a command is cut again, with all before it blanked so that places stay as they are.
            for (int i = 0; i < commandEnd; i++) {
                rest.setCharAt(i, Character.isWhitespace(text.charAt(i)) ? text.charAt(i) : ' ');
            }
        }
    }

    static Optional<Command> command(String piece) {
        Matcher command = COMMAND.matcher(piece);
        if (!command.matches()) {
            return Optional.empty();
        }
        String name = command.group(1).strip().replaceAll("\\s+", " ");
        return Optional.of(new Command(
                name.startsWith("\\") ? name : name.toLowerCase(Locale.ROOT),
                command.group(2).strip()));
    }

    /** Whether it can run as it is, or a statement still waits for more lines. */
    boolean isComplete() {
        return ending == SqlSplitter.Ending.COMPLETE;
    }
}
