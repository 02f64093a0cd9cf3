package io.millrace.server.pg;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.server.pg.dialect.PgType;
import io.millrace.server.pg.dialect.Token;
import io.millrace.server.pg.dialect.Translation;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement as the client prepared it. It holds no plan: the engine's cache does, and knows when that is outdated. */
final class Prepared {
    static final String STALE = "cached plan must not change result type";

    private static final int BYTES_PER_TOKEN = 80;

    enum Kind {
        EMPTY,
        CONTROL,
        QUERY,
        OTHER
    }

    /** What a statement takes, as oids, and what it gives. */
    record Shape(List<Integer> parameters, List<Column> columns) {}

    /** The whole text that the statement came in, which the places of errors refer to. */
    final String text;

    final List<Token> tokens;
    final Kind kind;

    /** An oid for each parameter; 0 where the client has left the type open. */
    final List<Integer> declared;

    /** The same with the open ones settled, once that has been needed. */
    @Nullable
    List<Integer> settled;

    /** The columns that the client was last told of, and may still be reading rows by. */
    @Nullable
    List<Column> promised;

    /** One that serves all values, if there is one. */
    private @Nullable Translation general;

    Prepared(String text, List<Token> tokens, List<Integer> oids) {
        this.text = text;
        this.tokens = tokens;
        kind = tokens.isEmpty()
                ? Kind.EMPTY
                : Translation.isQuery(tokens) ? Kind.QUERY : Controls.includes(tokens) ? Kind.CONTROL : Kind.OTHER;
        declared = new ArrayList<>(oids);
        declared.addAll(Collections.nCopies(Math.max(0, Translation.countParameters(tokens) - oids.size()), 0));
    }

    /** About as much as it holds of the heap. */
    long sizeBytes() {
        return 3L * text.length() + BYTES_PER_TOKEN * (declared.size() + count(tokens));
    }

    private static long count(List<Token> tokens) {
        return tokens.size()
                + tokens.stream().mapToLong(token -> count(token.inner())).sum();
    }

    Translation unbound(SessionState state) {
        return translate(
                state,
                declared.stream().<@Nullable Object>map(BoundValues::example).toList(),
                false);
    }

    Translation bind(SessionState state, List<@Nullable Object> values) {
        boolean scalars = values.stream().noneMatch(List.class::isInstance);
        if (general != null && scalars) {
            return general.with(values);
        }
        Translation translation = translate(state, values, true);
        general = scalars && translation.isGeneral() ? translation : null;
        return translation;
    }

    private Translation translate(SessionState state, List<@Nullable Object> values, boolean bound) {
        try {
            return Translation.of(tokens, state::get, values, bound);
        } catch (SqlException e) {
            throw Problem.of(e, text, place -> place);
        }
    }

    /** The oids, with the types that the planner has found in place of the open ones. */
    List<Integer> settle(Translation translation, List<SqlType> found) {
        return IntStream.range(0, declared.size())
                .mapToObj(index -> declared.get(index) != 0
                        ? declared.get(index)
                        : translation.parameterOid(index, index < found.size() ? found.get(index) : SqlType.STRING))
                .toList();
    }

    void requirePromised(List<Column> columns) {
        boolean same = promised == null || promised.size() == columns.size();
        for (int at = 0; same && promised != null && at < columns.size(); at++) {
            same = PgType.oidOf(promised.get(at).type())
                    == PgType.oidOf(columns.get(at).type());
        }
        if (!same) {
            throw new Problem(Problem.NOT_SUPPORTED, STALE);
        }
    }
}
