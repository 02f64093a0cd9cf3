package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement as written. An absent clause is null, or an empty list. */
public sealed interface Statement {
    Span span();

    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of node. */
    interface Visitor<R> {
        R createSource(CreateSource node);

        R createAsSelect(CreateAsSelect node);

        R insertSelect(InsertSelect node);

        R insertValues(InsertValues node);

        R select(Select node);

        R delete(Delete node);

        R update(Update node);

        R createView(CreateView node);

        R dropView(DropView node);

        R createFunction(CreateFunction node);

        R dropFunction(DropFunction node);

        R dropSource(DropSource node);

        R alterSource(AlterSource node);

        R createType(CreateType node);

        R dropType(DropType node);

        R controlQuery(ControlQuery node);

        R show(Show node);

        R describeSource(DescribeSource node);

        R describeSources(DescribeSources node);

        R describeFunction(DescribeFunction node);

        R explainQuery(ExplainQuery node);

        R explain(Explain node);

        R print(Print node);

        R setProperty(SetProperty node);

        R unsetProperty(UnsetProperty node);

        R alterSystem(AlterSystem node);

        R define(Define node);

        R undefine(Undefine node);

        R runScript(RunScript node);

        R createConnector(CreateConnector node);

        R dropConnector(DropConnector node);

        R describeConnector(DescribeConnector node);

        R assertTopic(AssertTopic node);

        R assertSchema(AssertSchema node);

        R assertValues(AssertValues node);

        R assertTombstone(AssertTombstone node);

        R assertSource(AssertSource node);
    }

    /** {@code CREATE [OR REPLACE] [SOURCE] STREAM/TABLE name [(columns)] WITH (...)}; SOURCE makes it read-only. */
    record CreateSource(
            SourceKind kind,
            Identifier name,
            List<ColumnDefinition> columns,
            List<Property> properties,
            boolean orReplace,
            boolean ifNotExists,
            boolean readOnly,
            Span span)
            implements Statement {
        public CreateSource {
            columns = List.copyOf(columns);
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createSource(this);
        }
    }

    /** {@code CREATE [OR REPLACE] STREAM/TABLE name [WITH (...)] AS query}. */
    record CreateAsSelect(
            SourceKind kind,
            Identifier name,
            List<Property> properties,
            Query query,
            boolean orReplace,
            boolean ifNotExists,
            Span span)
            implements Statement {
        public CreateAsSelect {
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createAsSelect(this);
        }
    }

    /** {@code INSERT INTO target [WITH (...)] query}. */
    record InsertSelect(Identifier target, List<Property> properties, Query query, Span span) implements Statement {
        public InsertSelect {
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.insertSelect(this);
        }
    }

    /** {@code INSERT INTO target [(columns)] VALUES (values)}. */
    record InsertValues(Identifier target, List<Identifier> columns, List<Expression> values, Span span)
            implements Statement {
        public InsertValues {
            columns = List.copyOf(columns);
            values = List.copyOf(values);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.insertValues(this);
        }
    }

    /** A push or pull query. */
    record Select(Query query, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.select(this);
        }
    }

    /** {@code DELETE FROM target [WHERE where]}. */
    record Delete(Identifier target, @Nullable Expression where, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.delete(this);
        }
    }

    /** {@code UPDATE target SET column = value, ... [WHERE where]}. */
    record Update(
            Identifier target,
            List<Assignment> assignments,
            @Nullable Expression where,
            Span span) implements Statement {
        public Update {
            assignments = List.copyOf(assignments);
        }

        public record Assignment(Identifier column, Expression value) {}

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.update(this);
        }
    }

    /** {@code CREATE [OR REPLACE] VIEW [IF NOT EXISTS] name [(columns)] AS query}. */
    record CreateView(
            Identifier name, List<Identifier> columns, Query query, boolean orReplace, boolean ifNotExists, Span span)
            implements Statement {
        public CreateView {
            columns = List.copyOf(columns);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createView(this);
        }
    }

    /** {@code CREATE [OR REPLACE] FUNCTION [IF NOT EXISTS] name (parameters) RETURNS result RETURN body}. */
    record CreateFunction(
            Identifier name,
            List<DataType.Field> parameters,
            DataType result,
            Expression body,
            boolean orReplace,
            boolean ifNotExists,
            Span span)
            implements Statement {
        public CreateFunction {
            parameters = List.copyOf(parameters);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createFunction(this);
        }
    }

    /** {@code DROP FUNCTION [IF EXISTS] name}. */
    record DropFunction(Identifier name, boolean ifExists, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropFunction(this);
        }
    }

    /** {@code DROP VIEW [IF EXISTS] name}. */
    record DropView(Identifier name, boolean ifExists, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropView(this);
        }
    }

    /** {@code DROP STREAM/TABLE [IF EXISTS] name [DELETE TOPIC]}. */
    record DropSource(SourceKind kind, Identifier name, boolean ifExists, boolean deleteTopic, Span span)
            implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropSource(this);
        }
    }

    /** {@code ALTER STREAM/TABLE name ADD COLUMN ...}. */
    record AlterSource(SourceKind kind, Identifier name, List<ColumnDefinition> addedColumns, Span span)
            implements Statement {
        public AlterSource {
            addedColumns = List.copyOf(addedColumns);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.alterSource(this);
        }
    }

    /** {@code CREATE TYPE [IF NOT EXISTS] name AS type}. */
    record CreateType(Identifier name, DataType type, boolean ifNotExists, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createType(this);
        }
    }

    /** {@code DROP TYPE [IF EXISTS] name}. */
    record DropType(Identifier name, boolean ifExists, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropType(this);
        }
    }

    /** {@code TERMINATE}, {@code PAUSE} or {@code RESUME}; no id means ALL. */
    record ControlQuery(Action action, @Nullable Identifier queryId, Span span) implements Statement {
        public enum Action {
            TERMINATE,
            PAUSE,
            RESUME
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.controlQuery(this);
        }
    }

    /** {@code SHOW} or {@code LIST}. */
    record Show(Subject subject, boolean extended, Span span) implements Statement {
        /** Each name is the words that follow SHOW. */
        public enum Subject {
            STREAMS,
            TABLES,
            QUERIES,
            TOPICS,
            ALL_TOPICS,
            CATALOG,
            VIEWS,
            FUNCTIONS,
            TYPES,
            PROPERTIES,
            VARIABLES,
            CONNECTORS,
            SOURCE_CONNECTORS,
            SINK_CONNECTORS,
            CONNECTOR_PLUGINS
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.show(this);
        }
    }

    /** {@code DESCRIBE name [EXTENDED]}. */
    record DescribeSource(Identifier name, boolean extended, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeSource(this);
        }
    }

    /** {@code DESCRIBE STREAMS/TABLES [EXTENDED]}. */
    record DescribeSources(SourceKind kind, boolean extended, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeSources(this);
        }
    }

    /** {@code DESCRIBE FUNCTION name}. */
    record DescribeFunction(Identifier name, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeFunction(this);
        }
    }

    /** {@code EXPLAIN queryId}. */
    record ExplainQuery(Identifier queryId, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.explainQuery(this);
        }
    }

    /** {@code EXPLAIN statement}. */
    record Explain(Statement statement, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.explain(this);
        }
    }

    /** {@code PRINT topic [FROM BEGINNING] [INTERVAL n] [LIMIT n]}. The interval is 1 if not given. */
    record Print(
            String topic,
            boolean fromBeginning,
            int interval,
            @Nullable Integer limit,
            Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.print(this);
        }
    }

    /** {@code SET 'name'='value'}. */
    record SetProperty(String name, String value, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.setProperty(this);
        }
    }

    /** {@code UNSET 'name'}. */
    record UnsetProperty(String name, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.unsetProperty(this);
        }
    }

    /** {@code ALTER SYSTEM 'name'='value'}. */
    record AlterSystem(String name, String value, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.alterSystem(this);
        }
    }

    /** {@code DEFINE name='value'}. The name is as written; variables are matched ignoring case. */
    record Define(String name, String value, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.define(this);
        }
    }

    /** {@code UNDEFINE name}. */
    record Undefine(String name, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.undefine(this);
        }
    }

    /** {@code RUN SCRIPT 'path'}. */
    record RunScript(String path, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.runScript(this);
        }
    }

    /** {@code CREATE SOURCE/SINK CONNECTOR [IF NOT EXISTS] name WITH (...)}. */
    record CreateConnector(Identifier name, boolean source, List<Property> properties, boolean ifNotExists, Span span)
            implements Statement {
        public CreateConnector {
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.createConnector(this);
        }
    }

    /** {@code DROP CONNECTOR [IF EXISTS] name}. */
    record DropConnector(Identifier name, boolean ifExists, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropConnector(this);
        }
    }

    /** {@code DESCRIBE CONNECTOR name}. */
    record DescribeConnector(Identifier name, Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeConnector(this);
        }
    }

    /** {@code ASSERT [NOT EXISTS] TOPIC topic [WITH (...)] [TIMEOUT ...]}. */
    record AssertTopic(
            String topic,
            boolean exists,
            List<Property> properties,
            @Nullable Interval timeout,
            Span span) implements Statement {
        public AssertTopic {
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertTopic(this);
        }
    }

    /** {@code ASSERT [NOT EXISTS] SCHEMA [SUBJECT s] [ID n] [TIMEOUT ...]}; it has a subject, an id or both. */
    record AssertSchema(
            @Nullable String subject,
            @Nullable Integer id,
            boolean exists,
            @Nullable Interval timeout,
            Span span) implements Statement {

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertSchema(this);
        }
    }

    /** {@code ASSERT VALUES source [(columns)] VALUES (values)}. */
    record AssertValues(Identifier source, List<Identifier> columns, List<Expression> values, Span span)
            implements Statement {
        public AssertValues {
            columns = List.copyOf(columns);
            values = List.copyOf(values);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertValues(this);
        }
    }

    /** {@code ASSERT NULL VALUES source [(columns)] KEY (values)}. */
    record AssertTombstone(Identifier source, List<Identifier> columns, List<Expression> values, Span span)
            implements Statement {
        public AssertTombstone {
            columns = List.copyOf(columns);
            values = List.copyOf(values);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertTombstone(this);
        }
    }

    /** {@code ASSERT STREAM/TABLE name [(columns)] [WITH (...)]}. */
    record AssertSource(
            SourceKind kind, Identifier name, List<ColumnDefinition> columns, List<Property> properties, Span span)
            implements Statement {
        public AssertSource {
            columns = List.copyOf(columns);
            properties = List.copyOf(properties);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertSource(this);
        }
    }
}
