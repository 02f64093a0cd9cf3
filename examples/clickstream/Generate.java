import java.time.Instant;
import java.util.Random;

/** Prints a day of made-up clicks, as JSON Lines for the stream raw_clicks: java Generate.java [VISITS] */
public class Generate {
    static final long START = Instant.parse("2024-03-04T06:00:00Z").toEpochMilli();
    static final long DAY = 16 * 3_600_000;
    static final int VIEWS_PER_VISIT = 5;

    public static void main(String[] arguments) {
        int visits = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 20_000;
        Random random = new Random(8);
        for (int visit = 0; visit < visits; visit++) {
            for (int view = 0; view < VIEWS_PER_VISIT; view++) {
                int event = visit * VIEWS_PER_VISIT + view;
                String click = "{\"%s\":\"e%d\",%s\"Page\":\"/p%d\",\"status\":%d,\"ts\":\"%s\"}"
                        .formatted(
                                event % 3 == 0 ? "EventID" : "eventId",
                                event,
                                visit % 10 == 0 ? "" : "\"userId\":\"u" + visit % (visits / 2) + "\",",
                                random.nextInt(1 + random.nextInt(30)),
                                random.nextInt(50) == 0 ? 503 : 200,
                                Instant.ofEpochMilli(START + DAY * visit / visits + 300L * view));
                print(click);
                if (event % 20 == 0) {
                    print(click); // A retry.
                }
                if (event % 100 == 0) {
                    print(click.substring(0, 20));
                }
            }
        }
    }

    static void print(String record) {
        System.out.println("{\"line\":\"" + record.replace("\"", "\\\"") + "\"}");
    }
}
