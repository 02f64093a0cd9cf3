package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.RESERVED_NAME;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.Limit;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Expands, names and analyses the items of a SELECT list. */
final class SelectList implements SelectItem.Visitor<List<SelectList.Item>> {
    /** {@code struct->*} repeats its operand for each field. */
    private static final long MAX_REPEATED_NODES = 200_000;

    private final Query query;
    private final Rows rows;
    private final Scope scope;
    private final Dialect dialect;
    private final SelectBlock.Place place;
    private final ColumnNames names;

    /** How many items have each name, as a column or an alias. */
    private final Map<String, Integer> claims = new HashMap<>();

    private final TypeBudget types = new TypeBudget();
    private long repeatedNodes;

    private SelectList(Query query, Rows rows, Scope scope, Dialect dialect, SelectBlock.Place place) {
        this.query = query;
        this.rows = rows;
        this.scope = scope;
        this.dialect = dialect;
        this.place = place;
        this.names = new ColumnNames(rows.scope());
        for (SelectItem item : query.select()) {
            if (item instanceof SelectItem.Single single) {
                Identifier name = single.alias() == null && single.expression() instanceof Expression.Column column
                        ? column.name()
                        : single.alias();
                if (name != null) {
                    claims.merge(name.name(), 1, Integer::sum);
                }
            }
        }
    }

    /** One column of the result. */
    record Item(String name, Expression written, Expr value) {}

    /** The scope is that of the rows, or of their groups. */
    static List<Item> analyze(Query query, Rows rows, Scope scope, Dialect dialect, SelectBlock.Place place) {
        SelectList list = new SelectList(query, rows, scope, dialect, place);
        List<Item> items = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        boolean mayRepeat = place == SelectBlock.Place.CLIENT && !dialect.refusesAsKsqlDb();
        for (SelectItem written : query.select()) {
            for (Item item : written.accept(list)) {
                items.add(item);
                if (!taken.add(item.name()) && !mayRepeat) {
                    throw SqlException.at(written.span(), DUPLICATE_NAME)
                            .because("the result has two columns called %s", item.name())
                            .hint("Rename one with AS.");
                }
            }
            if (items.size() > Limit.COLUMNS.get()) {
                throw Limit.COLUMNS.exceeded(written.span(), "the query selects more than %d columns");
            }
        }
        if (items.isEmpty()) {
            throw SqlException.at(query.span(), ErrorCode.INVALID_QUERY).because("* stands for no column here");
        }
        return List.copyOf(items);
    }

    @Override
    public List<Item> single(SelectItem.Single node) {
        Expression expression = node.expression();
        Item item =
                item(node.alias() == null ? nameOf(expression) : node.alias().name(), expression);
        if (SystemColumns.contains(item.name())) {
            if (!(expression instanceof Expression.Column column
                    && column.name().name().equals(item.name()))) {
                throw SqlException.at(node.span(), RESERVED_NAME)
                        .because("%s is the name of a system column, so it cannot be an alias", item.name());
            }
            if (place == SelectBlock.Place.PERSISTENT) {
                throw SqlException.at(node.span(), RESERVED_NAME)
                        .because(
                                "%s is a system column, which a stream or table cannot store under that name",
                                item.name())
                        .hint("Rename it with AS.");
            }
        }
        return List.of(item);
    }

    /** Wherever ksqlDB sets no precedent, {@code a.id} is called ID unless that could be another item's name too. */
    private String nameOf(Expression expression) {
        return expression instanceof Expression.Column column
                        && keepsName(column.name().name(), 1)
                ? column.name().name()
                : names.next(expression);
    }

    private boolean keepsName(String name, int ownClaims) {
        return (place == SelectBlock.Place.NESTED || !dialect.refusesAsKsqlDb())
                && !SystemColumns.contains(name)
                && claims.getOrDefault(name, 0) == ownClaims;
    }

    @Override
    public List<Item> allColumns(SelectItem.AllColumns node) {
        List<Binding> bindings = node.source() == null
                ? rows.scope().bindings()
                : List.of(rows.scope().binding(node.source()));
        List<Item> items = new ArrayList<>();
        boolean onlySource = node.source() != null
                && query.select().stream()
                                .filter(item -> !(item instanceof SelectItem.Single))
                                .count()
                        == 1;
        for (Binding binding : bindings) {
            for (String column : starredColumns(binding, node.source() == null)) {
                String name = onlySource && keepsName(column, 0) ? column : names.starred(binding, column);
                items.add(item(name, binding.reference(column, node.span())));
            }
        }
        boolean rekeys = !query.partitionBy().isEmpty();
        if (node.source() == null) {
            rows.scope()
                    .syntheticKey(node.span())
                    .ifPresent(key ->
                            items.add(rekeys ? items.size() : 0, item(key.name().name(), key)));
        }
        return rekeys ? newKeyFirst(items, node) : items;
    }

    @Override
    public List<Item> allFields(SelectItem.AllFields node) {
        Expression struct = node.struct();
        SqlType type = rows.analyzer()
                .analyze(
                        struct,
                        scope instanceof OverScope over && over.inner() instanceof GroupScope && !rows.spansRows(struct)
                                ? rows.scope()
                                : scope)
                .type();
        if (!(type instanceof SqlType.StructType fields)) {
            throw SqlException.at(struct.span(), TYPE_MISMATCH).because("->* needs a STRUCT, but this is %s", type);
        }
        repeatedNodes += size(struct) * fields.fields().size();
        if (repeatedNodes > MAX_REPEATED_NODES) {
            throw SqlException.at(node.span(), LIMIT_EXCEEDED).because("->* makes this query too large");
        }
        return fields.names().stream()
                .map(name -> new Expression.Field(struct, new Identifier(name, node.span()), node.span()))
                .map(field -> item(names.next(field), field))
                .toList();
    }

    private Item item(String name, Expression expression) {
        Expr value = rows.analyzer().analyze(expression, scope);
        types.spend(value.type(), expression.span());
        ColumnTypes.requireKnown(value.type(), expression.span());
        return new Item(name, expression, value);
    }

    /**
     * A persistent query carries window bounds in its key, and only a join, which renames them, also has them as
     * values. PARTITION BY turns the old key into the last columns.
     */
    private List<String> starredColumns(Binding binding, boolean ofAllSources) {
        List<String> keys = binding.keyNames();
        boolean join = rows.scope().isJoin();
        boolean pseudo =
                join && ofAllSources && !query.partitionBy().isEmpty() && dialect.starsPseudoColumnsOfRekeyedJoin();
        List<String> columns = binding.columns().keySet().stream()
                .filter(name -> binding.starred().contains(name)
                        ? join
                                || place != SelectBlock.Place.PERSISTENT
                                || !SystemColumns.contains(name)
                                || keys.contains(name)
                        : SystemColumns.WINDOW_BOUNDS.contains(name)
                                ? binding.stored() && (join || place == SelectBlock.Place.CLIENT)
                                : pseudo)
                .collect(Collectors.toCollection(ArrayList::new));
        if (!query.partitionBy().isEmpty()) {
            columns.sort(Comparator.comparing(keys::contains));
        }
        return columns;
    }

    /** {@code *} also stands for a key that is not among its columns, unless another item selects it. */
    private List<Item> newKeyFirst(List<Item> columns, SelectItem.AllColumns star) {
        List<Item> rest = new ArrayList<>(columns);
        List<Item> items = new ArrayList<>();
        for (Expression key : query.partitionBy()) {
            Optional<Item> column =
                    rest.stream().filter(item -> rows.same(key, item.written())).findFirst();
            if (column.isPresent()) {
                rest.remove(column.get());
                items.add(column.get());
            } else if (star.source() == null && !(key instanceof Expression.NullLiteral) && !isSelected(key)) {
                items.add(item(names.next(key), key));
            }
        }
        items.addAll(rest);
        return items;
    }

    private boolean isSelected(Expression key) {
        return query.select().stream()
                .anyMatch(item -> item instanceof SelectItem.Single single && rows.same(key, single.expression()));
    }

    private static long size(Expression expression) {
        long size = 1;
        for (Expression child : expression.children()) {
            size += size(child);
        }
        return size;
    }
}
