package io.millrace.planner.plan;

import java.util.List;
import java.util.stream.Stream;

/** A node of the relational tree. Columns are addressed by position; names are for display. */
public sealed interface PlanNode
        permits Scan,
                TableRead,
                GivenRows,
                Collect,
                FiniteJoin,
                Receive,
                Filter,
                Project,
                Aggregate,
                Rank,
                Over,
                Changes,
                Join,
                Union,
                Numbered,
                ForeignKeyStep,
                Unnest,
                ProcessorCall,
                Await,
                Materialize,
                Repartition,
                Sink {
    Traits traits();

    List<PlanNode> inputs();

    /** The same node over other inputs, given in the order of {@link #inputs()}. */
    PlanNode withInputs(List<PlanNode> inputs);

    <R> R accept(PlanVisitor<R> visitor);

    /** This node and all below it, parents first and left to right. */
    default Stream<PlanNode> walk() {
        return Stream.concat(Stream.of(this), inputs().stream().flatMap(PlanNode::walk));
    }

    /** False for a filter or projection that may treat the same row differently the next time. */
    default boolean isDeterministic() {
        return true;
    }

    /** Whether it acts when its input's event time passes. */
    default boolean goesByTime() {
        return false;
    }

    /** Whether the time of its output is not that of its input, because it holds rows back or gives them new times. */
    default boolean hasOwnClock() {
        return false;
    }
}
