package io.millrace.runtime.engine;

import io.millrace.planner.Action;
import io.millrace.planner.Action.ChangeCatalog;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.connect.Connect;
import io.millrace.runtime.engine.CatalogWriter.Written;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.registry.SchemaView;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs scripts of any statements but SELECT. A script is first tried whole, so that wrong SQL changes nothing. */
final class Scripts {
    private final CommandLog log;
    private final Topics topics;
    private final CatalogWriter writer;
    private final Inserts inserts;
    private final TransientQueries queries;
    private final Planning planning;

    /** Decides what a statement means, as {@link Planner#plan} does. */
    interface Planning {
        Action plan(Statement statement, Catalog catalog, TopicView topics, Settings settings);
    }

    Scripts(
            CommandLog log,
            Topics topics,
            CatalogWriter writer,
            Inserts inserts,
            TransientQueries queries,
            Planning planning) {
        this.log = log;
        this.topics = topics;
        this.writer = writer;
        this.inserts = inserts;
        this.queries = queries;
        this.planning = planning;
    }

    void run(List<ParsedStatement> script, Session initial, Consumer<Outcome> onOutcome) {
        if (script.size() > 1) { // One statement is checked before it acts anyway.
            rehearse(script, initial);
        }
        Performance performance = new Performance(initial);
        forEach(script, statement -> onOutcome.accept(performance.run(statement)));
    }

    void rehearse(List<ParsedStatement> script, Session initial) {
        forEach(script, new Rehearsal(log.state(), initial)::run);
    }

    private static void forEach(List<ParsedStatement> script, Consumer<ParsedStatement> step) {
        for (ParsedStatement statement : script) {
            try {
                step.accept(statement);
            } catch (SqlException e) {
                throw e.orAt(statement.span());
            }
        }
    }

    private static Session after(Action action, Session session) {
        if (action instanceof Action.ChangeSettings change) {
            return session.with(change.settings());
        }
        return action instanceof Action.SetVariable variable
                ? session.with(variable.name(), variable.value())
                : session;
    }

    private static EncodedRow encode(Action.InsertRow insert) {
        return RowEncoder.encode(insert, System.currentTimeMillis());
    }

    /** Plans each statement against what the earlier ones would have made. */
    private final class Rehearsal {
        private final TopicView view;
        private Catalog catalog;
        private Session session;

        Rehearsal(ClusterState state, Session session) {
            this.view = queries.view(state);
            this.catalog = state.catalog();
            this.session = session;
        }

        void run(ParsedStatement statement) {
            Action action = planning.plan(statement.statement(), catalog, view, session.settings());
            session = after(action, session);
            if (action instanceof ChangeCatalog change) {
                topics.rehearse(Provisioner.userTopics(change));
                SchemaView.doomed(change, catalog).forEach(view.schemas()::imagineDeleted);
                catalog = catalog.apply(change.changes());
                view.imagine(change);
            } else if (action instanceof Action.InsertRow insert) {
                encode(insert);
                String topic = insert.target().topic();
                if (view.describe(topic).isEmpty()) {
                    throw Topics.missing(topic);
                }
            } else if (action instanceof Action.StopPushQuery stop && !queries.isOpen(stop.id())) {
                throw noQuery(stop.id());
            }
        }
    }

    private static SqlException noQuery(String id) {
        return SqlException.of(ErrorCode.QUERY_NOT_FOUND)
                .because("no query with id %s runs on this node", id)
                .hint("SHOW QUERIES lists those that do.");
    }

    private final class Performance {
        private Session session;

        Performance(Session session) {
            this.session = session;
        }

        Outcome run(ParsedStatement statement) {
            Draft draft = new Draft(statement, session, log.state());
            Action action = draft.action;
            long sequenceNumber = draft.state.offset();
            int rowsWritten = action instanceof Action.InsertRow ? 1 : 0;
            if (action instanceof ChangeCatalog) {
                String caveat = reuseOfTopic(draft);
                Written written = writer.write(draft::revise);
                sequenceNumber = written.offset();
                action = draft.action instanceof ChangeCatalog change
                        ? report(change, written, caveat + deleteSubjects(change, draft.state))
                        : draft.action;
            } else if (action instanceof Action.InsertRow insert) {
                inserts.into(insert.target(), topics).write(List.of(encode(insert)));
            } else if (action instanceof Action.Connector request) {
                action = new Connect(session.settings()).perform(request);
            } else if (action instanceof Action.ChangeRows change) {
                TopicWriter target = inserts.into(change.target(), topics);
                List<EncodedRow> rows =
                        new RowChanges(change, System.currentTimeMillis()).of(queries.open(statement, change, session));
                target.write(rows);
                rowsWritten = rows.size();
            } else if (action instanceof Action.AssertTopic assertion) {
                await(assertion);
            } else if (action instanceof Action.AssertSchema assertion) {
                if (!Waiting.until(
                        assertion.timeout(),
                        () -> topics.registry().has(assertion.subject(), assertion.id()) == assertion.exists())) {
                    throw assertion.failure();
                }
            } else if (action instanceof Action.StopPushQuery stop && !queries.stop(stop.id())) {
                throw noQuery(stop.id());
            } else if (action instanceof Action.SetVariable variable
                    && variable.value() == null
                    && !session.variables().containsKey(variable.name())) {
                action = new Action.Warn("Cannot undefine variable `" + variable.name() + "` which was never defined");
            }
            session = after(action, session);
            return new Outcome(statement, action, draft.state, session, sequenceNumber, rowsWritten);
        }

        private void await(Action.AssertTopic assertion) {
            Supplier<Optional<SqlException>> failure = () -> assertion.failure(new TopicView(topics, log.state()));
            if (!Waiting.until(assertion.timeout(), () -> failure.get().isEmpty())) {
                failure.get().ifPresent(error -> {
                    throw error;
                });
            }
        }

        /** Returns what the user must be told. The change has been made, so it does not fail. */
        private String deleteSubjects(ChangeCatalog change, ClusterState before) {
            try {
                SchemaView.doomed(change, before.catalog()).forEach(topics.registry()::delete);
                return "";
            } catch (SqlException e) {
                return " Its subjects could not be deleted: " + e.getMessage() + ".";
            }
        }

        /** Empty unless a new stream or table is to be written to a topic that has records, which become its first rows. */
        private String reuseOfTopic(Draft draft) {
            return (draft.action instanceof ChangeCatalog change
                            ? change.startedQuery()
                            : Optional.<PersistentQuery>empty())
                    .filter(query -> query.kind() == PersistentQuery.Kind.CREATE_AS
                            && draft.state.catalog().source(query.sink()).isEmpty())
                    .flatMap(query -> query.plan().lastStage().root() instanceof Sink sink
                            ? topics.find(sink.topic())
                            : Optional.empty())
                    .filter(topic -> !topics.startOffsets(topic.topicPartitions())
                            .equals(topics.endOffsets(topic.topicPartitions())))
                    .map(
                            topic -> ". Warning: topic " + topic.name()
                                    + " already holds records, and readers will find them before the query's own. To start empty, use DROP with DELETE TOPIC.")
                    .orElse("");
        }

        /** The change, with a message that owns up to what is still to come. */
        private ChangeCatalog report(ChangeCatalog change, Written written, String caveat) {
            String message = change.message() + caveat;
            if (!written.settled()) {
                message += " Not every task has acted on it yet; the rest goes on in the background.";
            } else if (!topics.describe(change.topicsToDelete()).isEmpty()) {
                message += " The topic still exists; the server's log says why if Kafka refused to delete it.";
            }
            return new ChangeCatalog(
                    change.changes(),
                    change.topicsToCreate(),
                    change.topicsToDelete(),
                    change.commandId(),
                    message,
                    change.sql());
        }
    }

    /** A statement's plan, and the state that it holds for. */
    private final class Draft {
        private final ParsedStatement statement;
        private final Session session;
        private ClusterState state;
        private Action action;

        Draft(ParsedStatement statement, Session session, ClusterState state) {
            this.statement = statement;
            this.session = session;
            this.state = state;
            this.action = plan();
        }

        Optional<ChangeCatalog> revise(ClusterState newest) {
            if (newest.offset() != state.offset()) {
                state = newest;
                action = plan();
            }
            return action instanceof ChangeCatalog change ? Optional.of(change) : Optional.empty();
        }

        private Action plan() {
            TopicView view = queries.view(state);
            return view.schemas()
                    .plan(() -> planning.plan(statement.statement(), state.catalog(), view, session.settings()));
        }
    }
}
