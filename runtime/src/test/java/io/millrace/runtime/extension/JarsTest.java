package io.millrace.runtime.extension;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.function.Functions;
import io.millrace.runtime.script.ScriptTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles small jars as their authors would, and loads them. */
class JarsTest {
    /** The names and elements of ksqlDB's annotations, which a jar need not bundle. */
    private static final Map<String, String> KSQL_API = Map.of(
            "UdfDescription", "String name(); String description(); String author() default \"\";",
            "UdafDescription", "String name();",
            "Udf", "String schema() default \"\"; String schemaProvider() default \"\";",
            "UdfParameter", "String value() default \"\"; String schema() default \"\";");

    private static final Pattern CLASS_NAME = Pattern.compile("(?:class|@interface) (\\w+)");
    private static final String STREAM =
            "CREATE STREAM s (n INT, t STRING) WITH (kafka_topic='s', value_format='JSON');";

    @TempDir
    Path directory;

    /** The jar holds only package {@code acme}. */
    private void jar(String name, String... classes) throws IOException {
        Path work = Files.createDirectories(directory.resolve(name + ".sources"));
        List<String> sources = new ArrayList<>();
        KSQL_API.forEach((annotation, elements) ->
                sources.add("package io.confluent.ksql.function.udf; import java.lang.annotation.*;"
                        + " @Retention(RetentionPolicy.RUNTIME) public @interface " + annotation + " {" + elements
                        + "}"));
        for (String source : classes) {
            sources.add(
                    "package acme; import io.confluent.ksql.function.udf.*; import io.millrace.extension.SqlFunction;"
                            + " import java.util.*; import java.math.*; import org.apache.kafka.connect.data.*; "
                            + source);
        }
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", work.toString()));
        for (String source : sources) {
            String file = CLASS_NAME
                            .matcher(source)
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1) + ".java";
            arguments.add(Files.writeString(work.resolve(file), source).toString());
        }
        run("javac", arguments.toArray(String[]::new));
        Files.deleteIfExists(work.resolve("acme/Gone.class"));
        run("jar", "cf", directory.resolve(name).toString(), "-C", work.toString(), "acme");
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private Optional<String> failureOf(String script) throws IOException {
        Path file = Files.writeString(directory.resolve("test.sql"), "--@test: it\n" + STREAM + "\n" + script);
        return ScriptTest.readAll(file).get(0).run(ScriptTest.Mode.STRAIGHT);
    }

    @Test
    void scalarFunctionsOfKsqlDbWorkAsTheyAre() throws IOException {
        jar("udfs.jar", """
                @UdfDescription(name = "greet", description = "Greets.", author = "Acme")
                public class Greet implements org.apache.kafka.common.Configurable {
                    private Map<String, ?> settings;
                    public void configure(Map<String, ?> given) { settings = given; }
                    @Udf public String greet(@UdfParameter("name") String name) { return settings + " " + name; }
                    @Udf public int greet(int... numbers) { return numbers.length; }
                }""", """
                @UdfDescription(name = "aged", description = "")
                public class Aged {
                    static final String TYPE = "STRUCT<NAME STRING, BORN TIMESTAMP, OWES DECIMAL(4, 1), TAGS ARRAY<DATE>>";
                    @Udf(schema = TYPE) public static Struct aged(@UdfParameter(schema = TYPE) Struct person, java.sql.Time by) {
                        return new Struct(person.schema()).put("NAME", person.getString("NAME")).put("TAGS", person.get("TAGS"))
                            .put("BORN", new java.sql.Timestamp(((java.sql.Timestamp) person.get("BORN")).getTime() + by.getTime()))
                            .put("OWES", new BigDecimal("1.25"));
                    }
                }""", """
                @UdafDescription(name = "median") public class Median {}""", """
                @UdfDescription(name = "provided", description = "")
                public class Provided { @Udf(schemaProvider = "p") public BigDecimal f(BigDecimal x) { return x; } }""");
        Map<String, String> settings = Map.of("ksql.functions.greet.word", "Hi", "sasl.jaas.config", "secret");
        try (Extensions extensions = Extensions.install(directory, List.of(), settings)) {
            assertThat(extensions.names()).containsExactly("AGED", "GREET");
            assertThat(extensions.problems())
                    .hasSize(2)
                    .allMatch(problem -> problem.contains("docs/extending.md"))
                    .anyMatch(problem -> problem.contains("MEDIAN"))
                    .anyMatch(problem -> problem.contains("PROVIDED"));
            assertThat(Functions.installed()
                            .describe("greet")
                            .orElseThrow()
                            .provenance()
                            .author())
                    .isEqualTo("Acme");
            assertThat(failureOf("""
                    CREATE STREAM o AS SELECT greet(t) AS a, greet(n, n) AS b, CAST(aged(STRUCT(name := 'x',
                      born := TIMESTAMP '2000-01-01 00:00:00', owes := 2.5, tags := ARRAY[DATE '1960-02-03']), '01:00:00') AS STRING) AS c FROM s;
                    INSERT INTO s VALUES (1, NULL);
                    ASSERT VALUES o VALUES ('{ksql.functions.greet.word=Hi} null', 2,
                      'Struct{NAME=x,BORN=2000-01-01T01:00:00.000,OWES=1.3,TAGS=[1960-02-03]}');""")).isEmpty();
            assertThat(failureOf("CREATE STREAM o AS SELECT median(n) FROM s;"))
                    .get()
                    .asString()
                    .contains("ksqlDB aggregate");
        }
        assertThat(Functions.installed().names()).doesNotContain("GREET");
    }

    @Test
    void eachJarHasItsOwnClassesAndNoneOfTheServers() throws IOException {
        for (String name : List.of("one", "two")) {
            jar(name + ".jar", """
                    public class Same {
                        @SqlFunction(name = "%s") public static String f() {
                            return "%<s " + (Same.class.getResource("/org/rocksdb/RocksDB.class") != null);
                        }
                    }""".formatted(name));
        }
        try (Extensions extensions = Extensions.install(directory, List.of(), Map.of())) {
            assertThat(extensions.problems()).isEmpty();
            assertThat(failureOf("""
                    CREATE STREAM o AS SELECT one() AS a, two() AS b FROM s;
                    INSERT INTO s VALUES (1, '');
                    ASSERT VALUES o VALUES ('one false', 'two false');""")).isEmpty();
        }
    }

    @Test
    void whatCannotBeLoadedIsNamedAndTheRestWorks() throws IOException {
        String clash = "@SqlFunction(name = \"clash\") public static int clash() { return 1; }";
        jar("a.jar", "public class A { " + clash + """
                    @SqlFunction(name = "ucase") public static String mine(String text) { return "mine"; }
                    @SqlFunction(name = "sum") public static int sum(int n) { return n; }
                    @SqlFunction(name = "odd") public static Thread odd() { return null; }
                    @SqlFunction(name = "vague") public static BigDecimal vague() { return null; }
                    @SqlFunction(name = "own") public int own() { return 1; }
                }""", "public class Gone {}", """
                public class Needy { @SqlFunction(name = "needy") public static int f(Gone gone) { return 1; } }""");
        jar("b.jar", "public class B { " + clash + "}");
        jar("library.jar", "public class Plain {}");
        Files.writeString(directory.resolve("cut.jar"), "PK");
        try (Extensions extensions = Extensions.install(directory, List.of(), Map.of())) {
            assertThat(extensions.names()).containsExactly("UCASE");
            assertThat(extensions.problems()).hasSize(9);
            assertThat(String.join("\n", extensions.problems()))
                    .containsPattern("CLASH .*a.jar and .*b.jar.*more than one jar")
                    .containsPattern("SUM .*a built-in function has that name")
                    .containsPattern("UCASE .*hides the built-in")
                    .containsPattern("ODD .*java.lang.Thread stands for no SQL type")
                    .containsPattern("VAGUE .*@Decimal")
                    .containsPattern("OWN .*static")
                    .containsPattern("NEEDY .*lacks class acme.Gone")
                    .contains("library.jar has no function", "cut.jar is not a jar");
            assertThat(failureOf("""
                    CREATE STREAM o AS SELECT ucase(t) AS a FROM s;
                    INSERT INTO s VALUES (1, '');
                    ASSERT VALUES o VALUES ('mine');""")).isEmpty();
        }
    }

    @Test
    void aCallThatNeverReturnsFailsItsQueryByName() throws IOException {
        jar("slow.jar", """
                public class Slow {
                    @SqlFunction(name = "hang") public static int hang(int n) throws InterruptedException {
                        new java.util.concurrent.CountDownLatch(1).await();
                        return n;
                    }
                }""");
        try (Extensions extensions = Extensions.install(directory, List.of(), Map.of(Watch.TIMEOUT_SECONDS, "1"))) {
            assertThat(extensions.names()).containsExactly("HANG");
            assertThat(failureOf("CREATE STREAM o AS SELECT hang(n) AS n FROM s; INSERT INTO s VALUES (1, '');"))
                    .get()
                    .asString()
                    .contains("acme.Slow.hang (Slow.java:", "has not returned for 1 s");
            assertThat(Thread.interrupted()).isFalse();
            assertThat(Watch.problem()).isEmpty();
        } finally {
            Watch.timeOutAfter(Watch.USUAL_TIMEOUT_SECONDS);
        }
    }
}
