package io.millrace.planner.plan;

/** Covers every kind of plan node, so that a new kind fails compilation wherever it is unhandled. */
public interface PlanVisitor<R> {
    R scan(Scan node);

    R tableRead(TableRead node);

    R givenRows(GivenRows node);

    R collect(Collect node);

    R finiteJoin(FiniteJoin node);

    R receive(Receive node);

    R filter(Filter node);

    R project(Project node);

    R aggregate(Aggregate node);

    R rank(Rank node);

    R over(Over node);

    R changes(Changes node);

    R join(Join node);

    R union(Union node);

    R numbered(Numbered node);

    R foreignKeyStep(ForeignKeyStep node);

    R unnest(Unnest node);

    R processorCall(ProcessorCall node);

    R await(Await node);

    R materialize(Materialize node);

    R repartition(Repartition node);

    R sink(Sink node);
}
