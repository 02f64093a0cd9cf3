import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Writes two days of made-up card payments, and the incidents planted among them: java Generate.java DIRECTORY [CARDS] */
public class Generate {
    static final long MINUTE = 60_000;
    static final long HOUR = 60 * MINUTE;
    static final long START = Instant.parse("2024-03-04T00:00:00Z").toEpochMilli();
    static final long END = START + 48 * HOUR;

    /** The yen loses nine tenths of its worth here, so a payment converted at the wrong rate would look like fraud. */
    static final long DEVALUATION = START + 30 * HOUR;

    record Line(long millis, String json) {}

    static final Random random = new Random(7);
    static final List<Line> cards = new ArrayList<>();
    static final List<Line> rates = new ArrayList<>();
    static final List<Line> payments = new ArrayList<>();
    static final List<Line> confirmations = new ArrayList<>();
    static final List<String> incidents = new ArrayList<>();

    public static void main(String[] arguments) throws IOException {
        Path directory = Files.createDirectories(Path.of(arguments[0]));
        int count = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 500;
        add(rates, START - HOUR, "\"currency\":\"EUR\",\"euros\":1");
        add(rates, START - HOUR, "\"currency\":\"JPY\",\"euros\":0.01");
        add(rates, DEVALUATION, "\"currency\":\"JPY\",\"euros\":0.001");
        for (int card = 0; card < count; card++) {
            live(card);
        }
        write(directory.resolve("cards.jsonl"), cards);
        write(directory.resolve("rates.jsonl"), rates);
        write(directory.resolve("payments.jsonl"), payments);
        write(directory.resolve("confirmations.jsonl"), confirmations);
        incidents.add(0, "PAYMENT,RULE,TIER");
        Files.write(directory.resolve("incidents.csv"), incidents);
    }

    /** A card pays every hour or two, near home. One in three has an incident on the second day. */
    static void live(int card) {
        long upgrade = START + 24 * HOUR + random.nextLong(20 * HOUR);
        add(cards, START - HOUR, "\"card\":" + card + ",\"tier\":\"basic\"");
        add(cards, upgrade, "\"card\":" + card + ",\"tier\":\"gold\"");
        long trouble = card % 3 == 0 ? START + 26 * HOUR + random.nextLong(16 * HOUR) : END;
        for (long time = START + random.nextLong(HOUR); time < END; time += HOUR + random.nextLong(HOUR)) {
            pay(card, time, 0, 1, true);
            if (time > trouble) {
                trouble = END;
                String rule = List.of("burst", "travel", "amount", "unconfirmed").get(card / 3 % 4);
                for (int attempt = 2; attempt < 5 && rule.equals("burst"); attempt++) {
                    pay(card, time += MINUTE, 0, 1, true);
                }
                time += MINUTE;
                int id = pay(card, time, rule.equals("travel") ? 9 : 0, rule.equals("amount") ? 40 : 1, !rule.equals("unconfirmed"));
                incidents.add(id + "," + rule + "," + (time < upgrade ? "basic" : "gold"));
                time += HOUR; // Long enough to fly home.
            }
        }
    }

    static int pay(int card, long time, int degreesAway, int factor, boolean confirmed) {
        int id = payments.size();
        boolean yen = card % 5 == 0;
        int amount = (20 + random.nextInt(40)) * factor * (!yen ? 1 : time < DEVALUATION ? 100 : 1000);
        add(payments, time, String.format(Locale.ROOT,
                "\"id\":%d,\"card\":%d,\"amount\":%d,\"currency\":\"%s\",\"lat\":%.3f,\"lon\":%d",
                id, card, amount, yen ? "JPY" : "EUR", card % 50 + degreesAway + random.nextDouble(0.01), card % 170));
        if (confirmed) {
            add(confirmations, time + random.nextLong(5 * MINUTE + 1), "\"payment\":" + id);
        }
        return id;
    }

    static void add(List<Line> lines, long millis, String fields) {
        lines.add(new Line(millis, "{" + fields + ",\"ts\":\"" + Instant.ofEpochMilli(millis) + "\"}"));
    }

    static void write(Path file, List<Line> lines) throws IOException {
        Files.write(file, lines.stream().sorted(Comparator.comparingLong(Line::millis)).map(Line::json).toList());
    }
}
