package io.millrace.server.access;

import io.millrace.sql.ParsedStatement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Who sent a request, and the one check of what they may do. It never blocks.
 *
 * @param name empty if they gave none
 * @param role asked anew each time, since a connection can outlast a token or a user
 */
public record Caller(String name, Supplier<Optional<Privilege>> role) {
    static Caller of(String name, Privilege role) {
        Optional<Privilege> fixed = Optional.of(role);
        return new Caller(name, () -> fixed);
    }

    public boolean may(Privilege needed) {
        return role.get().filter(held -> held.compareTo(needed) >= 0).isPresent();
    }

    public void require(Privilege needed) {
        if (!may(needed)) {
            throw SqlException.of(ErrorCode.PERMISSION_DENIED)
                    .because("%s may not %s", this, needed.activity())
                    .hint("That takes the role %s.", needed.role());
        }
    }

    /** Call before any of the script runs. */
    public void require(List<ParsedStatement> script) {
        for (ParsedStatement statement : script) {
            try {
                require(Privilege.neededBy(statement.statement()));
            } catch (SqlException e) {
                Audit.note(this, "was refused", statement);
                throw e.orAt(statement.span());
            }
        }
    }

    @Override
    public String toString() {
        return name.isEmpty() ? "an anonymous client" : "the user '" + name + "'";
    }
}
