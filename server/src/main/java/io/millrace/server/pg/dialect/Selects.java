package io.millrace.server.pg.dialect;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What can be told about a SELECT from its tokens. */
final class Selects {
    private static final Set<String> SELECT = Set.of("select");
    private static final Set<String> AFTER_FROM = Set.of(
            "where",
            "group",
            "having",
            "qualify",
            "order",
            "limit",
            "offset",
            "fetch",
            "emit",
            "union",
            "intersect",
            "except");
    private static final Set<String> BEFORE_TABLE = Set.of("from", ",", "join");
    private static final Set<String> OUTER = Set.of("left", "right", "full", "outer");
    private static final Set<String> AGGREGATES = Set.of("count", "min", "max", "sum", "string_agg", "array_agg");
    private static final Set<String> NOT_NAMES = Set.of("end", "null", "true", "false");

    /** Catalogs of things that Millrace does not have. */
    private static final Set<String> ALWAYS_EMPTY = Set.of(
            "pg_attrdef",
            "pg_collation",
            "pg_enum",
            "pg_extension",
            "pg_foreign_table",
            "pg_inherits",
            "pg_matviews",
            "pg_partitioned_table",
            "pg_policy",
            "pg_proc",
            "pg_publication",
            "pg_range",
            "pg_rewrite",
            "pg_sequence",
            "pg_statistic_ext",
            "pg_trigger");

    private Selects() {}

    /** The items of the first select list that is not in brackets. */
    static List<List<Token>> items(List<Token> query) {
        int start = Math.min(query.size(), Token.find(query, 0, SELECT) + 1);
        start += Token.of(query, start).is("distinct") || Token.of(query, start).is("all") ? 1 : 0;
        return Token.split(
                query.subList(start, Math.min(from(query, start), Token.find(query, start, AFTER_FROM))), ",");
    }

    private static int from(List<Token> query, int start) {
        int from = Token.find(query, start, Set.of("from"));
        while (from < query.size() && Token.of(query, from - 1).is("distinct")) {
            from = Token.find(query, from + 1, Set.of("from"));
        }
        return from;
    }

    /** The name that Postgres gives an item's column, or null if the item has a star. */
    static @Nullable String label(List<Token> item) {
        int end = item.size();
        Token last = Token.of(item, end - 1);
        if (last.is("*")) {
            return null;
        }
        if (Token.of(item, end - 2).is("as")) {
            return last.name();
        }
        int cast = Token.find(item, 0, Set.of("::"));
        if (cast < end && cast > 0) {
            int typeEnd = Math.max(cast + 2, TypeNames.translate(item, cast + 1, new ArrayList<>()));
            if (typeEnd >= end || item.get(typeEnd).is("::")) {
                String inner = label(item.subList(0, cast));
                return "?column?".equals(inner) ? Token.of(item, cast + 1).name() : inner;
            }
        }
        Token before = Token.of(item, end - 2);
        if (last.isIdentifier() && !last.isAny(NOT_NAMES) && (before.kind() != Token.Kind.SYMBOL || before.is("->"))) {
            return last.name();
        }
        int name = 0;
        while (Token.of(item, name + 1).is(".")) {
            name += 2;
        }
        Token first = Token.of(item, name);
        boolean simple = item.stream().skip(name).noneMatch(token -> token.kind() == Token.Kind.SYMBOL);
        if (first.is("cast") && last.isParenthesized()) {
            return label(last.inner().subList(0, Token.find(last.inner(), 0, Set.of("as"))));
        }
        return first.is("case") || (simple && first.isIdentifier() && !first.isAny(NOT_NAMES))
                ? first.name()
                : "?column?";
    }

    /**
     * Whether a query can have no rows because it reads a catalog that is always empty. Tools probe those with much
     * that is particular to Postgres, and none of that then needs to be understood.
     */
    static boolean readsNothing(List<Token> query) {
        return Token.of(query, 0).is("select")
                && Token.split(query, "union").stream().allMatch(Selects::blockReadsNothing);
    }

    private static boolean blockReadsNothing(List<Token> block) {
        int from = from(block, 0);
        int end = Token.find(block, from, AFTER_FROM);
        if (Token.find(block, 0, AGGREGATES) < from || Token.find(block, from, Set.of("right", "full")) < end) {
            return false;
        }
        for (int index = from + 1; index < end; index++) {
            Token table = block.get(index);
            if (table.isIdentifier()
                    && block.get(index - 1).isAny(BEFORE_TABLE)
                    && !Token.of(block, index - 2).isAny(OUTER)
                    && (ALWAYS_EMPTY.contains(table.name())
                            || (table.is("pg_constraint") && wantsForeignKeys(block)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean wantsForeignKeys(List<Token> block) {
        return Token.find(block, 0, Set.of("or")) == block.size()
                && IntStream.range(0, block.size())
                        .anyMatch(index -> block.get(index).is("contype")
                                && Token.of(block, index + 1).is("=")
                                && Token.of(block, index + 2).text().equals("f"));
    }
}
