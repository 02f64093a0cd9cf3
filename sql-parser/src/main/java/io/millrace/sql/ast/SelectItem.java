package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import org.jspecify.annotations.Nullable;

/** One item of a SELECT list. */
public sealed interface SelectItem {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of node. */
    interface Visitor<R> {
        R single(Single node);

        R allColumns(AllColumns node);

        R allFields(AllFields node);
    }

    /** {@code expression [AS alias]}. */
    record Single(Expression expression, @Nullable Identifier alias, Span span) implements SelectItem {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.single(this);
        }
    }

    /** {@code *} or {@code source.*}. */
    record AllColumns(@Nullable Identifier source, Span span) implements SelectItem {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.allColumns(this);
        }
    }

    /** {@code struct->*}. */
    record AllFields(Expression struct, Span span) implements SelectItem {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.allFields(this);
        }
    }
}
