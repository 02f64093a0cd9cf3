package io.millrace.runtime.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes a query whose answer is the same however ties fall. Its columns are C0, C1 and so on. Where the two dialects
 * differ, the text has both, as {@code {ours|DuckDB's}}.
 */
final class RandomQuery {
    private static final Pattern EITHER = Pattern.compile("\\{([^|}]*)\\|([^}]*)}");

    record Column(String sql, boolean text) {}

    /** A query, or an item of FROM. */
    record Rows(String sql, List<Column> columns) {}

    private final Choices choose;
    private final List<String> commonTables = new ArrayList<>();
    private final List<Rows> reusable = new ArrayList<>();
    private final StringBuilder views = new StringBuilder();
    private final Rows query;
    private int aliases;

    RandomQuery(Choices choose) {
        this.choose = choose;
        this.query = query(1 + choose.below(3));
    }

    int width() {
        return query.columns().size();
    }

    /** The statements that must come before it. */
    String views() {
        return EITHER.matcher(views).replaceAll("$1");
    }

    String ours() {
        return EITHER.matcher(withTables(commonTables.stream()
                        .filter(table -> table.startsWith("w"))
                        .toList()))
                .replaceAll("$1");
    }

    /** Views are common tables here. */
    String duckDbs() {
        return EITHER.matcher(withTables(commonTables)).replaceAll("$2");
    }

    private String withTables(List<String> tables) {
        return (tables.isEmpty() ? "" : "WITH " + String.join(",\n  ", tables) + "\n  ") + query.sql();
    }

    private Rows query(int depth) {
        return switch (choose.below(12)) {
            case 0, 1, 2, 3 -> selection(depth);
            case 4, 5, 6 -> aggregate(depth);
            case 7 -> setOperation(depth);
            case 8 -> ranking(depth);
            case 9 -> analytic(depth);
            case 10 -> choose.oneIn(2) ? setOperation(depth) : windowed();
            default -> joinInTime();
        };
    }

    private Rows selection(int depth) {
        Rows from = filtered(depth);
        return select(
                choose.oneIn(5) ? "DISTINCT " : "",
                some(1, 3, () -> choose.oneIn(8) ? subqueryValue(from.columns(), depth) : value(from.columns())),
                from.sql());
    }

    private Rows aggregate(int depth) {
        Rows from = filtered(depth);
        List<Column> groups =
                some(0, 2, () -> value(from.columns())).stream().distinct().toList();
        List<Column> items = new ArrayList<>(
                groups.stream().filter(group -> !choose.oneIn(5)).toList());
        items.addAll(some(1, 2, () -> number(call(from.columns()))));
        List<Column> plain =
                groups.stream().filter(group -> !group.sql().contains("(")).toList();
        String having = !choose.oneIn(4)
                ? ""
                : " HAVING " + call(from.columns()) + comparison()
                        + (choose.oneIn(3) ? subqueryValue(plain, depth).sql() : choose.below(4));
        return select("", items, from.sql() + (groups.isEmpty() ? "" : " GROUP BY " + list(groups)) + having);
    }

    private String call(List<Column> columns) {
        String call = choose.of(
                                "COUNT(*)",
                                "COUNT(%s)",
                                "SUM(%s)",
                                "MIN(%s)",
                                "MAX(%s)",
                                "COUNT(DISTINCT %s)",
                                "SUM(DISTINCT %s)",
                                "AVG(%s)")
                        .formatted(numeric(columns))
                + (choose.oneIn(6) ? " FILTER (WHERE " + test(columns) + ")" : "");
        return call.startsWith("AVG") ? "CAST(FLOOR(" + call + ") AS BIGINT)" : call;
    }

    private Rows setOperation(int depth) {
        List<Boolean> shape = some(1, 2, () -> choose.oneIn(4));
        List<Rows> operands = some(2, 3, () -> {
            Rows from = filtered(depth);
            return select(
                    "",
                    shape.stream()
                            .map(text ->
                                    text ? new Column(text(from.columns()), true) : number(numeric(from.columns())))
                            .toList(),
                    from.sql());
        });
        String operator = choose.of(" UNION ALL ", " UNION ", " EXCEPT ", " INTERSECT ", " UNION ALL ");
        return new Rows(
                operands.stream().map(Rows::sql).collect(Collectors.joining(operator)),
                operands.get(0).columns());
    }

    private Rows ranking(int depth) {
        Rows from = filtered(depth);
        List<Column> items = new ArrayList<>(
                some(1, 3, () -> choose.of(from.columns())).stream().distinct().toList());
        int limit = 1 + choose.below(3);
        String rank = choose.of("ROW_NUMBER", "RANK", "DENSE_RANK", "LIMIT");
        if (rank.equals("LIMIT")) {
            return select(
                    "",
                    items,
                    from.sql() + " ORDER BY " + order(items) + " LIMIT " + limit
                            + (choose.oneIn(3) ? " OFFSET 1" : ""));
        }
        String over = rank + "() OVER (" + partition(from.columns()) + "ORDER BY "
                + order(rank.equals("ROW_NUMBER") ? items : items.subList(0, 1)) + ")";
        if (choose.oneIn(2)) {
            return select("", items, from.sql() + " QUALIFY " + over + " <= " + limit);
        }
        items.add(number(over));
        Rows ranked = aliased(select("", items, from.sql()));
        return select(
                "",
                ranked.columns(),
                ranked.sql() + " WHERE "
                        + ranked.columns().get(items.size() - 1).sql() + " <= " + limit);
    }

    /** Rows that tie in the order are equal in all that is selected. */
    private Rows analytic(int depth) {
        Rows from = filtered(depth);
        List<Column> items = new ArrayList<>(Stream.of(number(numeric(from.columns())), choose.of(from.columns()))
                .distinct()
                .toList());
        String value = items.get(0).sql();
        String window = partition(from.columns()) + "ORDER BY ";
        String call = choose.of("SUM(%s)", "COUNT(%s)", "MIN(%s)", "MAX(%s)", "LAG(%s)", "LEAD(%s, 2)", "RANK()")
                .formatted(value);
        String frame = call.startsWith("L") || call.startsWith("R")
                ? ""
                : choose.of(
                        "",
                        " ROWS 1 PRECEDING",
                        " ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
                        " ROWS UNBOUNDED PRECEDING",
                        " RANGE BETWEEN 1 PRECEDING AND CURRENT ROW");
        items.add(number(call + " OVER (" + window + order(frame.contains("RANGE") ? items.subList(0, 1) : items)
                + frame + ")"));
        return select("", items, from.sql());
    }

    private String partition(List<Column> columns) {
        return choose.oneIn(4) ? "" : "PARTITION BY " + choose.of(columns).sql() + " ";
    }

    private String order(List<Column> columns) {
        return columns.stream()
                .map(column -> column.sql() + choose.of("", " DESC", " NULLS FIRST"))
                .collect(Collectors.joining(", "));
    }

    private Rows windowed() {
        Rows from = named(choose.of(History.STREAMS));
        Column group = choose.of(from.columns().subList(0, 4));
        String start = "%1$s - %1$s %% 20".formatted(from.columns().get(4).sql());
        return select(
                "",
                List.of(group, number("{WINDOWSTART|" + start + "}"), number(call(from.columns()))),
                from.sql() + "{ WINDOW TUMBLING (SIZE 20 MILLISECONDS)|} GROUP BY " + group.sql() + "{|, " + start
                        + "}");
    }

    private Rows joinInTime() {
        Rows left = named(choose.of(History.STREAMS));
        String time = left.columns().get(4).sql();
        if (choose.oneIn(3)) {
            String alias = "r" + aliases++;
            boolean outer = choose.oneIn(2);
            String on = " ON %s = %s.id"
                    .formatted(choose.of(left.columns().subList(0, 3)).sql(), alias);
            return select(
                    "",
                    List.of(choose.of(left.columns()), number(alias + ".a"), number(alias + ".ts")),
                    "%s {|ASOF }%sJOIN v {FOR SYSTEM_TIME AS OF %s |}%s%s{| AND %3$s >= %4$s.since%s}"
                            .formatted(
                                    left.sql(),
                                    outer ? "LEFT " : "",
                                    time,
                                    alias,
                                    on,
                                    outer ? "" : " WHERE " + alias + ".ts IS NOT NULL"));
        }
        Rows right = named(choose.of(History.STREAMS));
        List<Column> both =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        String on = "%s = %s AND %s BETWEEN %s - %d AND %4$s + {INTERVAL %d MILLISECONDS|%6$d}"
                .formatted(
                        left.columns().get(1 + choose.below(2)).sql(),
                        right.columns().get(1 + choose.below(2)).sql(),
                        right.columns().get(4).sql(),
                        time,
                        choose.below(20),
                        choose.below(20));
        String rest = choose.oneIn(2) ? " AND (%s OR %s = %d)".formatted(test(both), time, History.END_MILLIS) : "";
        return select("", some(1, 3, () -> value(both)), left.sql() + joinKind() + right.sql() + " ON " + on + rest);
    }

    private String joinKind() {
        return choose.of(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ", " JOIN ", " LEFT JOIN ");
    }

    private Rows filtered(int depth) {
        List<String> where = new ArrayList<>();
        Rows from = from(depth - 1, where);
        where.addAll(some(
                0, 1, () -> depth > 0 && choose.oneIn(2) ? subqueryTest(from.columns(), depth) : test(from.columns())));
        return new Rows(from.sql() + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where)), from.columns());
    }

    /** Adds the conditions of commas to {@code where}. */
    private Rows from(int depth, List<String> where) {
        Rows rows = primary(depth);
        for (int joins = depth < 0 ? 0 : choose.of(List.of(0, 0, 1, 1, 1, 2)); joins > 0; joins--) {
            Rows left = rows;
            Rows right = primary(depth - choose.below(2));
            List<Column> both = Stream.concat(left.columns().stream(), right.columns().stream())
                    .toList();
            List<String> on =
                    new ArrayList<>(some(1, choose.oneIn(3) ? 2 : 1, () -> equality(left.columns(), right.columns())));
            if (right.sql().startsWith("t3") && choose.oneIn(2)) {
                on = new ArrayList<>(right.columns().subList(0, 2).stream()
                        .map(key -> numeric(left.columns()) + " = " + key.sql())
                        .toList());
            }
            if (choose.oneIn(4)) {
                on.add(test(both));
            }
            if (choose.oneIn(20)) {
                on.set(0, numeric(left.columns()) + " > 2 + " + numeric(right.columns()));
            }
            boolean comma = joins == 1 && choose.oneIn(6);
            where.addAll(comma ? on : List.of());
            rows = new Rows(
                    left.sql()
                            + (comma
                                    ? ", " + right.sql()
                                    : joinKind() + right.sql() + " ON " + String.join(" AND ", on)),
                    both);
        }
        return rows;
    }

    /** Keys come first among the columns, and are favoured. */
    private String equality(List<Column> left, List<Column> right) {
        Column joined = choose.oneIn(2) ? value(right) : right.get(0);
        return (joined.text()
                        ? text(left)
                        : choose.oneIn(3) && !left.get(0).text() ? left.get(0).sql() : numeric(left)) + " = "
                + joined.sql();
    }

    private Rows primary(int depth) {
        if (depth <= 0 || !choose.oneIn(2)) {
            return named(choose.oneIn(3) ? choose.of(History.STREAMS) : choose.of(History.TABLES));
        }
        if (!reusable.isEmpty() && choose.oneIn(2)) {
            return as(choose.of(reusable));
        }
        Rows inner = query(depth);
        if (!choose.oneIn(4)) {
            return aliased(inner);
        }
        boolean view = choose.oneIn(2) && commonTables.stream().noneMatch(table -> table.startsWith("w"));
        Rows name = new Rows((view ? "view" : "w") + aliases++, inner.columns());
        commonTables.add(name.sql() + " AS (" + inner.sql() + ")");
        views.append(view ? "CREATE VIEW " + name.sql() + " AS " + inner.sql() + ";\n" : "");
        reusable.add(name);
        return as(name);
    }

    private Rows named(History.Source source) {
        return as(new Rows(
                source.name(),
                source.names().stream()
                        .map(name -> new Column(name, name.equals("s")))
                        .toList()));
    }

    private Rows aliased(Rows subquery) {
        return as(new Rows("(" + subquery.sql() + ")", subquery.columns()));
    }

    private Rows as(Rows rows) {
        String alias = "r" + aliases++;
        return new Rows(
                rows.sql() + " " + alias,
                rows.columns().stream()
                        .map(column -> new Column(alias + "." + column.sql(), column.text()))
                        .toList());
    }

    private String subqueryTest(List<Column> outer, int depth) {
        Rows from = primary(depth - 1);
        String rest = " FROM " + from.sql() + tied(outer, from.columns()) + ")";
        String test = switch (choose.below(3)) {
            case 0 -> choose.of("", "NOT ") + "EXISTS (SELECT *" + rest;
            case 1 -> numeric(outer) + choose.of(" IN ", " NOT IN ") + "(SELECT " + numeric(from.columns()) + rest;
            default -> numeric(outer) + comparison() + "(SELECT " + call(from.columns()) + rest;
        };
        return choose.oneIn(5)
                ? "(" + test + " OR " + test(outer) + ")"
                : choose.oneIn(8) ? "(" + test + ") IS NULL" : test;
    }

    private Column subqueryValue(List<Column> outer, int depth) {
        if (choose.oneIn(5) && !outer.isEmpty()) {
            return number("(SELECT r%d.a FROM t2 r%1$d WHERE r%1$d.id = %s)".formatted(aliases++, numeric(outer)));
        }
        Rows from = primary(depth - 1);
        String rest = " FROM " + from.sql() + tied(outer, from.columns());
        Column first = number(numeric(from.columns()));
        return number(
                choose.oneIn(3)
                        ? "(SELECT " + first.sql() + rest + " ORDER BY " + order(List.of(first)) + " LIMIT 1)"
                        : "(SELECT " + call(from.columns()) + choose.of("", " + 1") + rest + ")");
    }

    private String tied(List<Column> outer, List<Column> own) {
        List<String> where = new ArrayList<>(some(0, outer.isEmpty() ? 0 : 2, () -> equality(outer, own)));
        where.addAll(some(0, 1, () -> test(own)));
        return where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where);
    }

    private String test(List<Column> columns) {
        return switch (choose.below(7)) {
            case 0, 1 -> numeric(columns) + comparison() + choose.below(4);
            case 2, 3 -> numeric(columns) + comparison() + numeric(columns);
            case 4 -> choose.of(columns).sql() + choose.of(" IS NOT NULL", " IS NULL");
            case 5 -> text(columns) + " <> 'y'";
            default -> "(" + test(columns) + " OR NOT " + test(columns) + ")";
        };
    }

    private String comparison() {
        return choose.of(" >= ", " <> ", " < ", " = ");
    }

    private Column value(List<Column> columns) {
        Column column = choose.of(columns);
        return column.text() || !choose.oneIn(6)
                ? column
                : number(choose.of("(%s %% 2)", "COALESCE(%s, 1)", "(%s + 1)").formatted(column.sql()));
    }

    private String numeric(List<Column> columns) {
        Column column = value(columns);
        return column.text() ? "{LEN|LENGTH}(" + column.sql() + ")" : column.sql();
    }

    private String text(List<Column> columns) {
        return columns.stream()
                .filter(Column::text)
                .findFirst()
                .map(Column::sql)
                .orElseGet(() -> "(CASE WHEN " + columns.get(0).sql() + " > 1 THEN 'x' END)");
    }

    private <T> List<T> some(int least, int most, Supplier<T> each) {
        return Stream.generate(each)
                .limit(least + choose.below(most - least + 1))
                .toList();
    }

    private static Column number(String sql) {
        return new Column(sql, false);
    }

    private static String list(List<Column> columns) {
        return columns.stream().map(Column::sql).collect(Collectors.joining(", "));
    }

    private static Rows select(String modifier, List<Column> items, String rest) {
        List<Integer> positions = IntStream.range(0, items.size()).boxed().toList();
        return new Rows(
                positions.stream()
                        .map(at -> items.get(at).sql() + " AS c" + at)
                        .collect(Collectors.joining(", ", "SELECT " + modifier, " FROM " + rest)),
                positions.stream()
                        .map(at -> new Column("c" + at, items.get(at).text()))
                        .toList());
    }
}
