package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.List;

/** A type as written. Names, and the bounds of a decimal, are checked by the planner. */
public sealed interface DataType {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of node. */
    interface Visitor<R> {
        R named(Named node);

        R decimal(Decimal node);

        R arrayOf(ArrayOf node);

        R mapOf(MapOf node);

        R structOf(StructOf node);
    }

    /** A primitive type or one made by CREATE TYPE. The length in {@code VARCHAR(10)} is dropped. */
    record Named(Identifier name, Span span) implements DataType {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.named(this);
        }
    }

    /** {@code DECIMAL(precision, scale)}. */
    record Decimal(int precision, int scale, Span span) implements DataType {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.decimal(this);
        }
    }

    /** {@code ARRAY<element>} or {@code element ARRAY}. */
    record ArrayOf(DataType element, Span span) implements DataType {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.arrayOf(this);
        }
    }

    /** {@code MAP<key, value>}. */
    record MapOf(DataType key, DataType value, Span span) implements DataType {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.mapOf(this);
        }
    }

    /** {@code STRUCT<name type, ...>}. */
    record StructOf(List<Field> fields, Span span) implements DataType {
        public StructOf {
            fields = List.copyOf(fields);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.structOf(this);
        }
    }

    /** One field of a struct type. */
    record Field(Identifier name, DataType type) {}
}
