package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Functions that turn one row into many. */
public final class TableFunctions {
    private static final int MAX_CUBE_DIMENSIONS = 20;

    private TableFunctions() {}

    @SqlFunction(
            name = "EXPLODE",
            table = true,
            doc = "A row for each element, in order.",
            example = "EXPLODE(ARRAY[7, NULL])",
            result = "[7, null]")
    public static <T> List<T> explode(List<T> array) {
        return array;
    }

    @SqlFunction(
            name = "CUBE_EXPLODE",
            table = true,
            doc = "A row for each different way to replace elements by NULL. The array can have 20 elements.",
            example = "CUBE_EXPLODE(ARRAY[1, 2])",
            result = "[[null, null], [null, 2], [1, null], [1, 2]]")
    public static <T> List<List<T>> cubeExplode(List<T> array) {
        if (array.size() > MAX_CUBE_DIMENSIONS) {
            throw new EvaluationException("the array has more than " + MAX_CUBE_DIMENSIONS + " elements");
        }
        int present = (int) array.stream().filter(Objects::nonNull).count();
        // There may be a million, so each is made only when it is read.
        return new AbstractList<>() {
            @Override
            public int size() {
                return 1 << present;
            }

            @Override
            public List<T> get(int index) {
                Objects.checkIndex(index, size());
                List<T> combination = new ArrayList<>(array);
                int bit = present;
                for (int at = 0; at < array.size(); at++) {
                    if (array.get(at) != null && (index >> --bit & 1) == 0) {
                        combination.set(at, null);
                    }
                }
                return combination;
            }
        };
    }
}
