package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_JOIN;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Refuses a join that has no meaning, or that Millrace cannot run. */
final class JoinChecks {
    private static final int MAX_SOURCES = 32;

    private final Relation.Join join;
    private final Input left;
    private final Input right;
    /** It decides whether the rows so far are a stream or a table, and what window they have. */
    private final Binding first;

    private final Binding joined;

    JoinChecks(Relation.Join join, Input left, Input right) {
        this.join = join;
        this.left = left;
        this.right = right;
        this.first = left.rows().scope().bindings().get(0);
        this.joined = right.rows().scope().bindings().get(0);
    }

    void requireDistinctSources() {
        Span span = join.right().span();
        List<Binding> earlier = left.rows().scope().bindings();
        if (earlier.size() == MAX_SOURCES) {
            throw SqlException.at(span, LIMIT_EXCEEDED).because("a query can join at most %d sources", MAX_SOURCES);
        }
        for (Binding binding : earlier) {
            if (binding.name().equals(joined.name())) {
                throw SqlException.at(span, NOT_SUPPORTED)
                        .because("Millrace cannot read %s twice in one query", joined.description());
            }
            if (binding.alias().equals(joined.alias())) {
                throw SqlException.at(span, DUPLICATE_NAME)
                        .because("two sources of this query are called %s", joined.alias());
            }
        }
    }

    /** The values are those of the condition's sides, each over its own input. */
    void requireJoinable(Equality on, Expr leftValue, Expr rightValue) {
        if (right.isTable()) {
            requireJoinToTable(on, rightValue);
        } else {
            requireJoinToStream();
        }
        if (!leftValue.type().equals(rightValue.type())) {
            throw SqlException.at(on.earlier().span(), TYPE_MISMATCH)
                    .because(
                            "this is %s, but %s is %s",
                            leftValue.type(), SqlPrinter.print(on.joined()), rightValue.type())
                    .hint("The sides of a join must have the same type. Use CAST.");
        }
        ColumnTypes.requireKeyType(leftValue.type(), on.earlier().span());
        if (left.window() != null || right.window() != null) {
            requireLikeWindows();
            requireWindowedKey(left, leftValue, on.earlier());
            requireWindowedKey(right, rightValue, on.joined());
        }
        requireOneStart();
    }

    void requireForeignKeyJoin() {
        if (keepsRight()) {
            throw SqlException.at(join.span(), INVALID_JOIN)
                    .because(
                            "a join on a foreign key cannot be %s, because its result has the left table's key",
                            join.kind())
                    .hint("Use JOIN or LEFT JOIN, or join on the primary keys of both tables.");
        }
    }

    private void requireJoinToStream() {
        if (left.isTable()) {
            throw SqlException.at(join.right().span(), NOT_SUPPORTED)
                    .because("Millrace cannot join %s to %s", first.description(), joined.description())
                    .hint("Put the stream first.");
        }
        if (join.within() == null) {
            throw SqlException.at(join.right().span(), INVALID_JOIN)
                    .because("a join of two streams needs WITHIN, to say how near in time their rows must be")
                    .hint("Write, for example, WITHIN 1 HOUR GRACE PERIOD 5 MINUTES before ON.");
        }
    }

    private void requireJoinToTable(Equality on, Expr rightValue) {
        Binding table = joined;
        if (!left.isTable() && keepsRight()) {
            throw SqlException.at(join.span(), INVALID_JOIN)
                    .because("a stream cannot be %s joined to a table, because only its rows give results", join.kind())
                    .hint("Use JOIN or LEFT JOIN.");
        }
        if (join.within() != null) {
            throw SqlException.at(join.within().span(), INVALID_JOIN)
                    .because("a join to a table takes no WITHIN, because it uses the table's current row");
        }
        if (right.key().size() > 1) {
            throw SqlException.at(on.joined().span(), NOT_SUPPORTED)
                    .because("Millrace cannot join %s, because its key has several columns", table.description());
        }
        if (!isKey(right, rightValue)) {
            throw SqlException.at(on.joined().span(), INVALID_JOIN)
                    .because(
                            "%s can only be joined on its primary key, %s",
                            table.description(), joined.keyNames().get(0));
        }
    }

    private void requireLikeWindows() {
        KeyWindow ofLeft = left.window();
        KeyWindow ofRight = right.window();
        if (ofLeft == null || ofRight == null || isSession(ofLeft) != isSession(ofRight)) {
            throw SqlException.at(join.span(), INVALID_JOIN)
                    .because(
                            "the keys of %s have %s, and those of %s have %s, so they are never equal",
                            first.description(), describe(ofLeft), joined.description(), describe(ofRight));
        }
        if (right.isTable() && ofLeft.sizeMillis() != ofRight.sizeMillis()) {
            throw SqlException.at(join.span(), INVALID_JOIN)
                    .because("the windows of %s and %s differ in size", first.description(), joined.description());
        }
    }

    private static void requireWindowedKey(Input input, Expr value, Expression written) {
        if (!isKey(input, value)) {
            throw SqlException.at(written.span(), NOT_SUPPORTED)
                    .because("windowed sources can only be joined on their key, which must be one column");
        }
    }

    /** A query has one position in each topic. */
    private void requireOneStart() {
        if (right.node() instanceof Scan added
                && left.node()
                        .walk()
                        .anyMatch(node -> node instanceof Scan scan
                                && scan.topic().equals(added.topic())
                                && scan.fromBeginning() != added.fromBeginning())) {
            throw SqlException.at(join.right().span(), INVALID_JOIN)
                    .because("this join would read topic %s both from its beginning and from its end", added.topic())
                    .hint("Run SET 'auto.offset.reset'='earliest'; first.");
        }
    }

    private boolean keepsRight() {
        return join.kind() == Relation.Join.Kind.RIGHT || join.kind() == Relation.Join.Kind.FULL;
    }

    private static boolean isKey(Input input, Expr value) {
        return input.key().size() == 1 && input.key().get(0).value().equals(value);
    }

    private static boolean isSession(KeyWindow window) {
        return window.kind() == WindowSpec.Kind.SESSION;
    }

    private static String describe(@Nullable KeyWindow window) {
        return window == null ? "no windows" : window.kind().name().toLowerCase(Locale.ROOT) + " windows";
    }
}
