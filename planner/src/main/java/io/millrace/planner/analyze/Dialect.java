package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.plan.Within;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Semantics;
import io.millrace.planner.typing.TypeResolver;
import java.util.HashMap;
import java.util.Map;

/**
 * Every choice of the planner that {@code millrace.sql.semantics} decides. The choices about expressions are made by
 * {@link ExpressionAnalyzer}.
 */
public record Dialect(Semantics semantics, Map<String, Integer> aggregateLimits) {
    public static Dialect of(Settings settings) {
        Map<String, Integer> limits = new HashMap<>();
        Map.of("COLLECT_LIST", Setting.COLLECT_LIST_LIMIT, "COLLECT_SET", Setting.COLLECT_SET_LIMIT)
                .forEach((function, setting) -> settings.get(setting)
                        .map(Long::valueOf)
                        .filter(limit -> limit > 0 && limit < Integer.MAX_VALUE)
                        .ifPresent(limit -> limits.put(function, limit.intValue())));
        return new Dialect(
                settings.is(Setting.SEMANTICS, "standard") ? Semantics.STANDARD : Semantics.KSQL, Map.copyOf(limits));
    }

    public ExpressionAnalyzer expressions(Catalog catalog) {
        return new ExpressionAnalyzer(
                catalog.functions(), new TypeResolver(catalog.types()), semantics, aggregateLimits);
    }

    /** Whether OR REPLACE refuses all that ksqlDB refuses, even where the stored state would keep its meaning. */
    public boolean restrictsReplacements() {
        return semantics == Semantics.KSQL;
    }

    /** Whether any replacement brings a table's topic up to date. If not, only new columns of ungrouped rows do. */
    public boolean republishesReplacedTables() {
        return semantics == Semantics.STANDARD;
    }

    /** Whether a DELIMITED value quotes fields that need no quotes, such as a leading negative number. */
    public boolean quotesEagerly() {
        return semantics == Semantics.KSQL;
    }

    /** Whether a query in ksqlDB's own syntax is refused where ksqlDB holds it to be wrong. */
    boolean refusesAsKsqlDb() {
        return semantics == Semantics.KSQL;
    }

    /** Whether NULL makes IN unknown, instead of false. */
    boolean comparesNullAsUnknown() {
        return semantics == Semantics.STANDARD;
    }

    /** Whether a group stays in the result once every row of a table has left it. */
    boolean keepsEmptiedGroups() {
        return semantics == Semantics.KSQL;
    }

    /** Whether COLLECT_LIST over a table lists values as they came, instead of in order. */
    boolean listsTableRowsByArrival() {
        return semantics == Semantics.KSQL;
    }

    /** Whether a row with a NULL grouping value is skipped instead of forming a group. */
    boolean dropsNullGroups() {
        return semantics == Semantics.KSQL;
    }

    /**
     * Whether a later join on the key of a LEFT-joined table uses the value that was looked up, even for a row that
     * found no match and so has NULL there.
     */
    boolean joinsOnKeyOfMissingRow() {
        return semantics == Semantics.KSQL;
    }

    /** When an outer join of streams emits a row without a match. */
    Within.Padding padding(boolean hasGrace) {
        if (semantics != Semantics.KSQL) {
            return Within.Padding.AFTER_GRACE;
        }
        return hasGrace ? Within.Padding.AFTER_GRACE_UNLESS_LATE : Within.Padding.AT_ONCE;
    }

    /** Whether the bounds of {@code WITHIN (before, after)} are counted from the right row in a RIGHT JOIN. */
    boolean measuresRightJoinFromRight() {
        return semantics == Semantics.KSQL;
    }

    /** Whether a join of tables sends a tombstone for a row that is gone already, or never had a match. */
    boolean repeatsDeletes() {
        return semantics == Semantics.KSQL;
    }

    /** Whether {@code *} over a join with PARTITION BY also stands for each source's pseudo columns. */
    boolean starsPseudoColumnsOfRekeyedJoin() {
        return semantics == Semantics.KSQL;
    }

    /** Whether a windowed aggregate over a join must write {@code alias.WINDOWSTART}. */
    boolean qualifiesWindowBoundsInJoins() {
        return semantics == Semantics.KSQL;
    }

    /** Whether {@code ON a.x = a.y} is taken for a slip, rather than for a join of every pair of rows. */
    boolean refusesOneSidedEquality() {
        return semantics == Semantics.KSQL;
    }

    /** Whether each constant in a pull query's {@code key IN (...)} must be a value that the key could hold. */
    boolean checksLookupKeys() {
        return semantics == Semantics.KSQL;
    }
}
