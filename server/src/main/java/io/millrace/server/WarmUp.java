package io.millrace.server;

import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.Topics;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Loads the parser, the planner and the stored form of plans, so that the first statement need not. */
final class WarmUp {
    private static final String SCRIPT = """
            CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
            CREATE TABLE t AS SELECT v, COUNT(*) AS n FROM s WHERE v > 0 GROUP BY v;
            SELECT * FROM t WHERE v = 1;
            """;

    private WarmUp() {}

    static void run() {
        Catalog catalog = Catalog.EMPTY;
        Topics topics = topic -> topic.equals("s") ? Optional.of(new Topics.Description(2, 1, -1)) : Optional.empty();
        for (ParsedStatement parsed : SqlParser.parse(SCRIPT)) {
            if (Planner.plan(parsed.statement(), catalog, topics, Settings.DEFAULTS)
                    instanceof Action.ChangeCatalog action) {
                for (CatalogChange change : action.changes()) {
                    catalog = catalog.apply(throughJson(change));
                }
            }
        }
    }

    private static CatalogChange throughJson(CatalogChange change) {
        try {
            return PlanJson.read(PlanJson.write(change), CatalogChange.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
