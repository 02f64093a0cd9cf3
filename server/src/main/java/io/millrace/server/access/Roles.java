package io.millrace.server.access;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns the roles that a file of users or a token names into Millrace's three. */
public record Roles(Map<String, String> settings) {
    public static final String PREFIX = "millrace.auth.roles.";
    public static final String ADMITTED = "authentication.roles";

    /** The highest that any of the names gives. */
    Optional<Privilege> of(Collection<String> names) {
        return Arrays.stream(Privilege.values())
                .filter(role ->
                        !Collections.disjoint(names, items(settings.getOrDefault(PREFIX + role.role(), role.role()))))
                .max(Comparator.naturalOrder());
    }

    /** ksqlDB lets whoever it admits do anything. So does this, unless the user's roles or the settings say less. */
    Optional<Privilege> ofKsqlDbUser(Collection<String> names) {
        List<String> admitted = items(settings.getOrDefault(ADMITTED, "*"));
        if (!admitted.contains("**")
                && (admitted.contains("*") ? names.isEmpty() : Collections.disjoint(names, admitted))) {
            return Optional.empty();
        }
        boolean mapped = settings.keySet().stream().anyMatch(name -> name.startsWith(PREFIX));
        return of(names).or(() -> mapped ? Optional.empty() : Optional.of(Privilege.ADMIN));
    }

    /** Of a list with commas. */
    static List<String> items(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }
}
