package io.millrace.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.settings.Settings;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever a user writes, planning gives a plan that can be stored, or an error meant for them. */
class MutatedSqlTest {
    private static final int MUTANTS = 3_000;
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|[\\w.]+|->|\\S");
    private static final List<List<String>> SEEDS = """
            CREATE STREAM a (k INT KEY, h BYTES HEADER('x'), t STRING) WITH (kafka_topic='a', partitions=2, value_format='DELIMITED', value_delimiter='TAB', timestamp='t', timestamp_format='yyyy')
            CREATE SOURCE TABLE b (k STRING PRIMARY KEY, m MAP<STRING, INT>) WITH (kafka_topic='shops', format='JSON', window_type='HOPPING', window_size='3 SECONDS')
            CREATE STREAM c WITH (key_format='JSON') AS SELECT *, place->* FROM visits WHERE who LIKE 'a%' PARTITION BY who, ROWTIME + 1
            CREATE TABLE e AS SELECT city, SUM(qty * price) AS total FROM orders o JOIN shops s ON o.shop = s.shop LEFT JOIN items ON UCASE(item) = name WHERE qty > 1 GROUP BY city HAVING COUNT(*) > 1
            CREATE TABLE f AS SELECT shop, AVG(qty), WINDOWEND AS w FROM orders WINDOW HOPPING (SIZE 2 HOURS, ADVANCE BY 1 HOUR, RETENTION 3 DAYS) GROUP BY shop EMIT FINAL
            CREATE TABLE g AS SELECT staff, COUNT(city) FROM shops WHERE opened IS NOT NULL GROUP BY staff
            CREATE STREAM h AS SELECT name, o.* FROM orders o LEFT JOIN items ON note = name WHERE price IS NULL AND id IN (1, 2)
            CREATE STREAM i AS SELECT *, EXPLODE(ARRAY[qty, 1]) FROM orders o FULL JOIN visits WITHIN (1 HOUR, 2 HOURS) GRACE PERIOD 0 SECONDS ON item = who WHERE qty > 1
            CREATE TABLE j AS SELECT s.shop, price FROM shops s RIGHT JOIN items ON s.shop = name WHERE staff > 1
            CREATE TABLE l AS SELECT city, SUM(price) FROM shops s JOIN items ON city = name GROUP BY city
            SELECT * FROM shops s FULL JOIN items ON s.shop = name EMIT CHANGES
            SELECT WINDOWSTART, n FROM hourly WHERE shop IN ('a', 'b') AND WINDOWEND BETWEEN 0 AND '2024' LIMIT 2
            SELECT * FROM items WHERE name = 'a' OR price = 1.5
            SELECT *, CASE WHEN n > 1 THEN ARRAY[n] END FROM hourly WHERE n <> 0 EMIT CHANGES
            EXPLAIN SELECT MIN(qty), item FROM orders WINDOW SESSION (5 MINUTES, GRACE PERIOD 0 SECONDS) GROUP BY item EMIT CHANGES
            INSERT INTO visits (ROWTIME, shop, place) VALUES (1, 'a', STRUCT(city := 'b'))
            INSERT INTO visits SELECT shop, note AS who, STRUCT(city := item, who := note) AS place FROM orders PARTITION BY shop
            ALTER TABLE items ADD COLUMN stock ARRAY<BIGINT>
            DROP TABLE IF EXISTS hourly DELETE TOPIC
            """.lines().map(
            line -> TOKEN.matcher(line).results().map(match -> match.group()).toList()).toList();
    /** Words that can take each other's place and often still parse. */
    private static final List<List<String>> KINDS = Stream.of(
                    "id shop item qty note who place city staff opened name price n k t o.shop s.shop ROWTIME WINDOWSTART"
                            + " WINDOWEND ROWOFFSET NULL 0 1 2 3 1.5 -1 9223372036854775807 'a' * COUNT(*) MAX(qty) ARRAY[id]",
                    "orders visits shops items hourly",
                    "STREAM TABLE",
                    "SUM AVG MIN COUNT UCASE AS_VALUE",
                    "GROUP PARTITION",
                    "CHANGES FINAL",
                    "LEFT RIGHT FULL INNER",
                    "AND OR",
                    "INT STRING BYTES BIGINT BOOLEAN DECIMAL(2,1)",
                    "'JSON' 'KAFKA' 'NONE' 'DELIMITED' 'SESSION' 'HOPPING' 'TAB' 't' 'yyyy' 'shops' '' TRUE")
            .map(words -> List.of(words.split(" ")))
            .toList();

    @Test
    void planningNeverFailsInternally() {
        Random random = new Random(20_240_309);
        Script script = Script.shop();
        script.run(
                "CREATE TABLE hourly AS SELECT shop, COUNT(*) AS n FROM orders WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY shop;");
        int planned = 0;
        Set<ErrorCode> codes = EnumSet.noneOf(ErrorCode.class);
        for (int i = 0; i < MUTANTS; i++) {
            String sql = mutant(random);
            Settings settings = Settings.DEFAULTS.with("millrace.sql.semantics", i % 2 == 0 ? "ksql" : "standard");
            try {
                Action action = Planner.plan(
                        SqlParser.parse(sql).get(0).statement(), script.catalog(), script.topics(), settings);
                if (action instanceof Action.ChangeCatalog command) {
                    new Script().apply(command);
                }
                planned++;
            } catch (SqlException e) {
                assertThat(e.span().isKnown()).as(sql).isTrue();
                codes.add(e.code());
            } catch (RuntimeException e) {
                throw new AssertionError(sql, e);
            }
        }
        assertThat(planned).as("mutants that are still valid").isGreaterThan(MUTANTS / 20);
        assertThat(codes).hasSizeGreaterThan(12);
    }

    private static String mutant(Random random) {
        List<String> tokens = new ArrayList<>(pick(SEEDS, random));
        int edits = 1 + random.nextInt(3);
        while (edits > 0) {
            int at = random.nextInt(tokens.size());
            String token = tokens.get(at);
            Optional<List<String>> kind =
                    KINDS.stream().filter(words -> words.contains(token)).findFirst();
            if (kind.isPresent()) {
                tokens.set(at, pick(kind.get(), random));
                edits--;
            } else if (random.nextInt(20) == 0) {
                tokens.set(at, random.nextBoolean() ? "" : pick(pick(SEEDS, random), random));
                edits--;
            }
        }
        return String.join(" ", tokens).replace(": =", ":=").replace("< >", "<>") + ";";
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
