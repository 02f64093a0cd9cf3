package io.millrace.server.pg;

import io.millrace.server.pg.dialect.Token;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements that concern only the connection: settings, transactions and prepared statements. */
final class Controls {
    private static final Set<String> VERBS = Set.of(
            "set",
            "reset",
            "unset",
            "begin",
            "start",
            "commit",
            "end",
            "rollback",
            "abort",
            "savepoint",
            "release",
            "discard",
            "deallocate",
            "unlisten");

    /** What follows SHOW in Millrace's own statements. */
    private static final Set<String> SUBJECTS = Set.of(
            "streams",
            "tables",
            "queries",
            "topics",
            "all",
            "catalog",
            "views",
            "functions",
            "types",
            "properties",
            "variables",
            "connectors",
            "connector",
            "source",
            "sink");

    private static final Set<String> ASSIGNMENT = Set.of("=", "to");

    private final SessionState state;
    private final Outbox out;
    private final Consumer<@Nullable String> deallocate;

    /** @param deallocate forgets the prepared statement of a name, or with null all that have one */
    Controls(SessionState state, Outbox out, Consumer<@Nullable String> deallocate) {
        this.state = state;
        this.out = out;
        this.deallocate = deallocate;
    }

    static boolean includes(List<Token> statement) {
        return statement.get(0).isAny(VERBS) || shows(statement);
    }

    static boolean shows(List<Token> statement) {
        return statement.get(0).is("show")
                && statement.size() > 1
                && !statement.get(1).isAny(SUBJECTS);
    }

    Answer run(List<Token> statement) {
        String verb = statement.get(0).name();
        List<Token> rest = statement.subList(1, statement.size());
        Token last = Token.of(rest, rest.size() - 1);
        switch (verb) {
            case "show" -> {
                return show(name(rest));
            }
            case "set" -> set(rest);
            case "reset", "unset" -> reset(rest);
            case "begin", "start" -> state.inTransaction = true;
            case "commit", "end", "rollback", "abort" -> {
                return endTransaction(
                        verb.equals("rollback") || verb.equals("abort"),
                        rest.stream().anyMatch(token -> token.is("to")));
            }
            case "deallocate" -> deallocate.accept(last.is("all") ? null : last.name());
            case "discard" -> {
                if (last.is("all")) {
                    state.resetAll();
                    deallocate.accept(null);
                }
            }
            default -> {} // There are no savepoints to keep or channels to leave.
        }
        return Answer.done((verb.equals("start")
                        ? "start transaction"
                        : last.is("all") && verb.startsWith("d") ? verb + " all" : verb)
                .toUpperCase(Locale.ROOT));
    }

    private Answer endTransaction(boolean rollback, boolean toSavepoint) {
        if (rollback && state.wroteInTransaction) {
            out.report("WARNING", new Problem("01000", "nothing was undone: each statement takes effect as it runs"));
        }
        state.inTransaction &= toSavepoint;
        state.wroteInTransaction &= toSavepoint;
        return Answer.done(rollback ? "ROLLBACK" : "COMMIT");
    }

    private static String name(List<Token> tokens) {
        String name = tokens.stream().map(Token::name).collect(Collectors.joining());
        return name.equals("transactionisolationlevel")
                ? "transaction_isolation"
                : name.equals("sessionauthorization") ? "session_authorization" : name;
    }

    private Answer show(String name) {
        String value = state.get(name);
        if (value == null) {
            throw new Problem("42704", "there is no setting \"" + name + "\"");
        }
        return new Answer("SHOW", List.of(name), List.of(List.of(value)));
    }

    private void reset(List<Token> name) {
        if (Token.of(name, 0).is("all")) {
            state.resetAll();
        } else {
            state.reset(name(name));
        }
    }

    private void set(List<Token> all) {
        List<Token> tokens =
                Token.of(all, 0).is("session") || Token.of(all, 0).is("local") ? all.subList(1, all.size()) : all;
        Token first = Token.of(tokens, 0);
        if (first.is("transaction") || first.is("characteristics") || first.is("names") || first.is("schema")) {
            return;
        }
        int operator = Token.find(tokens, 0, ASSIGNMENT);
        int valueAt = first.is("time") ? 2 : operator + 1;
        if (valueAt >= tokens.size() || operator == 0) {
            throw new Problem("42601", "write SET name = value");
        }
        String name = first.is("time") ? "timezone" : name(tokens.subList(0, operator));
        String value =
                tokens.subList(valueAt, tokens.size()).stream().map(Token::text).collect(Collectors.joining());
        if (tokens.get(valueAt).is("default")) {
            state.reset(name);
            return;
        }
        state.set(name, value);
        if (name.equalsIgnoreCase("application_name")) {
            out.setting("application_name", value);
        } else if (name.equalsIgnoreCase("timezone") && !value.matches("(?i)(Etc/)?(UTC|GMT)|Z|[+-]?0+(:00)?")) {
            out.report("WARNING", new Problem("01000", "the session's time zone stays UTC; use AT TIME ZONE"));
        }
    }
}
