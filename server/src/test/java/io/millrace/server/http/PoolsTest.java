package io.millrace.server.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.sql.Limit;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PoolsTest {
    @Test
    void onlySoManyQueriesWaitToBePlanned() {
        CompletableFuture<Void> planned = new CompletableFuture<>();
        try (Limit.Change one = Limit.set(Map.of(Limit.WAITING_QUERIES.key(), "1"));
                Pools pools = Pools.create()) {
            assertThatThrownBy(() -> {
                        try {
                            for (int query = 0; query < Runtime.getRuntime().availableProcessors() + 6; query++) {
                                pools.queries().execute(planned::join);
                            }
                        } finally {
                            planned.complete(null);
                        }
                    })
                    .hasMessageContaining(Limit.WAITING_QUERIES.key());
        }
    }
}
