package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.READ_ONLY;
import static io.millrace.sql.error.ErrorCode.TOPIC_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.WRONG_KIND;

import io.millrace.planner.analyze.Dialect;
import io.millrace.planner.analyze.QueryAnalyzer;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Locale;

/** All that a statement is planned against. */
record Context(Catalog catalog, Topics topics, Settings settings) {
    QueryAnalyzer queries() {
        return new QueryAnalyzer(catalog, settings, source -> topicOf(source).partitions());
    }

    ExpressionAnalyzer expressions() {
        return Dialect.of(settings).expressions(catalog);
    }

    /** With the statement's START_FROM and lengths of time, where it has them, in place of the session's. */
    Context with(WithClause with) {
        Settings timed = with.lengthsOver(settings);
        return new Context(
                catalog,
                topics,
                with.text(WithClause.Name.START_FROM)
                        .map(from -> timed.override(Setting.START_FROM, from.strip()))
                        .orElse(timed));
    }

    SqlType type(DataType type) {
        return new TypeResolver(catalog.types()).resolve(type);
    }

    Topics.Description topicOf(Source source) {
        return topics.describe(source.topic())
                .orElseThrow(() -> SqlException.of(TOPIC_NOT_FOUND)
                        .because("topic %s of %s no longer exists", source.topic(), source.describe())
                        .hint("Create the topic again, or drop %s.", source.name()));
    }

    /** The stream or table of a name, which must be of the kind that the statement says. */
    Source require(Identifier name, SourceKind kind) {
        Source source = catalog.require(name);
        if (source.kind() != kind) {
            throw SqlException.at(name.span(), WRONG_KIND)
                    .because("%s is a %s, not a %s", source.name(), word(source.kind()), word(kind))
                    .hint("Write %s in place of %s.", source.kind(), kind);
        }
        return source;
    }

    /** Refuses to write to, change or delete what was created with SOURCE. */
    static void requireNotReadOnly(Source source, Span span) {
        if (source.isReadOnly()) {
            throw SqlException.at(span, READ_ONLY)
                    .because("%s is read-only, because it was created with SOURCE", source.describe());
        }
    }

    void requireWritable(Source source, Span span) {
        requireNotReadOnly(source, span);
        requireWritable(source.topic(), span);
    }

    void requireWritable(String topic, Span span) {
        if (settings.isReadOnlyTopic(topic)) {
            throw SqlException.at(span, READ_ONLY)
                    .because("topic %s is read-only", topic)
                    .hint("It matches %s.", Setting.READ_ONLY_TOPICS.key());
        }
    }

    static String word(SourceKind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
