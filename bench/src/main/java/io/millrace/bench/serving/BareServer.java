package io.millrace.bench.serving;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;

/** The most that Vert.x can do: no router, no parsing, and the same reply to every request. It has one event loop. */
final class BareServer {
    static final String LISTENING = "listening on ";
    static final String ROW = "[123456,56,1,825]";

    private static final Buffer REPLY = Buffer.buffer("{\"queryId\":\"query_1700000000000\",\"columnNames\":[\"ID\","
            + "\"REGION\",\"PAYMENTS\",\"BALANCE\"],\"columnTypes\":[\"BIGINT\",\"INTEGER\",\"BIGINT\",\"BIGINT\"]}\n"
            + ROW + "\n");

    private BareServer() {}

    public static void main(String[] arguments) {
        int port = Vertx.vertx()
                .createHttpServer()
                .requestHandler(request -> request.response().end(REPLY))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        System.out.println(LISTENING + "http://127.0.0.1:" + port);
    }
}
