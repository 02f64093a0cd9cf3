package io.millrace.runtime.script;

import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Property;
import java.util.List;
import java.util.Optional;

/** A WITH clause as written, before the planner has checked it. */
public record PropertyList(List<Property> properties) {
    public Optional<String> text(String name) {
        return properties.stream()
                .filter(property -> property.name().name().equalsIgnoreCase(name))
                .findFirst()
                .map(property -> property.value() instanceof Expression.StringLiteral string
                        ? string.value()
                        : SqlPrinter.print(property.value()));
    }

    /** Empty too if the value is not a whole number. */
    public Optional<Long> number(String name) {
        return text(name).filter(text -> text.matches("-?[0-9]{1,18}")).map(Long::valueOf);
    }
}
