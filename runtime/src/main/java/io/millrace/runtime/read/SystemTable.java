package io.millrace.runtime.read;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.type.SqlType;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are not in Kafka, which pull queries can read under a name that no stream, table or view has.
 *
 * @param rows gives them as they are now, each value boxed as {@link SqlType.Kind} lists. It is called on the node that
 *     was asked, on a thread that other pull queries share
 */
public record SystemTable(
        String name, List<SqlType.Column> columns, Function<Catalog, List<List<@Nullable Object>>> rows) {}
