package io.millrace.sql;

import static io.millrace.sql.error.Span.NONE;

import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes expression trees of every kind, with awkward names and values. */
final class RandomExpressions {
    private static final List<String> NAMES = List.of(
            "A", "b", "ARRAY", "MAP", "STRUCT", "SELECT", "ESCAPE", "HOUR", "HOURS", "2E3", "1", "a`b", "É", "--");
    private static final List<String> STRINGS = List.of("", "'", "a\nb", "\\", "${x}", "😀", "/*");

    private final Random random;

    RandomExpressions(Random random) {
        this.random = random;
    }

    Expression next(int depth) {
        if (depth == 0) {
            return leaf();
        }
        Supplier<Expression> child = () -> next(random.nextInt(depth));
        return switch (random.nextInt(18)) {
            case 0 -> new Expression.Field(child.get(), name(), NONE);
            case 1 -> new Expression.Subscript(child.get(), child.get(), NONE);
            case 2 -> new Expression.Sign(random.nextBoolean(), child.get(), NONE);
            case 3 ->
                new Expression.Arithmetic(
                        pick(List.of(Expression.Arithmetic.Operator.values())), child.get(), child.get(), NONE);
            case 4 -> new Expression.Concat(child.get(), child.get(), NONE);
            case 5 ->
                new Expression.Comparison(
                        pick(List.of(Expression.Comparison.Operator.values())), child.get(), child.get(), NONE);
            case 6 -> new Expression.Between(child.get(), child.get(), child.get(), random.nextBoolean(), NONE);
            case 7 -> new Expression.In(child.get(), several(1, child), random.nextBoolean(), NONE);
            case 8 -> new Expression.Like(child.get(), child.get(), maybe(() -> '\''), random.nextBoolean(), NONE);
            case 9 -> new Expression.IsNull(child.get(), random.nextBoolean(), NONE);
            case 10 -> new Expression.Not(child.get(), NONE);
            case 11 ->
                new Expression.Logical(pick(List.of(Expression.Logical.Operator.values())), several(2, child), NONE);
            case 12 ->
                new Expression.Case(
                        maybe(child),
                        several(1, () -> new Expression.Case.When(child.get(), child.get())),
                        maybe(child),
                        NONE);
            case 13 -> new Expression.Cast(child.get(), type(2), NONE);
            case 14 -> new Expression.Call(name(), several(0, () -> argument(child)), false, NONE);
            case 15 -> new Expression.ArrayConstructor(several(0, child), NONE);
            case 16 ->
                random.nextBoolean()
                        ? new Expression.MapConstructor(
                                several(0, () -> new Expression.MapConstructor.Entry(child.get(), child.get())), NONE)
                        : new Expression.StructConstructor(
                                several(0, () -> new Expression.StructConstructor.Member(name(), child.get())), NONE);
            default -> new Expression.AtTimeZone(child.get(), pick(STRINGS), NONE);
        };
    }

    private Expression leaf() {
        return switch (random.nextInt(9)) {
            case 0 -> new Expression.NullLiteral(NONE);
            case 1 -> new Expression.BooleanLiteral(random.nextBoolean(), NONE);
            case 2 -> new Expression.IntegerLiteral(random.nextLong() >> random.nextInt(64), NONE);
            case 3 ->
                new Expression.DecimalLiteral(BigDecimal.valueOf(random.nextInt(-999, 999), random.nextInt(12)), NONE);
            case 4 -> new Expression.DoubleLiteral(Math.scalb(random.nextGaussian(), random.nextInt(-40, 40)), NONE);
            case 5 -> new Expression.StringLiteral(pick(STRINGS), NONE);
            case 6 -> new Expression.Call(name(), List.of(), true, NONE);
            default -> new Expression.Column(maybe(this::name), name(), NONE);
        };
    }

    private Expression argument(Supplier<Expression> child) {
        return switch (random.nextInt(4)) {
            case 0 -> new Expression.Lambda(several(1, this::name), child.get(), NONE);
            case 1 -> new Expression.IntervalUnit(pick(List.of(TimeUnit.MILLISECONDS, TimeUnit.DAYS)), NONE);
            default -> child.get();
        };
    }

    private DataType type(int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 5)) {
            case 0 -> new DataType.Named(name(), NONE);
            case 1 -> new DataType.Decimal(random.nextInt(40), random.nextInt(40), NONE);
            case 2 -> new DataType.ArrayOf(type(depth - 1), NONE);
            case 3 -> new DataType.MapOf(type(depth - 1), type(depth - 1), NONE);
            default -> new DataType.StructOf(several(0, () -> new DataType.Field(name(), type(depth - 1))), NONE);
        };
    }

    private Identifier name() {
        return new Identifier(pick(NAMES), NONE);
    }

    private <T> List<T> several(int least, Supplier<T> item) {
        return Stream.generate(item).limit(random.nextInt(least, least + 3)).toList();
    }

    private <T> @Nullable T maybe(Supplier<T> item) {
        return random.nextBoolean() ? item.get() : null;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
