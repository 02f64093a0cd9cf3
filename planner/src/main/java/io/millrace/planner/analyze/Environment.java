package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Query;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What every SELECT of one statement shares, and the common tables that one of them can name. */
final class Environment {
    /** Each mention of a view or common table is planned anew, so a few lines could otherwise make a huge plan. */
    private static final int MAX_READS = 64;

    private static final int MAX_DEPTH = 48;

    /** Decides how a source is read. */
    interface Leaves {
        /** A table is looked up when it only supplies matches for other rows. */
        PlanNode read(Source source, boolean lookedUp);
    }

    /** A query of a WITH clause, and the names that it can use. */
    record CommonTable(Query.CommonTable written, Environment environment) {}

    /** What the statement has used so far. */
    private static final class Usage {
        final List<Source> sources = new ArrayList<>();
        final Set<String> views = new LinkedHashSet<>();
        int reads;
        int subqueries;
    }

    private record Shared(
            Catalog catalog,
            Settings settings,
            Dialect dialect,
            ExpressionAnalyzer expressions,
            Leaves leaves,
            boolean prefersTables,
            @Nullable Map<String, List<SqlType.Column>> systemTables,
            Usage usage) {}

    private final Shared shared;
    private final @Nullable CommonTable innermost;
    private final boolean lookedUp;
    private final int depth;

    Environment(Catalog catalog, Settings settings, Leaves leaves) {
        this(catalog, settings, leaves, false);
    }

    /** With {@code prefersTables}, OVER and deduplication give a table even where they could give a stream. */
    Environment(Catalog catalog, Settings settings, Leaves leaves, boolean prefersTables) {
        this(catalog, settings, leaves, prefersTables, null);
    }

    /** {@code systemTables} is set just for a pull query, and has their columns by name. */
    Environment(
            Catalog catalog,
            Settings settings,
            Leaves leaves,
            boolean prefersTables,
            @Nullable Map<String, List<SqlType.Column>> systemTables) {
        this(
                new Shared(
                        catalog,
                        settings,
                        Dialect.of(settings),
                        Dialect.of(settings).expressions(catalog),
                        leaves,
                        prefersTables,
                        systemTables,
                        new Usage()),
                null,
                false,
                0);
    }

    private Environment(Shared shared, @Nullable CommonTable innermost, boolean lookedUp, int depth) {
        this.shared = shared;
        this.innermost = innermost;
        this.lookedUp = lookedUp;
        this.depth = depth;
    }

    Catalog catalog() {
        return shared.catalog();
    }

    Settings settings() {
        return shared.settings();
    }

    boolean prefersTables() {
        return shared.prefersTables();
    }

    Dialect dialect() {
        return shared.dialect();
    }

    ExpressionAnalyzer expressions() {
        return shared.expressions();
    }

    /** Whether every input ends, as in a pull query. No row then changes, and each subquery gives a stream. */
    boolean isFinite() {
        return shared.systemTables() != null;
    }

    /** A stream or table of the same name hides it. */
    Optional<GivenRows> systemTable(String name) {
        return Optional.ofNullable(shared.systemTables())
                .map(tables -> tables.get(name))
                .filter(columns -> catalog().source(name).isEmpty())
                .map(columns -> new GivenRows(name, columns));
    }

    /** Each common table can use those before it. */
    Environment with(List<Query.CommonTable> tables) {
        Set<String> names = new HashSet<>();
        Environment environment = this;
        for (Query.CommonTable table : tables) {
            if (!names.add(table.name().name())) {
                throw SqlException.at(table.name().span(), ErrorCode.DUPLICATE_NAME)
                        .because("WITH names %s twice", table.name().name());
            }
            environment = new Environment(shared, new CommonTable(table, environment), lookedUp, depth);
        }
        return environment;
    }

    Optional<CommonTable> commonTable(String name) {
        CommonTable table = innermost;
        while (table != null && !table.written().name().name().equals(name)) {
            table = table.environment().innermost;
        }
        return Optional.ofNullable(table);
    }

    /** For what only supplies matches for other rows. */
    Environment lookingUp() {
        return new Environment(shared, innermost, true, depth);
    }

    /** For a query inside this one, which knows the common tables of {@code names}, if any. */
    Environment nested(@Nullable Environment names, Span span) {
        if (depth == MAX_DEPTH) {
            throw SqlException.at(span, ErrorCode.LIMIT_EXCEEDED)
                    .because("subqueries, common tables and views can be nested %d deep", MAX_DEPTH);
        }
        shared.usage().subqueries++;
        return new Environment(shared, names == null ? null : names.innermost, lookedUp, depth + 1);
    }

    PlanNode read(Source source, Span span) {
        countRead(span);
        shared.usage().sources.add(source);
        PlanNode leaf = shared.leaves().read(source, lookedUp && source.isTable());
        long ttlMillis = source.handling().ttlMillis();
        return ttlMillis > 0 && leaf instanceof Scan && source.isTable() ? new Materialize(leaf, ttlMillis) : leaf;
    }

    void countRead(Span span) {
        if (++shared.usage().reads > MAX_READS) {
            throw SqlException.at(span, ErrorCode.LIMIT_EXCEEDED)
                    .because(
                            "a query can read %d streams and tables, counting each mention in its views and common tables",
                            MAX_READS);
        }
    }

    /** Counts the sources of a plan that is used a second time. */
    void readAgain(PlanNode plan, Span span) {
        new Stage(plan).leaves().forEach(leaf -> countRead(span));
    }

    /** A pull query goes on with the final rows of a table, not with its changes. */
    PlanNode settled(PlanNode node) {
        return isFinite() && node.traits().table() ? new Collect(node, List.of(), 0, Collect.ALL) : node;
    }

    void useView(String name) {
        shared.usage().views.add(name);
    }

    /** In the order of their first mention. */
    List<Source> sources() {
        return shared.usage().sources.stream().distinct().toList();
    }

    List<String> views() {
        return List.copyOf(shared.usage().views);
    }

    int subqueries() {
        return shared.usage().subqueries;
    }
}
