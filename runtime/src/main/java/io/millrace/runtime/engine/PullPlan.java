package io.millrace.runtime.engine;

import io.millrace.planner.Action;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.Arguments;
import io.millrace.runtime.read.PullProgram;
import io.millrace.runtime.read.ReadPolicy;
import io.millrace.sql.ast.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pull query that is ready to run, any number of times.
 *
 * @param parameters each once for every way in which it is typed
 * @param parameterTypes by index
 */
record PullPlan(
        Statement statement,
        Action.RunQuery action,
        List<Expr.Parameter> parameters,
        List<SqlType> parameterTypes,
        ReadPolicy policy,
        PullProgram program) {
    static List<Expr.Parameter> parametersOf(Action.RunQuery action) {
        return PlanJson.findAll(action.plan(), Expr.Parameter.class).stream()
                .distinct()
                .toList();
    }

    /** One that the plan does not use has the type of its example, or is text. */
    static List<SqlType> typesOf(
            List<Expr.Parameter> parameters, int count, List<? extends @Nullable Object> examples) {
        List<SqlType> types = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            Object example = index < examples.size() ? examples.get(index) : null;
            types.add(example == null ? SqlType.STRING : Arguments.typeOf(example));
        }
        parameters.forEach(parameter -> types.set(parameter.index(), parameter.type()));
        return types;
    }

    /** Whether it gives the same columns in the same way as a plan that was made for one set of its values. */
    boolean canReplace(PullPlan special) {
        return parameters.stream().map(Expr.Parameter::index).distinct().count() == parameters.size()
                && action.columns().equals(special.action.columns())
                && shape().equals(special.shape());
    }

    private List<Object> shape() {
        return action.plan()
                .root()
                .walk()
                .<Object>map(node -> node instanceof TableRead read
                        ? List.of(read.isLookup(), read.bounds().size())
                        : node.getClass())
                .toList();
    }
}
