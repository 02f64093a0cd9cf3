package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.console.Printable;
import io.millrace.cli.shell.Screen;
import io.millrace.client.Failure;
import io.millrace.server.access.Privilege;
import io.millrace.server.access.UsersFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

@Command(
        name = "user",
        description = "Edits a file of users and hashed passwords. A running server sees changes within seconds.",
        footer = {
            "  millrace user add ann --role admin",
            "  millrace server --users users.properties",
            "  millrace shell --user ann"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class UserCommand {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--users",
            paramLabel = "FILE",
            defaultValue = "users.properties",
            scope = ScopeType.INHERIT,
            description = "The file (users.properties).")
    private Path file;

    @Command(
            description = "Adds a user, or replaces one. The password is asked for, or read from standard input.",
            footer = {
                "  millrace user add ann --role admin",
                "  millrace user add grafana --users /etc/millrace/users.properties < password.txt"
            })
    void add(
            @Parameters(paramLabel = "NAME", description = "The user.") String name,
            @Option(
                            names = "--role",
                            paramLabel = "ROLE",
                            defaultValue = "read",
                            description = "read (the default), write or admin.")
                    Privilege role)
            throws IOException {
        new UsersFile(file).put(name, password(name), role);
        say("Saved " + name + " with the role " + role.role() + " in " + file + ".");
    }

    @Command(description = "Removes a user.", footer = "  millrace user remove ann")
    void remove(@Parameters(paramLabel = "NAME", description = "The user.") String name) {
        new UsersFile(file).remove(name);
        say("Removed " + name + " from " + file + ".");
    }

    @Command(description = "Lists the users and their roles.", footer = "  millrace user list")
    void list() {
        new UsersFile(file).read().forEach((name, entry) -> say(name + " " + String.join(",", entry.roles())));
    }

    private static String password(String name) throws IOException {
        Optional<String> typed = Screen.askSecret("Password for " + name);
        if (typed.isPresent() && !typed.equals(Screen.askSecret("Again"))) {
            throw new Failure("The passwords differ.");
        }
        return typed.isPresent()
                ? typed.get()
                : Objects.requireNonNullElse(
                        new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "");
    }

    private void say(String line) {
        spec.commandLine().getOut().println(Printable.line(line));
    }
}
