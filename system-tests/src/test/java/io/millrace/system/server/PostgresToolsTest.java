package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real psql, and npm's pg. */
@Tag("slow")
class PostgresToolsTest {
    private static Tool psql(String... commands) {
        Stream<String> arguments = Stream.concat(
                Stream.of(
                        "--no-psqlrc",
                        "--no-align",
                        "--set=ON_ERROR_STOP=1",
                        Node.shared().pgUrl()),
                Stream.of(commands).map(command -> "--command=" + command));
        return Tool.run("psql", arguments.toArray(String[]::new));
    }

    @BeforeAll
    static void declare() {
        Node.shared().api().ksql("""
                CREATE STREAM psql_rides (driver STRING KEY, fare DECIMAL(6, 2), `stopIds` ARRAY<INT>, car STRUCT<seats INT>)
                  WITH (kafka_topic='psql_rides', partitions=2, value_format='JSON');
                CREATE TABLE psql_hours AS SELECT driver, COUNT(*) AS n FROM psql_rides WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY driver;
                """);
    }

    @Test
    void listsAndDescribesTables() {
        assertThat(psql("\\dt").succeeded())
                .contains("public|psql_hours|table|millrace\npublic|psql_rides|table|millrace\n");
        assertThat(psql("\\d psql_rides").succeeded()).isEqualTo("""
                Table "public.psql_rides"
                Column|Type|Collation|Nullable|Default
                driver|text|||
                fare|numeric(6,2)|||
                stopIds|integer[]|||
                car|json|||
                """);
        assertThat(psql("\\d public.psql_hours").succeeded())
                .contains(
                        "driver|text||not null|\nn|bigint|||\n",
                        "\"psql_hours_pkey\" PRIMARY KEY, btree (driver, windowstart, windowend)");
        assertThat(psql("\\dt+ psql_r*", "\\d+ psql_hours", "\\l", "\\dn").succeeded())
                .contains(
                        "psql_rides|table|millrace|permanent|stream",
                        "Access method: table",
                        "millrace|millrace|UTF8",
                        "public|millrace");
    }

    @Test
    void listsAndDescribesViews() {
        psql("CREATE VIEW psql_fares (who, paid) AS SELECT driver, fare FROM psql_rides")
                .succeeded();

        assertThat(psql("\\dv").succeeded())
                .contains("public|psql_fares|view|millrace")
                .doesNotContain("psql_rides");
        assertThat(psql("\\dt").succeeded()).doesNotContain("psql_fares");
        assertThat(psql("\\d psql_fares").succeeded())
                .contains("View \"public.psql_fares\"", "who|text|||\npaid|numeric(6,2)|||");
        assertThat(psql(
                                "\\d+ psql_fares",
                                "SELECT table_type FROM information_schema.tables WHERE table_name = 'psql_fares'")
                        .succeeded())
                .contains("VIEW\n(1 row)");
    }

    @Test
    void runsStatementsAndShowsWhatTheyWrote() {
        assertThat(psql(
                                "CREATE STREAM psql_laps (driver text KEY, km int4) WITH (kafka_topic='psql_laps', partitions=4, value_format='JSON')",
                                "CREATE TABLE psql_totals AS SELECT driver, sum(km) AS km FROM psql_laps GROUP BY driver",
                                "INSERT INTO psql_laps VALUES ('ana', 12), ('bo', 3), ('ana', 5)",
                                "SELECT * FROM psql_totals ORDER BY 2 DESC",
                                "SHOW TABLES")
                        .succeeded())
                .contains(
                        "CREATE STREAM\n",
                        "NOTICE:  Created query with ID CTAS_PSQL_TOTALS",
                        "INSERT 0 3\ndriver|km\nana|17\nbo|3\n(2 rows)",
                        "PSQL_TOTALS|PSQL_TOTALS|KAFKA|JSON|false");
    }

    @Test
    void pointsAtAMistake() {
        assertThat(psql("SELECT lower(driver)::text, fares FROM public.psql_rides")
                        .output())
                .isEqualTo("""
                ERROR:  stream PSQL_RIDES has no column FARES
                LINE 1: SELECT lower(driver)::text, fares FROM public.psql_rides
                                                    ^
                HINT:  Did you mean FARE?
                """);
    }

    @Test
    void servesTheNpmPackage() {
        Tool.node("pg.js", Node.shared().pgUrl());
    }
}
