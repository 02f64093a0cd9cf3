package io.millrace.extension;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a SQL type to the {@code BigDecimal}s in a record's component or a function's result and state. They are rounded to it,
 * halves away from zero, and one that is too large is a failure. It is needed wherever no argument settles the type.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.RECORD_COMPONENT})
public @interface Decimal {
    int precision();

    int scale();
}
