package io.millrace.sql.error;

import java.util.Locale;
import java.util.Optional;

/** Finds what a misspelt name was meant to be. */
public final class Suggestions {
    private static final int MAX_EDITS = 3;
    private static final int MAX_NAME_LENGTH = 256;

    private Suggestions() {}

    /** The first of the nearest candidates, ignoring case, if it takes at most one edit for every three characters. */
    public static Optional<String> closest(String name, Iterable<String> candidates) {
        if (name.length() > MAX_NAME_LENGTH) {
            return Optional.empty();
        }
        String wanted = name.toUpperCase(Locale.ROOT);
        int limit = Math.min(MAX_EDITS, wanted.length() / 3);
        String best = null;
        for (String candidate : candidates) {
            if (Math.abs(candidate.length() - name.length()) <= limit) {
                int edits = distance(wanted, candidate.toUpperCase(Locale.ROOT));
                if (edits <= limit) {
                    best = candidate;
                    limit = edits - 1;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** Counts insertions, deletions, substitutions and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int substitute = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(substitute, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
