package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import org.jspecify.annotations.Nullable;

/** What a query reads. Joins nest to the left. */
public sealed interface Relation {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of node. */
    interface Visitor<R> {
        R named(Named node);

        R join(Join node);
    }

    /** A stream or table. */
    record Named(Identifier name, @Nullable Identifier alias, Span span) implements Relation {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.named(this);
        }
    }

    /** {@code left JOIN right [WITHIN ...] ON condition}. */
    record Join(
            Kind kind,
            Relation left,
            Relation right,
            @Nullable Within within,
            Expression condition,
            Span span) implements Relation {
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
