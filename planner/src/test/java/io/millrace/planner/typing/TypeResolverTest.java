package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TypeResolverTest {
    private final Map<String, SqlType> custom = new HashMap<>();

    private SqlType resolve(String text) {
        return new TypeResolver(custom).resolve(SqlParser.parseType(text));
    }

    @Test
    void expandsNamedTypes() {
        custom.put("MONEY", resolve("DECIMAL(12, 2)"));
        assertThat(resolve("MAP<VARCHAR(10), STRUCT<`net` money, tags INT ARRAY>>"))
                .hasToString("MAP<STRING, STRUCT<`net` DECIMAL(12, 2), `TAGS` ARRAY<INTEGER>>>");
    }

    @Test
    void refusesUnknownNamesAndRepeatedFields() {
        assertThatThrownBy(() -> resolve("ARRAY<BIGNIT>"))
                .isInstanceOfSatisfying(
                        SqlException.class, error -> assertThat(error.hint()).isEqualTo("Did you mean BIGINT?"));
        assertThatThrownBy(() -> resolve("STRUCT<a INT, A INT>")).hasMessage("the struct has two fields named A");
    }

    @Test
    void refusesATypeThatKeepsDoubling() {
        custom.put("T", SqlType.INTEGER);
        assertThatThrownBy(() -> IntStream.range(0, 20).forEach(step -> custom.put("T", resolve("STRUCT<a T, b T>"))))
                .isInstanceOfSatisfying(
                        SqlException.class, error -> assertThat(error.code()).isEqualTo(LIMIT_EXCEEDED));
    }
}
