package io.millrace.server.http;

import static io.millrace.server.access.Privilege.ADMIN;
import static io.millrace.server.access.Privilege.READ;
import static io.millrace.server.access.Privilege.WRITE;

import io.millrace.server.access.Privilege;
import org.jspecify.annotations.Nullable;

/** Every route, and the least role that may use it. A new one also needs its entry in openapi.json. */
public enum Endpoint {
    QUERY_STREAM("POST", "/query-stream", READ),
    QUERY("POST", "/query", READ),
    /** For nodes, and no user. */
    PEER("POST", PeerRoute.PATH, READ),
    CLOSE_QUERY("POST", "/close-query", READ),
    /** Each statement is checked as well. */
    STATEMENTS("POST", "/ksql", READ),
    TERMINATE("POST", "/ksql/terminate", ADMIN),
    INSERTS("POST", "/inserts-stream", WRITE),
    SOCKET_QUERY("GET", "/ws/query", READ),
    POST_CHANGES("POST", "/changes", READ),
    GET_CHANGES("GET", "/changes", READ),
    GET_SCHEMAS("GET", RegistryRoute.PATH + "/*", READ),
    POST_SCHEMAS("POST", RegistryRoute.PATH + "/*", WRITE),
    PUT_SCHEMAS("PUT", RegistryRoute.PATH + "/*", ADMIN),
    DELETE_SCHEMAS("DELETE", RegistryRoute.PATH + "/*", ADMIN),
    INFO("GET", "/info", READ),
    CLUSTER_STATUS("GET", "/clusterStatus", READ),
    METRICS("GET", "/metrics", READ),
    COMMANDS("GET", "/status", READ),
    COMMAND("GET", "/status/:type/:entity/:action", READ),
    VALID_PROPERTY("GET", "/is_valid_property/:name", READ),
    HEALTH("GET", "/healthcheck", null),
    LIVE("GET", "/chc/live", null),
    READY("GET", "/chc/ready", null),
    METADATA("GET", "/v1/metadata", null),
    CLUSTER_ID("GET", "/v1/metadata/id", null),
    /** Only its files, which are the same on every server. */
    CONSOLE("GET", ConsoleRoute.PATH + "/*", null),
    OPEN_API("GET", "/openapi.json", null),
    ROOT("GET", "/", null);

    public final String method;
    public final String path;

    /** Null if nobody need sign in. */
    final @Nullable Privilege needed;

    Endpoint(String method, String path, @Nullable Privilege needed) {
        this.method = method;
        this.path = path;
        this.needed = needed;
    }
}
