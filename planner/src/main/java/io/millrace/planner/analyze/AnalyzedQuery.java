package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT as a relational tree, before any rule has touched it.
 *
 * @param sources left to right
 * @param alias the name by which the query calls its first source
 * @param window the window that the result's key carries
 * @param derivesKey whether the key may take another format than its source's, if that cannot hold it
 */
public record AnalyzedQuery(
        Project root,
        List<Source> sources,
        String alias,
        @Nullable KeyWindow window,
        boolean derivesKey) {}
