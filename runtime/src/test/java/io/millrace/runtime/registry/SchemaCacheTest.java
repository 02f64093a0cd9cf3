package io.millrace.runtime.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SchemaCacheTest {
    private static final SchemaText SCHEMA = new SchemaText(Language.AVRO, "\"int\"", List.of());

    private final List<Runnable> requests = new ArrayList<>();
    private long nowMillis;
    private Supplier<Optional<SchemaText>> answer = () -> Optional.of(SCHEMA);
    private final SchemaCache cache = new SchemaCache(citation -> answer.get(), requests::add, () -> nowMillis);

    private void answerOnlyRequest() {
        assertThat(requests).hasSize(1);
        requests.remove(0).run();
    }

    private void assertPending(String problem) {
        assertThatThrownBy(() -> cache.get("1"))
                .isInstanceOf(WriterSchemas.Pending.class)
                .hasMessage(problem);
    }

    @Test
    void anOutageIsRetriedAfterAPauseAndNeverBlamesTheRecord() {
        answer = () -> {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("down");
        };
        assertPending(null);
        assertPending(null);
        answerOnlyRequest();
        assertPending("waiting for schema 1: down");
        assertThat(requests).isEmpty();

        answer = () -> Optional.of(SCHEMA);
        nowMillis += 250;
        assertPending("waiting for schema 1: down");
        answerOnlyRequest();

        nowMillis += 1_000_000_000;
        assertThat(cache.get("1")).isEqualTo(SCHEMA);
        assertThat(requests).isEmpty();
    }

    @Test
    void thatThereIsNoSchemaIsBelievedOnlyForAWhile() {
        answer = Optional::empty;
        assertPending(null);
        answerOnlyRequest();
        assertThatThrownBy(() -> cache.get("1"))
                .isInstanceOf(FormatException.class)
                .hasMessage("the registry has no schema 1");

        nowMillis += 5_000;
        assertPending(null);
    }
}
