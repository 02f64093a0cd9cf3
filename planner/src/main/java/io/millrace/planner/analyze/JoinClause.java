package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_JOIN;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Within;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans one JOIN or comma of a FROM clause. */
final class JoinClause {
    private final Relation.Join written;
    private final Join.Kind kind;
    private final Input left;
    private final Input right;
    private final Environment environment;
    private final int leftWidth;
    /** The left columns, then the right ones. */
    private final Rows both;

    JoinClause(Relation.Join written, Input left, Input right, Environment environment) {
        this.written = written;
        this.kind = Join.Kind.valueOf(written.kind().name());
        this.left = left;
        this.right = right;
        this.environment = environment;
        this.leftWidth = left.node().traits().schema().size();
        String alias = right.first().alias();
        if (left.rows().scope().bindings().stream()
                .anyMatch(binding -> binding.alias().equals(alias))) {
            throw SqlException.at(written.right().span(), ErrorCode.DUPLICATE_NAME)
                    .because("two sources of this query are called %s", alias)
                    .hint("Give one an alias.");
        }
        this.both = new Rows(
                environment.expressions(),
                left.rows().scope().beside(right.rows().scope().shifted(leftWidth)));
    }

    /** {@code where} has conditions that all rows of the join will have to meet. They stay where they are. */
    Input plan(List<Expression> where) {
        if (written.within() != null && (left.isTable() || right.isTable())) {
            throw SqlException.at(written.within().span(), INVALID_JOIN)
                    .because("a join to a table takes no WITHIN, because it uses the table's current row");
        }
        requireOneStart();
        if (environment.dialect().refusesOneSidedEquality()
                && written.condition() instanceof Expression.Comparison equality
                && equality.operator() == Expression.Comparison.Operator.EQUAL
                && equality.left() instanceof Expression.Column one
                && equality.right() instanceof Expression.Column other
                && both.scope().owner(one).equals(both.scope().owner(other))) {
            throw SqlException.at(equality.span(), INVALID_JOIN)
                    .because(
                            "both sides of the condition are columns of %s",
                            both.scope().owner(one).alias())
                    .hint("Compare a column of each side, or write CROSS JOIN.");
        }
        Joins joins = new Joins(environment, written.span());
        Expression asOf = written.right() instanceof Relation.Named named ? named.asOf() : null;
        if (environment.isFinite() && (written.within() != null || asOf != null)) {
            throw SqlException.at(written.span(), INVALID_JOIN)
                    .because("a pull query joins all the rows that there are now, so it takes no WITHIN or AS OF")
                    .hint("Compare the times in ON, or add EMIT CHANGES.");
        }
        if (asOf == null
                && !environment.isFinite()
                && !padsNullKeys()
                && (left.isTable() || !joins.isGlobal(right.node()))) {
            Optional<Input> keyed = new KeyedJoin(written, left, right, environment.dialect()).plan(both);
            if (keyed.isPresent()) {
                return keyed.get();
            }
        }
        List<Expression> stated = new ArrayList<>(Conjuncts.of(written.condition()));
        written.using()
                .forEach(name -> stated.add(new Expression.Comparison(
                        Expression.Comparison.Operator.EQUAL, shared(left, name), shared(right, name), name.span())));
        List<Expression> implied =
                kind == Join.Kind.INNER ? where.stream().filter(this::isKnown).toList() : List.of();
        JoinCondition on = condition(stated);
        if (on.equalities().isEmpty()) {
            on = new JoinCondition(condition(implied).equalities(), on.rest());
        }
        if (asOf != null) {
            requireEventTime(asOf);
            return result(joins.lookUp(kind, left.node(), right.node(), on, true));
        }
        Within within = written.within() != null
                ? Windows.resolve(written.within(), kind, environment.dialect())
                : TimeRange.in(
                        Stream.concat(stated.stream(), implied.stream()).toList(), both, left.node(), right.node());
        return result(joins.connect(kind, left.node(), right.node(), on, within));
    }

    /** A computed table can have a NULL key. A FULL join keeps that row of each side, so one key cannot tell them apart. */
    private boolean padsNullKeys() {
        return kind == Join.Kind.FULL
                && !environment.dialect().dropsNullGroups()
                && left.isTable()
                && Stream.of(left, right)
                        .flatMap(side -> side.node().walk())
                        .anyMatch(node -> node instanceof Scan scan
                                && environment
                                        .catalog()
                                        .source(scan.source())
                                        .filter(source -> source.origin() == Source.Origin.DERIVED)
                                        .isPresent());
    }

    private JoinCondition condition(List<Expression> conditions) {
        return JoinCondition.of(
                conditions.stream()
                        .map(each -> both.analyzer().condition(each, both.scope()))
                        .toList(),
                leftWidth);
    }

    /** A condition that uses a later source, or is wrong, is left to WHERE. */
    private boolean isKnown(Expression condition) {
        try {
            both.analyzer().condition(condition, both.scope());
            return true;
        } catch (SqlException notYet) {
            return false;
        }
    }

    /** A column of USING. After an earlier USING of that name, the left has one for all its sources. */
    private Expression shared(Input side, Identifier name) {
        Expression.Column bare = new Expression.Column(null, name, name.span());
        RowScope scope = side.rows().scope();
        List<Expression> spellings = scope.spellings(scope.column(bare), name.span());
        return spellings.isEmpty() ? bare : spellings.get(0);
    }

    private void requireEventTime(Expression asOf) {
        if (left.isTable() || !right.isTable() || kind.keepsRight()) {
            throw SqlException.at(written.right().span(), INVALID_JOIN)
                    .because("FOR SYSTEM_TIME AS OF is for a table on the right of an inner or LEFT join to a stream");
        }
        if (!Lineage.isEventTime(left.node(), left.rows().analyze(asOf))) {
            throw SqlException.at(asOf.span(), INVALID_JOIN)
                    .because(
                            "AS OF takes the event time of the stream's rows, since older versions of the table are not kept")
                    .hint(
                            "Write %s.ROWTIME, or the stream's TIMESTAMP column.",
                            SqlPrinter.identifier(left.first().alias()));
        }
    }

    /** A query has one position in each topic. */
    private void requireOneStart() {
        Map<String, Boolean> starts = new HashMap<>();
        for (PlanNode node :
                Stream.concat(left.node().walk(), right.node().walk()).toList()) {
            if (node instanceof Scan scan
                    && starts.computeIfAbsent(scan.topic(), topic -> scan.fromBeginning()) != scan.fromBeginning()) {
                throw SqlException.at(written.right().span(), INVALID_JOIN)
                        .because("this join would read topic %s both from its beginning and from its end", scan.topic())
                        .hint("Run SET 'auto.offset.reset'='earliest'; first.");
            }
        }
    }

    private Input result(Joins.Joined joined) {
        Input first = left.shifted(joined.leftOffset());
        Input second = right.shifted(joined.rightOffset());
        RowScope scope = first.rows().scope().beside(second.rows().scope());
        for (Identifier name : written.using()) {
            Expression.Column bare = new Expression.Column(null, name, name.span());
            scope = scope.withName(
                    name.name(),
                    either(
                            first.rows().scope().column(bare),
                            second.rows().scope().column(bare)));
        }
        return (joined.leftOffset() == 0 ? first : second)
                .extended(joined, new Rows(both.analyzer(), scope), written.span());
    }

    /** What a bare name of USING stands for. */
    private Expr either(Expr ofLeft, Expr ofRight) {
        if (kind != Join.Kind.FULL) {
            return kind == Join.Kind.RIGHT ? ofRight : ofLeft;
        }
        SqlType type = TypeRules.common(ofLeft.type(), ofRight.type()).orElseThrow();
        return new Expr.Case(
                List.of(new Expr.IsNull(ofLeft)),
                List.of(Columns.widened(ofRight, type)),
                Columns.widened(ofLeft, type));
    }
}
