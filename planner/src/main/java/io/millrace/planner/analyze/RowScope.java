package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.AMBIGUOUS_NAME;
import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.SOURCE_NOT_FOUND;
import static java.util.Objects.requireNonNull;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.error.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a query's sources, before any grouping. */
final class RowScope implements Scope {
    private final List<Binding> bindings;
    private final Set<String> columnNames = new LinkedHashSet<>();

    /** Names that belong to no one source: those of USING, and the synthetic key. */
    private final Map<String, Expr> shared;
    /** The name of a join's key, where no column of a source stands for it. */
    private final @Nullable String syntheticKey;
    /** The values of the subqueries that have been joined to the rows. */
    private final Map<Expression, Expr> subqueries;

    RowScope(List<Binding> bindings) {
        this(bindings, Map.of(), null, Map.of());
    }

    private RowScope(
            List<Binding> bindings,
            Map<String, Expr> shared,
            @Nullable String syntheticKey,
            Map<Expression, Expr> subqueries) {
        this.bindings = List.copyOf(bindings);
        this.shared = shared;
        this.syntheticKey = syntheticKey;
        this.subqueries = subqueries;
        bindings.forEach(binding -> columnNames.addAll(binding.columns().keySet()));
        columnNames.addAll(shared.keySet());
    }

    /** These sources, then those of the other side of a join. */
    RowScope beside(RowScope right) {
        return new RowScope(
                Stream.concat(bindings.stream(), right.bindings.stream()).toList(), shared, null, Map.of());
    }

    /** For a row that has {@code offset} more columns in front. */
    RowScope shifted(int offset) {
        Map<String, Expr> moved = new HashMap<>();
        shared.forEach((name, value) -> moved.put(name, Columns.shifted(value, offset)));
        return new RowScope(
                bindings.stream().map(binding -> binding.shifted(offset)).toList(), moved, syntheticKey, Map.of());
    }

    RowScope withName(String name, Expr value) {
        Map<String, Expr> more = new HashMap<>(shared);
        more.put(name, value);
        return new RowScope(bindings, more, syntheticKey, subqueries);
    }

    RowScope withSubqueries(Map<Expression, Expr> values) {
        return new RowScope(bindings, shared, syntheticKey, Map.copyOf(values));
    }

    /** Gives a column the first free name of ROWKEY, ROWKEY_1 and so on. */
    RowScope withSyntheticKey(Expr column) {
        String name = "ROWKEY";
        for (int number = 1; columnNames.contains(name); number++) {
            name = "ROWKEY_" + number;
        }
        return new RowScope(bindings, withName(name, column).shared, name, subqueries);
    }

    /** The synthetic key as a user could have written it at the span. */
    Optional<Expression.Column> syntheticKey(Span span) {
        return Optional.ofNullable(syntheticKey)
                .map(name -> new Expression.Column(null, new Identifier(name, span), span));
    }

    /** Whether the name is one of its own, and so not that of an enclosing query. */
    boolean knows(Expression.Column column) {
        Identifier source = column.source();
        return source == null
                ? columnNames.contains(column.name().name())
                : bindings.stream().anyMatch(binding -> binding.alias().equals(source.name()));
    }

    /** The ways to name a column of the row, as a user could have written them at the span. */
    List<Expression> spellings(Expr column, Span span) {
        List<Expression> spellings = new ArrayList<>();
        for (Binding binding : bindings) {
            binding.columns().forEach((name, place) -> {
                if (place.equals(column)) {
                    spellings.add(binding.reference(name, span));
                }
            });
        }
        shared.forEach((name, value) -> {
            if (value.equals(column)) {
                spellings.add(new Expression.Column(null, new Identifier(name, span), span));
            }
        });
        return spellings;
    }

    /** Left to right. */
    List<Binding> bindings() {
        return bindings;
    }

    boolean isJoin() {
        return bindings.size() > 1;
    }

    Binding binding(Identifier alias) {
        for (Binding binding : bindings) {
            if (binding.alias().equals(alias.name())) {
                return binding;
            }
        }
        SqlException error = SqlException.at(alias.span(), SOURCE_NOT_FOUND)
                .because("%s is not a stream, table or alias of this query", alias.name());
        throw bindings.stream()
                .filter(binding -> binding.name().equals(alias.name()))
                .findFirst()
                .map(renamed -> error.hint("Use its alias, %s.", renamed.alias()))
                .orElseGet(() -> error.suggest(
                        alias.name(), bindings.stream().map(Binding::alias).toList()));
    }

    /** The sources that have a column of this name. */
    List<Binding> owners(String name) {
        return bindings.stream()
                .filter(binding -> binding.columns().containsKey(name))
                .toList();
    }

    /** The one source that a column belongs to. */
    Binding owner(Expression.Column column) {
        String name = column.name().name();
        List<Binding> candidates = column.source() == null ? bindings : List.of(binding(column.source()));
        List<Binding> owners = candidates.stream()
                .filter(binding -> binding.columns().containsKey(name))
                .toList();
        if (owners.isEmpty()) {
            throw notFound(column, candidates);
        }
        if (owners.size() > 1) {
            throw SqlException.at(column.span(), AMBIGUOUS_NAME)
                    .because("more than one source has a column %s", name)
                    .hint(
                            "Write %s.",
                            owners.stream()
                                    .map(owner -> SqlPrinter.print(owner.reference(name, column.span())))
                                    .collect(Collectors.joining(" or ")));
        }
        return owners.get(0);
    }

    @Override
    public Expr column(Expression.Column column) {
        Expr named = column.source() == null ? shared.get(column.name().name()) : null;
        return named != null
                ? named
                : requireNonNull(owner(column).columns().get(column.name().name()));
    }

    @Override
    public @Nullable Expr intercept(Expression expression) {
        return expression instanceof Expression.Subquery ? subqueries.get(expression) : null;
    }

    @Override
    public Collection<String> columnNames() {
        return columnNames;
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return SystemColumns.isEpochMillis(column.name().name());
    }

    private static SqlException notFound(Expression.Column column, List<Binding> candidates) {
        String name = column.name().name();
        SqlException.Builder at = SqlException.at(column.span(), COLUMN_NOT_FOUND);
        SqlException error = candidates.size() == 1
                ? at.because("%s has no column %s", candidates.get(0).description(), name)
                : at.because("no source of this query has a column %s", name);
        if (SystemColumns.WINDOW_BOUNDS.contains(name)) {
            return error.hint("Only windowed sources have it, and the SELECT and HAVING of a windowed aggregate.");
        }
        if (SystemColumns.contains(name)) {
            return error.hint("A table's stored rows do not keep it. Add EMIT CHANGES to read the table's records.");
        }
        List<String> names = candidates.stream()
                .flatMap(binding -> binding.columns().keySet().stream())
                .toList();
        return Suggestions.closest(name, names)
                .map(closest -> error.hint("Did you mean %s?", SqlPrinter.identifier(closest)))
                .orElseGet(() -> isQuoted(column)
                        ? error.hint("Strings take single quotes; double quotes and backquotes make a name.")
                        : error);
    }

    private static boolean isQuoted(Expression.Column column) {
        Span span = column.span();
        return column.source() == null
                && span.end() - span.start() > column.name().name().length();
    }
}
