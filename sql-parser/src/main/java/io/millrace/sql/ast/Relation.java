package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a query reads. Joins nest to the left. */
public sealed interface Relation {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of node. */
    interface Visitor<R> {
        R named(Named node);

        R derived(Derived node);

        R function(Function node);

        R setOperation(SetOperation node);

        R nothing(Nothing node);

        R join(Join node);
    }

    /** A stream, table, view or common table: {@code name [FOR SYSTEM_TIME AS OF asOf] [AS alias]}. */
    record Named(
            Identifier name,
            @Nullable Expression asOf,
            @Nullable Identifier alias,
            Span span) implements Relation {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.named(this);
        }
    }

    /** {@code (query) [AS alias [(columns)]]}. */
    record Derived(Query query, @Nullable Identifier alias, List<Identifier> columns, Span span) implements Relation {
        public Derived {
            columns = List.copyOf(columns);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.derived(this);
        }
    }

    /** {@code name([TABLE table PARTITION BY partitionBy,] arguments) [AS alias]}. */
    record Function(
            Identifier name,
            @Nullable Relation table,
            List<Identifier> partitionBy,
            List<Expression> arguments,
            @Nullable Identifier alias,
            Span span)
            implements Relation {
        public Function {
            partitionBy = List.copyOf(partitionBy);
            arguments = List.copyOf(arguments);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.function(this);
        }
    }

    /** Two or more queries joined by one operator. It is only ever the FROM of a {@code SELECT *} that holds the clauses
     * written after the last of them. */
    record SetOperation(SetOperation.Kind kind, boolean all, List<Query> operands, Span span) implements Relation {
        public SetOperation {
            operands = List.copyOf(operands);
        }

        public enum Kind {
            UNION,
            INTERSECT,
            EXCEPT
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.setOperation(this);
        }
    }

    /** What a SELECT without FROM reads: one row with no columns. */
    record Nothing(Span span) implements Relation {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.nothing(this);
        }
    }

    /** {@code left JOIN right [WITHIN ...] ON condition/USING (using)}. A comma or CROSS JOIN is INNER with neither. */
    record Join(
            Kind kind,
            Relation left,
            Relation right,
            @Nullable Within within,
            @Nullable Expression condition,
            List<Identifier> using,
            Span span)
            implements Relation {
        public Join {
            using = List.copyOf(using);
        }

        public enum Kind {
            INNER,
            LEFT,
            RIGHT,
            FULL
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.join(this);
        }
    }

    /** {@code WITHIN (before, after)}; with a single interval, both are that one. */
    record Within(Interval before, Interval after, @Nullable Interval grace, Span span) {}
}
