package io.millrace.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/** Plans statements one after another, carrying out their effect on a catalog and on imagined topics. */
public final class Script {
    private Catalog catalog = Catalog.EMPTY;
    private Topics topics = topic -> Optional.empty();
    private Settings settings = Settings.DEFAULTS;

    /** With a small shop declared. */
    public static Script shop() {
        Script script = new Script();
        script.run("""
                CREATE STREAM orders (id INT KEY, shop STRING, item STRING, qty INT, note STRING)
                  WITH (kafka_topic='orders', partitions=4, value_format='JSON');
                CREATE STREAM visits (shop STRING KEY, who STRING, place STRUCT<city STRING, who STRING>)
                  WITH (kafka_topic='visits', partitions=4, value_format='JSON');
                CREATE TABLE shops (shop STRING PRIMARY KEY, city STRING, staff INT, opened BIGINT)
                  WITH (kafka_topic='shops', partitions=4, value_format='JSON');
                CREATE TABLE items (name STRING PRIMARY KEY, price DECIMAL(6, 2))
                  WITH (kafka_topic='items', partitions=2, format='JSON');
                """);
        return script;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Topics topics() {
        return topics;
    }

    public Script withTopic(String name, Topics.Description description) {
        Topics before = topics;
        topics = topic -> topic.equals(name) ? Optional.of(description) : before.describe(topic);
        return this;
    }

    /** The action of the last statement. */
    public Action run(String sql) {
        return run(SqlParser.parse(sql), false);
    }

    /** As a server runs its queries file. */
    public Action establish(String sql) {
        return run(StandingScript.prepare(SqlParser.parse(sql)), true);
    }

    private Action run(List<ParsedStatement> script, boolean standing) {
        Action action = null;
        for (ParsedStatement parsed : script) {
            action = standing
                    ? StandingScript.plan(parsed.statement(), catalog, topics, settings)
                    : Planner.plan(parsed.statement(), catalog, topics, settings);
            if (action instanceof Action.ChangeCatalog command) {
                apply(command);
            } else if (action instanceof Action.ChangeSettings change) {
                settings = change.settings();
            }
        }
        return action;
    }

    /** Takes each change through its stored form, as a server does. */
    public void apply(Action.ChangeCatalog command) {
        for (CatalogChange change : command.changes()) {
            try {
                CatalogChange stored = PlanJson.read(PlanJson.write(change), CatalogChange.class);
                assertThat(stored).isEqualTo(change);
                catalog = catalog.apply(stored);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        topics = topics.after(command);
    }

    public Action.ChangeCatalog command(String sql) {
        return (Action.ChangeCatalog) run(sql);
    }

    public Action.RunQuery query(String sql) {
        return (Action.RunQuery) run(sql);
    }

    public String explain(String sql) {
        return explanation(sql)[0];
    }

    /** What EXPLAIN says grows without bound. */
    public String growth(String sql) {
        String[] parts = explanation(sql);
        return parts.length == 1 ? "" : parts[1];
    }

    private String[] explanation(String sql) {
        return ((Action.Explain) run("EXPLAIN " + sql)).plan().split("State that grows without bound:\n", 2);
    }

    public SqlException error(String sql) {
        SqlException error = catchThrowableOfType(SqlException.class, () -> run(sql));
        assertThat(error).as("the error of %s", sql).isNotNull();
        return error;
    }

    public Source source(String name) {
        return catalog.source(name).orElseThrow();
    }
}
