package io.millrace.extension;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a public static method a SQL function. Methods that share a name are overloads. Any number of threads may
 * call one at once, and it must not change its arguments.
 *
 * <pre>
 * BOOLEAN  boolean      STRING     String       ARRAY   List, which may hold nulls
 * INT      int          BYTES      ByteBuffer   MAP     Map, which may hold nulls
 * BIGINT   long         DATE       LocalDate    STRUCT  a record, or {@link Struct} for any
 * DOUBLE   double       TIME       LocalTime    lambda  Function, BiFunction or {@link TriFunction}
 * DECIMAL  BigDecimal   TIMESTAMP  Instant      a unit such as HOURS is a TimeUnit
 * </pre>
 *
 * <p>Boxed primitives and varargs work too. A type variable stands for any type, or for any ordered one if it extends
 * {@code Comparable}; its arguments are widened to their common type. {@code BigDecimal} and {@code Struct} each act as
 * one more type variable. A parameter of any other class with a public static {@code of(String)} is a STRING, which is
 * converted only when it changes: the place to compile a pattern.
 *
 * <p>A NULL argument gives NULL without a call, unless its parameter has {@link AcceptsNull}. A {@code Supplier}
 * parameter evaluates its argument only when asked, and may give null. An exception is reported and gives NULL.
 *
 * <p>A method that returns an {@link Aggregator} is an aggregate function, and its parameters are the constants that
 * follow the aggregated value. One that returns a {@link Processor} is called in FROM.
 *
 * <p>A method must not block, because its thread serves other queries too. One that has to wait, as for another
 * service, returns a {@code CompletionStage} or {@code CompletableFuture} of its result. Rows keep their order. After a
 * failure it is called again for the rows that were not committed, so its side effects happen at least once.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SqlFunction {
    String name();

    /** One or more sentences. An overload with nothing to add leaves it out. */
    String doc() default "";

    /** A call that shows its use. An aggregate's reads a column {@code x} that holds 3, 1, NULL, 3 and 2. */
    String example() default "";

    /** The example's value, cast to STRING. */
    String result() default "";

    /**
     * Makes it a table function, which turns one row into a row for each element of the {@code List} that it returns.
     * The result of its example is that list.
     */
    boolean table() default false;

    /** False if equal arguments may give different results. */
    boolean deterministic() default true;

    /** Of a DECIMAL result, which is rounded to it. By default that of the decimal arguments. */
    int scale() default -1;

    /**
     * Names the values that an aggregate takes from each row, if there are several. They arrive as a {@code Struct}
     * with these fields or as a {@code List}. The first must have an ordered type. A last name that ends in {@code ...} repeats, numbered from 0.
     */
    String[] inputs() default {};

    /** For a method that returns a future: how many rows may wait for it at once, in each partition of a query. */
    int concurrency() default 64;

    /** For a method that returns a future: after this long it is cancelled, and the call has failed. */
    long timeoutMillis() default 10_000;
}
