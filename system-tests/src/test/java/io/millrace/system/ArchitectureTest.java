package io.millrace.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each may use only those before it. */
    private static final List<String> MODULES =
            List.of("extension", "sql", "planner", "runtime", "client", "server", "cli");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/io/millrace/bench/"))
            .importPackages("io.millrace");

    @Test
    void modulesDependOnlyOnEarlierOnes() {
        for (int user = 0; user < MODULES.size(); user++) {
            for (String later : MODULES.subList(user + 1, MODULES.size())) {
                forbid("io.millrace." + MODULES.get(user) + "..", "io.millrace." + later + "..");
            }
        }
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.millrace.(**)")
                .should()
                .beFreeOfCycles()
                .allowEmptyShould(true)
                .check(PRODUCT);
    }

    @Test
    void librariesStayWhereTheyBelong() {
        confine("org.antlr..", "io.millrace.sql..");
        confine("org.rocksdb..", "io.millrace.runtime.state..");
        confine("io.vertx..", "io.millrace.server..");
        confine("io.micrometer..", "io.millrace.server.metrics..");
        confine("io.opentelemetry..", "io.millrace.server.metrics..");
        confine("org.apache.kafka.clients..internals..", "io.millrace.runtime.wire..");
        forbid("io.millrace..", "org.apache.kafka.streams..");
    }

    @Test
    void thePlannerDoesNoInputOrOutput() {
        forbid("io.millrace.planner..", "org.apache.kafka..", "java.nio.file..", "java.nio.channels..");
    }

    @Test
    void operatorsSeeNoKafkaClientAndNoThread() {
        forbid("io.millrace.runtime.operator..", "org.apache.kafka.clients..", "java.util.concurrent..");
    }

    private static void forbid(String users, String... used) {
        noClasses()
                .that()
                .resideInAPackage(users)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(used)
                .allowEmptyShould(true)
                .check(PRODUCT);
    }

    private static void confine(String library, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackage(home)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .allowEmptyShould(true)
                .check(PRODUCT);
    }
}
