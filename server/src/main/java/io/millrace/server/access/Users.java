package io.millrace.server.access;

import io.millrace.server.boot.StartupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The users of a file, as it was last read. */
final class Users {
    private static final Logger LOG = LoggerFactory.getLogger(Users.class);

    private record Account(String stored, Password password, Optional<Privilege> role) {}

    private final UsersFile file;
    private final Function<List<String>, Optional<Privilege>> roles;
    private volatile Map<String, Account> accounts = Map.of();
    private @Nullable String problem;

    Users(UsersFile file, Function<List<String>, Optional<Privilege>> roles) {
        this.file = file;
        this.roles = roles;
        load();
    }

    /** A file that has gone bad changes nothing. One thread at a time. */
    void reload() {
        try {
            load();
            problem = null;
        } catch (StartupException e) {
            if (!String.valueOf(e.getMessage()).equals(problem)) {
                problem = e.getMessage();
                LOG.warn("{} The users stay as they were", problem);
            }
        }
    }

    private void load() {
        Map<String, Account> next = new HashMap<>();
        file.read().forEach((name, entry) -> {
            Account old = accounts.get(name);
            try {
                Password password = old != null && old.stored().equals(entry.password())
                        ? old.password()
                        : Password.parse(entry.password());
                next.put(name, new Account(entry.password(), password, roles.apply(entry.roles())));
            } catch (IllegalArgumentException e) { // Its message could quote the password.
                throw new StartupException(
                        "In " + file.path() + ", the password of " + name + " is missing or malformed.");
            }
        });
        accounts = next;
    }

    /** Slow, also for a user who does not exist. */
    Optional<Caller> signIn(String name, String password) {
        Account account = accounts.get(name);
        return (account == null ? decoy(name) : account.password()).matches(password) && account != null
                ? Optional.of(caller(name, account.password()))
                : Optional.empty();
    }

    /** One who has shown the password. They lose their role when it changes. */
    Caller caller(String name, Password shown) {
        return new Caller(
                name,
                () -> Optional.ofNullable(accounts.get(name))
                        .filter(now -> now.password().equals(shown))
                        .flatMap(Account::role));
    }

    /** A decoy if the user does not exist, or has a hash that SCRAM cannot use. */
    PasswordVerifier verifier(String name) {
        Account account = accounts.get(name);
        return account != null && account.password() instanceof PasswordVerifier verifier ? verifier : decoy(name);
    }

    boolean allHaveVerifiers() {
        return accounts.values().stream().allMatch(account -> account.password() instanceof PasswordVerifier);
    }

    private PasswordVerifier decoy(String name) {
        return PasswordVerifier.decoy(
                name,
                accounts.values().stream()
                        .map(Account::password)
                        .filter(PasswordVerifier.class::isInstance)
                        .map(PasswordVerifier.class::cast)
                        .findFirst());
    }
}
