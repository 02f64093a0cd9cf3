package io.millrace.server.access;

import io.millrace.sql.ParsedStatement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;

/** Who may do what. HTTP and the Postgres protocol both ask here before they run anything. No method may block. */
public interface Access {
    /** The user of a request that names none. */
    String ANONYMOUS = "";

    /** Anyone may do anything. */
    Access OPEN = new Access() {
        @Override
        public boolean asksForPasswords() {
            return false;
        }

        @Override
        public Optional<PasswordVerifier> verifier(String user) {
            return Optional.empty();
        }

        @Override
        public boolean allows(String user, Privilege privilege) {
            return true;
        }
    };

    /** If not, a client is whoever it says it is. */
    boolean asksForPasswords();

    /** Empty if there is no such user. */
    Optional<PasswordVerifier> verifier(String user);

    boolean allows(String user, Privilege privilege);

    default void require(String user, Privilege privilege) {
        if (!allows(user, privilege)) {
            throw SqlException.of(ErrorCode.PERMISSION_DENIED)
                    .because(
                            "%s may not %s",
                            user.equals(ANONYMOUS) ? "a client that names no user" : "the user " + user,
                            privilege.activity());
        }
    }

    /** Call before any of the script runs. */
    default void require(String user, List<ParsedStatement> script) {
        for (ParsedStatement statement : script) {
            try {
                require(user, Privilege.neededBy(statement.statement()));
            } catch (SqlException e) {
                throw e.orAt(statement.span());
            }
        }
    }
}
