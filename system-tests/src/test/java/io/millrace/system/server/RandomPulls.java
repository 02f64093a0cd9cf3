package io.millrace.system.server;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded queries over the sources of {@link PullRandomTest}, which mean the same to Millrace and to DuckDB. */
final class RandomPulls {
    /** Whole numbers, text, and decimals. */
    private enum Kind {
        WHOLE,
        TEXT,
        EXACT
    }

    private record Value(String sql, Kind kind) {}

    /** {@code sorted} says that the order of its rows is fixed. Its columns are c0, c1 and so on. */
    record Select(String sql, List<Kind> kinds, boolean sorted) {}

    private record From(String sql, List<Value> columns) {}

    private static final Map<String, String> SOURCES = Map.of(
            "people", "id:WHOLE a:WHOLE b:WHOLE s:TEXT d:EXACT",
            "places", "id:WHOLE a:WHOLE s:TEXT",
            "pairs", "a:WHOLE s:TEXT n:WHOLE",
            "events", "id:WHOLE a:WHOLE s:TEXT");

    private final Random random;
    private final List<String> commonTables = new ArrayList<>();
    private int names;

    private RandomPulls(long seed) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    static Select of(long seed) {
        RandomPulls pulls = new RandomPulls(seed);
        Select select = pulls.query(2);
        String with = pulls.commonTables.isEmpty() ? "" : "WITH " + String.join(", ", pulls.commonTables) + " ";
        return new Select(with + select.sql() + ";", select.kinds(), select.sorted());
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String any(String... choices) {
        return any(List.of(choices));
    }

    private <T> List<T> some(int most, Supplier<T> one) {
        return Stream.generate(one).limit(1 + random.nextInt(most)).toList();
    }

    private Select query(int depth) {
        List<Kind> kinds = some(3, () -> any(List.of(Kind.WHOLE, Kind.WHOLE, Kind.TEXT, Kind.EXACT)));
        String sql = block(kinds, depth);
        if (depth > 0 && oneIn(6)) {
            sql += any(" UNION ALL ", " UNION ", " INTERSECT ", " EXCEPT ") + block(kinds, depth - 1);
        }
        if (!oneIn(3)) {
            return new Select(sql, kinds, false);
        }
        List<String> keys = new ArrayList<>(IntStream.range(0, kinds.size())
                .mapToObj(column -> oneIn(2) ? "c" + column : Integer.toString(column + 1))
                .toList());
        Collections.shuffle(keys, random);
        return new Select(
                sql
                        + order(keys)
                        + any("", " LIMIT " + random.nextInt(9))
                        + any("", "", " OFFSET " + random.nextInt(4)),
                kinds,
                true);
    }

    private String order(List<String> keys) {
        return keys.stream()
                .map(key -> key + any("", " DESC") + any(" NULLS FIRST", " NULLS LAST"))
                .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }

    private String block(List<Kind> kinds, int depth) {
        From from = from(depth);
        List<Value> row = from.columns();
        String rest = " FROM " + from.sql() + (oneIn(2) ? "" : " WHERE " + condition(row, depth));
        Function<Kind, String> item = kind -> value(kind, row);
        if (oneIn(3)) {
            List<Value> keys = oneIn(4)
                    ? List.of()
                    : some(2, () -> any(row)).stream().distinct().toList();
            item = kind -> oneIn(2) && !of(kind, keys).isEmpty() ? any(of(kind, keys)) : aggregate(kind, row, true);
            rest += (keys.isEmpty()
                            ? ""
                            : " GROUP BY "
                                    + String.join(
                                            ", ", keys.stream().map(Value::sql).toList()))
                    + (oneIn(4) ? " HAVING COUNT(*) > " + random.nextInt(3) : "");
        } else if (oneIn(4)) {
            item = kind -> oneIn(2) ? windowed(kind, row) : value(kind, row);
        }
        List<String> items = new ArrayList<>();
        for (Kind kind : kinds) {
            items.add(item.apply(kind) + " AS c" + items.size());
        }
        return (oneIn(6) ? "SELECT DISTINCT " : "SELECT ") + String.join(", ", items) + rest;
    }

    private From from(int depth) {
        From all = source(depth);
        for (int joins = any(List.of(0, 0, 0, 1, 1, depth)); joins > 0; joins--) {
            From next = source(depth - 1);
            List<Value> both = Stream.concat(all.columns().stream(), next.columns().stream())
                    .toList();
            List<String> on = new ArrayList<>();
            List<Value> left = all.columns();
            // The first columns are keys, so that many joins can look rows up.
            for (Value right : oneIn(2) ? next.columns().subList(0, 1) : some(2, () -> any(next.columns()))) {
                on.add(column(right.kind(), left) + (oneIn(8) ? " < " : " = ") + right.sql());
            }
            if (oneIn(3)) {
                on.add(condition(both, 0));
            }
            all = new From(
                    all.sql() + any(" JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ") + next.sql()
                            + " ON " + String.join(" AND ", on),
                    both);
        }
        return all;
    }

    private From source(int depth) {
        String alias = "r" + names++;
        if (depth <= 0 || !oneIn(3)) {
            // A stream's history comes from Kafka, and takes far longer.
            String name = oneIn(12) ? "events" : any("people", "places", "pairs");
            return new From(
                    name + " " + alias,
                    Stream.of(SOURCES.get(name).split(" "))
                            .map(column -> column.split(":"))
                            .map(column -> new Value(alias + "." + column[0], Kind.valueOf(column[1])))
                            .toList());
        }
        Select inner = query(depth - 1);
        List<Value> columns = IntStream.range(0, inner.kinds().size())
                .mapToObj(
                        column -> new Value(alias + ".c" + column, inner.kinds().get(column)))
                .toList();
        if (oneIn(3)) {
            commonTables.add(alias + " AS (" + inner.sql() + ")");
            return new From(alias, columns);
        }
        return new From("(" + inner.sql() + ") " + alias, columns);
    }

    private static List<String> of(Kind kind, List<Value> row) {
        return row.stream()
                .filter(value -> value.kind() == kind)
                .map(Value::sql)
                .toList();
    }

    private String literal(Kind kind) {
        return switch (kind) {
            case WHOLE -> Integer.toString(random.nextInt(8));
            case TEXT -> "'" + any(PullRandomTest.WORDS) + "'";
            case EXACT -> random.nextInt(3) + any(".5", ".50", ".0");
        };
    }

    private String column(Kind kind, List<Value> row) {
        return of(kind, row).isEmpty() ? literal(kind) : any(of(kind, row));
    }

    private String value(Kind kind, List<Value> row) {
        String column = column(kind, row);
        if (!oneIn(4)) {
            return column;
        }
        return kind != Kind.TEXT && oneIn(2)
                ? "(" + column + any(" + ", " - ") + column(Kind.WHOLE, row) + ")"
                : "CASE WHEN " + test(row) + " THEN " + column + " ELSE " + column(kind, row) + " END";
    }

    private String test(List<Value> row) {
        Value column = oneIn(2) ? row.get(0) : any(row);
        Kind kind = column.kind();
        return column.sql()
                + switch (random.nextInt(6)) {
                    case 0 -> any(" IS NULL", " IS NOT NULL");
                    case 1 -> any(" IN (", " NOT IN (") + String.join(", ", some(3, () -> literal(kind))) + ")";
                    case 2 -> " BETWEEN " + literal(kind) + " AND " + literal(kind);
                    case 3 -> any(" = ", " <> ", " >= ") + column(kind, row);
                    default -> any(" = ", " < ", " > ", " <> ") + literal(kind);
                };
    }

    private String condition(List<Value> row, int depth) {
        if (depth > 0 && oneIn(4)) {
            return subquery(row);
        }
        return oneIn(2) ? test(row) : any("(", "(", "NOT (") + test(row) + any(" AND ", " OR ") + test(row) + ")";
    }

    private String subquery(List<Value> row) {
        From inner = source(0);
        String outer = column(Kind.WHOLE, row);
        String own = column(Kind.WHOLE, inner.columns());
        String rows = " FROM " + inner.sql() + " WHERE " + test(inner.columns());
        String correlated = rows + " AND " + column(Kind.WHOLE, inner.columns()) + " = " + column(Kind.WHOLE, row);
        return switch (random.nextInt(3)) {
            case 0 -> outer + any(" IN", " NOT IN") + " (SELECT " + own + any(rows, correlated) + ")";
            case 1 -> any("", "NOT ") + "EXISTS (SELECT 1" + correlated + ")";
            default -> outer + " > (SELECT " + any("MIN(", "COUNT(") + own + ")" + any(rows, correlated) + ")";
        };
    }

    private String aggregate(Kind kind, List<Value> row, boolean grouped) {
        String distinct = grouped && oneIn(4) ? "DISTINCT " : "";
        String filter = grouped && oneIn(5) ? " FILTER (WHERE " + test(row) + ")" : "";
        if (kind == Kind.WHOLE && oneIn(2)) {
            return any("COUNT(*)", "COUNT(" + distinct + any(row).sql() + ")") + filter;
        }
        return (kind != Kind.TEXT && oneIn(2) ? "SUM(" + distinct : any("MIN(", "MAX(")) + value(kind, row) + ")"
                + filter;
    }

    /** Only functions that give peers the same value, since the order among them is not defined. */
    private String windowed(Kind kind, List<Value> row) {
        boolean ranks = kind == Kind.WHOLE && oneIn(2);
        return (ranks ? any("RANK()", "DENSE_RANK()") : aggregate(kind, row, false))
                + " OVER (" + any("", "PARTITION BY " + any(row).sql())
                + (ranks || oneIn(2) ? order(some(2, () -> any(row).sql())) : "") + ")";
    }
}
