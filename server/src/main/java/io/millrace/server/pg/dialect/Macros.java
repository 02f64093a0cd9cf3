package io.millrace.server.pg.dialect;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The functions of Postgres that Millrace has under another name, or that describe the server. */
final class Macros {
    private static final String NO_TEXT = "CAST(NULL AS STRING)";
    private static final String OWNER = "'" + SystemCatalog.DATABASE + "'";

    /** By name and number of arguments. $1 and so on are the arguments. */
    private static final Map<String, String> TEMPLATES = Map.ofEntries(
            entry("lower/1", "LCASE($1)"),
            entry("upper/1", "UCASE($1)"),
            entry("length/1", "LEN($1)"),
            entry("char_length/1", "LEN($1)"),
            entry("substr/2", "SUBSTRING($1, CASE WHEN ($2) < 1 THEN 1 ELSE $2 END)"),
            entry("substr/3", """
                    SUBSTRING($1, CASE WHEN ($2) < 1 THEN 1 ELSE $2 END,
                      CASE WHEN ($2) >= 1 THEN $3 WHEN ($2) - 1 + ($3) < 0 THEN 0 ELSE ($2) - 1 + ($3) END)"""),
            entry("strpos/2", "(CASE WHEN ($1) || ($2) IS NOT NULL THEN INSTR($1, $2) END)"),
            entry("btrim/1", "REGEXP_REPLACE($1, '^ +| +\\z', '')"),
            entry("ceiling/1", "CEIL($1)"),
            entry("pow/2", "POWER($1, $2)"),
            entry("mod/2", "(($1) % ($2))"),
            entry("cardinality/1", "ARRAY_LENGTH($1)"),
            entry("array_to_string/2", "ARRAY_JOIN(ARRAY_REMOVE($1, NULL), $2)"),
            entry("string_to_array/2", """
                    (CASE WHEN ($1) = '' THEN ARRAY_REMOVE(ARRAY[''], '')
                      WHEN ($2) = '' AND ($1) <> '' THEN ARRAY[$1] ELSE SPLIT($1, $2) END)"""),
            entry("to_timestamp/1", "FROM_UNIXTIME(CAST(ROUND(CAST($1 AS DOUBLE) * 1000) AS BIGINT))"),
            entry(
                    "quote_ident/1",
                    "(CASE WHEN REGEXP_LIKE($1, '^[a-z_][a-z0-9_]*$') THEN $1 ELSE '\"' || REPLACE($1, '\"', '\"\"') || '\"' END)"),
            entry("version/0", "'PostgreSQL " + SystemCatalog.VERSION + " (Millrace)'"),
            entry("current_database/0", OWNER),
            entry("current_schema/0", "'public'"),
            entry("current_schemas/1", "(CASE WHEN $1 THEN ARRAY['pg_catalog', 'public'] ELSE ARRAY['public'] END)"),
            entry("pg_is_in_recovery/0", "FALSE"),
            entry("pg_get_userbyid/1", OWNER),
            entry("pg_encoding_to_char/1", "'UTF8'"),
            entry("pg_table_is_visible/1", "TRUE"),
            entry("pg_type_is_visible/1", "TRUE"),
            entry("pg_get_expr/2", NO_TEXT),
            entry("pg_get_expr/3", NO_TEXT),
            entry("pg_get_viewdef/2", NO_TEXT),
            entry("obj_description/1", NO_TEXT),
            entry("obj_description/2", NO_TEXT),
            entry("col_description/2", NO_TEXT),
            entry("pg_table_size/1", "CAST(NULL AS BIGINT)"),
            entry("pg_size_pretty/1", "(CAST($1 AS STRING) || ' bytes')"),
            entry(
                    "_pg_expandarray/1",
                    "EXPLODE(TRANSFORM(GENERATE_SERIES(1, ARRAY_LENGTH($1)), place => STRUCT(x := ($1)[place], n := place)))"),
            entry("format_type/2", formatType()));

    /** What these return is kept in a column beside the one that they are given. */
    private static final Map<String, String> NEIGHBOURS =
            Map.of("pg_get_indexdef", "indexdef", "pg_get_constraintdef", "condef");

    /** Catalog arrays that are always NULL, as there are no storage options or grants. */
    private static final Set<String> NULL_ARRAYS = Set.of("reloptions", "relacl", "datacl", "nspacl");

    private static final Map<String, List<Token>> LEXED = new ConcurrentHashMap<>();

    private Macros() {}

    private static String formatType() {
        return Arrays.stream(PgType.values())
                .map(type ->
                        "WHEN %d THEN '%s' WHEN %d THEN '%2$s[]'".formatted(type.oid(), type.title(), type.arrayOid()))
                .collect(joining(" ", "(CASE $1 ", """
                         END || CASE WHEN CAST($2 AS INT) >= 4
                          THEN '(' || CAST((CAST($2 AS INT) - 4) / 65536 AS STRING) || ',' || CAST((CAST($2 AS INT) - 4) % 65536 AS STRING) || ')'
                          ELSE '' END)"""));
    }

    /** What takes the place of a call, or null if it stays. */
    static @Nullable List<Token> call(Token function, List<List<Token>> arguments) {
        List<Token> first = arguments.isEmpty() ? List.of() : arguments.get(0);
        String neighbour = NEIGHBOURS.get(function.name());
        if (neighbour != null && !first.isEmpty()) {
            List<Token> column = new ArrayList<>(first);
            column.set(column.size() - 1, function.as(Token.Kind.NAME, neighbour));
            return column;
        }
        if (function.is("array_to_string")
                && NULL_ARRAYS.contains(Token.of(first, 2).name())) {
            return expand(NO_TEXT, function, List.of());
        }
        String template = TEMPLATES.get(function.name() + "/" + arguments.size());
        return template == null ? null : expand(template, function, arguments);
    }

    /** Fills in a template, which must be a constant. An error in its own tokens is blamed on {@code origin}. */
    static List<Token> expand(String template, Token origin, List<List<Token>> arguments) {
        return fill(LEXED.computeIfAbsent(template, Lexer::tokens), origin, arguments);
    }

    private static List<Token> fill(List<Token> template, Token origin, List<List<Token>> arguments) {
        List<Token> filled = new ArrayList<>();
        for (Token token : template) {
            if (token.kind() == Token.Kind.PARAMETER) {
                filled.addAll(arguments.get(token.index()));
            } else {
                filled.add(new Token(token.kind(), token.text(), origin.at(), fill(token.inner(), origin, arguments)));
            }
        }
        return filled;
    }
}
