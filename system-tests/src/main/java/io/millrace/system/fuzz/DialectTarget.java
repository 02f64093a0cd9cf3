package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.server.pg.dialect.Lexer;
import io.millrace.server.pg.dialect.Token;
import io.millrace.server.pg.dialect.Translation;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Any text is respelt from Postgres's SQL, or refused, and each place in the result leads back into the text. */
final class DialectTarget implements Consumer<byte[]> {
    private static final List<@Nullable Object> VALUES = Arrays.asList(7, "{a,b}", List.of(1, 2), null, "x");

    @Override
    public void accept(byte[] input) {
        String text = new String(input, UTF_8);
        try {
            for (List<Token> statement : Lexer.statements(text)) {
                List<@Nullable Object> values = new ArrayList<>();
                for (int count = Translation.countParameters(statement); values.size() < count; ) {
                    values.add(VALUES.get(values.size() % VALUES.size()));
                }
                for (boolean bound : List.of(false, true)) {
                    Translation result =
                            Translation.of(statement, name -> name.length() > 3 ? name : null, values, bound);
                    if (result.origin().applyAsInt(result.sql().length() / 2) > text.length()) {
                        throw new AssertionError("a place lies outside the text");
                    }
                }
            }
        } catch (SqlException refusal) {
            // As it should be for most inputs.
        }
    }
}
