package io.millrace.bench.serving;

import io.millrace.server.http.HttpApi;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The most that Vert.x can do: no router, no parsing, and the same reply to every request. It has as many event loops as a node. */
final class BareServer {
    static final String LISTENING = "listening on ";
    static final String ROW = "[123456,56,1,825]";

    private static final Buffer REPLY = Buffer.buffer("{\"queryId\":\"query_1700000000000\",\"columnNames\":[\"ID\","
            + "\"REGION\",\"PAYMENTS\",\"BALANCE\"],\"columnTypes\":[\"BIGINT\",\"INTEGER\",\"BIGINT\",\"BIGINT\"]}\n"
            + ROW + "\n");

    private BareServer() {}

    public static void main(String[] arguments) {
        AtomicInteger port = new AtomicInteger();
        Supplier<Deployable> server = () -> context -> context.owner()
                .createHttpServer()
                .requestHandler(request -> request.response().end(REPLY))
                .listen(SocketAddress.sharedRandomPort(1, "127.0.0.1"))
                .onSuccess(listening -> port.set(listening.actualPort()));
        Vertx.vertx()
                .deployVerticle(server, new DeploymentOptions().setInstances(HttpApi.EVENT_LOOPS))
                .await();
        System.out.println(LISTENING + "http://127.0.0.1:" + port);
    }
}
