package io.millrace.planner;

import io.millrace.planner.Action.Connector;
import io.millrace.planner.Action.Connector.Verb;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Plans the statements that go to Kafka Connect, which is the judge of a connector's properties. */
final class ConnectorStatements {
    private static final String CLASS = "connector.class";

    private ConnectorStatements() {}

    static Action create(Statement.CreateConnector statement) {
        Map<String, String> config = new LinkedHashMap<>();
        for (Property property : statement.properties()) {
            Expression.Literal value = property.value();
            String name = property.name().name();
            if (value instanceof Expression.NullLiteral) {
                continue;
            }
            if (config.put(
                            name,
                            value instanceof Expression.StringLiteral text ? text.value() : SqlPrinter.print(value))
                    != null) {
                throw SqlException.at(property.name().span(), ErrorCode.INVALID_PROPERTY)
                        .because("property %s is given twice", name);
            }
        }
        if (!config.containsKey(CLASS)) {
            throw SqlException.at(statement.name().span(), ErrorCode.INVALID_PROPERTY)
                    .because("a connector needs the property '%s'", CLASS)
                    .hint("SHOW CONNECTOR PLUGINS lists the classes.");
        }
        return new Connector(
                Verb.CREATE,
                statement.name().name(),
                statement.source() ? "source" : "sink",
                config,
                statement.ifNotExists());
    }

    static Action drop(Statement.DropConnector statement) {
        return new Connector(Verb.DROP, statement.name().name(), "", Map.of(), statement.ifExists());
    }

    static Action describe(Statement.DescribeConnector statement) {
        return new Connector(Verb.DESCRIBE, statement.name().name(), "", Map.of(), false);
    }

    static Action list(String type) {
        return new Connector(Verb.LIST, "", type, Map.of(), false);
    }

    static Action listPlugins() {
        return new Connector(Verb.LIST_PLUGINS, "", "", Map.of(), false);
    }
}
