package io.millrace.runtime.engine;

import io.millrace.planner.type.SqlType;
import java.util.List;

/** What a query takes and gives, before it has values. A value that needs a wider type can widen a column too. */
public record Description(List<SqlType> parameterTypes, List<SqlType.Column> columns) {}
