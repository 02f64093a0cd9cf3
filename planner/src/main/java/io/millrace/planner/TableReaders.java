package io.millrace.planner;

import io.millrace.planner.analyze.Scans;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.rule.Optimizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The queries that do nothing but keep a table readable from its own topic. */
final class TableReaders {
    private TableReaders() {}

    static PersistentQuery query(Source table, int partitions, Catalog catalog) {
        Materialize rows = new Materialize(
                Scans.declaredColumns(table, partitions), table.handling().ttlMillis());
        int number = catalog.nextQueryNumber();
        return new PersistentQuery(
                "CST_" + table.name().toUpperCase(Locale.ROOT) + "_" + number,
                number,
                table.isReadOnly() ? PersistentQuery.Kind.SOURCE_TABLE : PersistentQuery.Kind.HIDDEN,
                table.sql(),
                List.of(table.name()),
                table.name(),
                Optimizer.staged(rows, true),
                Map.of());
    }
}
