package io.millrace.planner.catalog;

import io.millrace.planner.plan.StagedPlan;
import java.util.List;
import java.util.Map;

/**
 * A query that runs until it is terminated or its sink is dropped.
 *
 * @param number positive, and never reused in a cluster
 * @param sources the streams and tables it reads, left to right
 * @param sink the stream or table it writes, or the table it keeps readable
 * @param settings the overrides that were in force when it was created
 */
public record PersistentQuery(
        String id,
        int number,
        Kind kind,
        String sql,
        List<String> sources,
        String sink,
        StagedPlan plan,
        Map<String, String> settings) {

    public PersistentQuery {
        sources = List.copyOf(sources);
        settings = Map.copyOf(settings);
    }

    public enum Kind {
        /** CREATE ... AS SELECT. */
        CREATE_AS,
        /** INSERT INTO ... SELECT. */
        INSERT,
        /** Keeps a SOURCE TABLE readable. It is listed, but stops only with its table. */
        SOURCE_TABLE,
        /** Keeps any other table readable. It is never listed, and stops with its table. */
        HIDDEN
    }

    /** Whether it writes to the topic of its sink, instead of only keeping the sink readable. */
    public boolean writes() {
        return kind == Kind.CREATE_AS || kind == Kind.INSERT;
    }

    /** This query under the id and number of the one that it replaces. */
    public PersistentQuery inPlaceOf(PersistentQuery old, StagedPlan checkedPlan) {
        return new PersistentQuery(old.id, old.number, kind, sql, sources, sink, checkedPlan, settings);
    }
}
