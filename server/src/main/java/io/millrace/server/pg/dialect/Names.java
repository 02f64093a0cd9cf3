package io.millrace.server.pg.dialect;

/**
 * Postgres folds names to lower case and Millrace to upper case. So a name that is all in one case has the other case on
 * the other side, and a mixed one stays as it is. That keeps every two names apart.
 */
public final class Names {
    private Names() {}

    /** Works in both directions. As in Postgres, only ASCII letters have a case. */
    public static String across(String name) {
        boolean lower = name.chars().anyMatch(Names::isLower);
        boolean upper = name.chars().anyMatch(Names::isUpper);
        return lower && upper ? name : lower ? upper(name) : lower(name);
    }

    static String upper(String name) {
        char[] letters = name.toCharArray();
        for (int at = 0; at < letters.length; at++) {
            letters[at] = isLower(letters[at]) ? Character.toUpperCase(letters[at]) : letters[at];
        }
        return new String(letters);
    }

    static String lower(String name) {
        char[] letters = name.toCharArray();
        for (int at = 0; at < letters.length; at++) {
            letters[at] = isUpper(letters[at]) ? Character.toLowerCase(letters[at]) : letters[at];
        }
        return new String(letters);
    }

    private static boolean isLower(int letter) {
        return letter >= 'a' && letter <= 'z';
    }

    private static boolean isUpper(int letter) {
        return letter >= 'A' && letter <= 'Z';
    }
}
