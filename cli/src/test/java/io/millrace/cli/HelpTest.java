package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine.Model.CommandSpec;

class HelpTest {
    private static final Pattern FLAG = Pattern.compile(" (--[a-z-]+|-[a-zA-Z])");

    static Stream<Named<CommandSpec>> commands() {
        return andBelow(Millrace.commandLine().getCommandSpec())
                .map(command -> Named.of(command.qualifiedName(), command));
    }

    private static Stream<CommandSpec> andBelow(CommandSpec command) {
        return Stream.concat(
                Stream.of(command),
                command.subcommands().values().stream().distinct().flatMap(below -> andBelow(below.getCommandSpec())));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void explainsItselfWithAnExampleWhoseFlagsExist(CommandSpec command) {
        String name = command.qualifiedName();
        Run help = Run.of((name + " --help").substring("millrace ".length()).split(" "));
        List<String> examples = help.out()
                .lines()
                .dropWhile(line -> !line.equals("Examples:"))
                .filter(line -> line.contains(name))
                .map(line -> line.substring(line.indexOf(name)))
                .toList();

        assertThat(help.exitCode()).isZero();
        assertThat(command.args()).allMatch(argument -> argument.hidden() || argument.description().length > 0);
        assertThat(examples).as(help.out()).isNotEmpty();
        assertThat(examples.stream().flatMap(example -> FLAG.matcher(example).results()))
                .map(flag -> flag.group(1))
                .allMatch(flag ->
                        andBelow(command).anyMatch(known -> known.optionsMap().containsKey(flag)));
    }
}
