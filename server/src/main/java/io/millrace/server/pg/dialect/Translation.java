package io.millrace.server.pg.dialect;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Postgres statement as Millrace's SQL.
 *
 * @param values what it is to be run with: the client's, and then some that were made for it
 * @param origin gives the place in the client's text that a place in {@code sql} came from
 * @param labels the names that Postgres would give the items of the select list; null for a star
 * @param counts the parameters, from 0, that stand for a number of rows
 * @param lists those that stand for a list
 * @param isGeneral whether it holds for other values too, and whatever the session goes on to set
 */
public record Translation(
        String sql,
        List<@Nullable Object> values,
        IntUnaryOperator origin,
        List<@Nullable String> labels,
        Set<Integer> counts,
        Set<Integer> lists,
        boolean isGeneral) {
    private static final Set<String> QUERIES = Set.of("select", "with");

    /**
     * Translates one statement.
     *
     * @param variables gives the session's value of a Postgres setting
     * @param values one for each parameter, or only examples of their types if not {@code bound}
     */
    public static Translation of(
            List<Token> statement,
            UnaryOperator<@Nullable String> variables,
            List<@Nullable Object> values,
            boolean bound) {
        List<Token> tokens = Rewriter.simplify(statement);
        boolean query = isQuery(statement);
        Rewriter rewriter = new Rewriter(variables, query, values, bound);
        List<@Nullable String> labels = query
                ? Selects.items(tokens).stream()
                        .<@Nullable String>map(Selects::label)
                        .toList()
                : List.of();
        SqlText text = new SqlText();
        if (Selects.readsNothing(tokens)) {
            text.write(Lexer.tokens(IntStream.range(0, labels.size())
                    .mapToObj(column -> "'' AS c" + column)
                    .collect(Collectors.joining(", ", "SELECT ", " LIMIT 0"))));
        } else if (Token.of(tokens, 0).is("insert")) {
            text.rows(rewriter.rewrite(tokens));
        } else {
            text.write(rewriter.rewrite(Token.of(tokens, 0).is("create") ? declaration(tokens) : tokens));
        }
        return new Translation(
                text.statement(),
                rewriter.values.stream()
                        .<@Nullable Object>map(value -> value instanceof List<?> ? null : value)
                        .toList(),
                text::origin,
                labels,
                rewriter.counts,
                rewriter.lists,
                query && !rewriter.readsSettings && rewriter.counts.isEmpty() && rewriter.lists.isEmpty());
    }

    public static boolean isQuery(List<Token> statement) {
        return statement.get(0).isAny(QUERIES) || statement.get(0).isParenthesized();
    }

    /** The highest parameter that is used. */
    public static int countParameters(List<Token> tokens) {
        int count = 0;
        for (Token token : tokens) {
            count = Math.max(
                    count, token.kind() == Token.Kind.PARAMETER ? token.index() + 1 : countParameters(token.inner()));
        }
        return count;
    }

    /** Translates the types in a list of columns. */
    private static List<Token> declaration(List<Token> tokens) {
        List<Token> out = new ArrayList<>(tokens);
        for (int index = 0; index < Token.find(tokens, 0, Set.of("with", "as")); index++) {
            List<Token> inner = tokens.get(index).inner();
            List<Token> columns = new ArrayList<>();
            for (int at = 0; at < inner.size(); ) {
                columns.add(inner.get(at++));
                if ((at == 1 || Token.of(inner, at - 2).is(","))
                        && inner.get(at - 1).isIdentifier()) {
                    at = TypeNames.translate(inner, at, columns);
                }
            }
            if (!columns.isEmpty()) {
                out.set(index, tokens.get(index).around(columns));
            }
        }
        return out;
    }

    /** For a general one. */
    public Translation with(List<@Nullable Object> given) {
        List<@Nullable Object> all = new ArrayList<>(given);
        all.addAll(values.subList(given.size(), values.size()));
        return new Translation(sql, all, origin, labels, counts, lists, isGeneral);
    }

    /** The oid of a parameter, from 0, given the type that the planner found for it. */
    public int parameterOid(int index, SqlType found) {
        if (counts.contains(index)) {
            return PgType.INT8.oid();
        }
        return lists.contains(index) ? PgType.of(found).arrayOid() : PgType.oidOf(found);
    }

    /** The result's columns, named as Postgres would name them. */
    public List<Column> label(List<Column> columns) {
        boolean aligned = labels.size() == columns.size() && labels.stream().allMatch(Objects::nonNull);
        return IntStream.range(0, columns.size())
                .mapToObj(at -> new Column(
                        aligned
                                ? String.valueOf(labels.get(at))
                                : Names.across(columns.get(at).name()),
                        columns.get(at).type()))
                .toList();
    }
}
