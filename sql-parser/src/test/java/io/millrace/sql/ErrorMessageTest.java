package io.millrace.sql;

import static io.millrace.sql.Examples.refusal;
import static io.millrace.sql.Examples.textAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorMessageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            frobnicate;                            # expected a statement, but found 'frobnicate'
            SELECT a + FROM s;                     # expected an expression, but found 'FROM'
            SELECT f(a FROM s;                     # expected ',', ')' or an operator, but found 'FROM'
            SELECT a BETWEEN 1 FROM s;             # expected AND or an operator, but found 'FROM'
            SELECT a FROM s t u;                   # expected JOIN, WINDOW, WHERE, GROUP BY, PARTITION BY, HAVING, QUALIFY, UNION, ORDER BY, EMIT, LIMIT or ';', but found 'u'
            SELECT a FROM s LIMIT -1;              # expected a whole number or a parameter, but found '-'
            CREATE STREAM s (a);                   # expected a type, but found ')'
            DROP s;                                # expected STREAM, TABLE, VIEW, FUNCTION, TYPE or CONNECTOR, but found 's'
            SET k = 'v';                           # expected a string, but found 'k'
            SHOW TYPES                             # expected ';', but found the end of the text
            SELECT a ? b;                          # unexpected character '?' (U+003F)
            SELECT 😀;                             # unexpected character '😀' (U+1F600)
            SELECT a[1, 2] FROM s;                 # expected one index between the brackets, but found 2
            SELECT (a, b) FROM s;                  # expected one expression between the parentheses, but found 2
            SELECT a + b->* FROM s;                # ->* cannot be part of a larger expression
            """)
    void saysWhatWasExpected(String sql, String message) {
        assertThat(refusal(sql)).hasMessage(message).returns(ErrorCode.SYNTAX_ERROR, SqlException::code);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            SELCT a FROM s;                           # SELCT  # Did you mean SELECT instead of SELCT?
            INSERT INTO s VALUES (1), (2);            # ,      # INSERT takes one row. Write a statement for each.
            SELECT a FROM s GROUP BY a WINDOW SESSION (1 DAY); # WINDOW # WINDOW goes before WHERE and GROUP BY.
            SET auto.offset.reset = 'earliest';       # auto   # The name of a setting takes single quotes: 'auto.offset.reset'.
            DESCRIBE EXTENDED s;                      # EXTENDED # EXTENDED goes after the name.
            SELECT a FORM s;                          # s      # Did you mean FROM instead of FORM?
            SELECT a FROM s WEHRE a > 1;              # a      # Did you mean WHERE instead of WEHRE?
            SELECT a FROM s EMIT CHANGE;              # CHANGE # Did you mean CHANGES instead of CHANGE?
            SHOW STREAM;                              # STREAM # Did you mean STREAMS instead of STREAM?
            CREATE STREAM s (size INT);               # size   # SIZE is a reserved word. To use it as a name, write `SIZE`.
            CREATE STREAM s (a INT, from INT);        # from   # FROM is a reserved word. To use it as a name, write `FROM`.
            SELECT size, topic FROM s;                # size   # SIZE is a reserved word. To use it as a name, write `SIZE`.
            SELECT a AS end FROM s;                   # end    # END is a reserved word. To use it as a name, write `END`.
            SELECT a, FROM s;                         # FROM   # Remove the comma before it.
            CREATE STREAM s (a INT,);                 # )      # Remove the comma before it.
            SELECT a FROM s GROUP BY a AND b;         # AND    # Separate the items of a list with commas.
            SHOW TYPES                                # ~~     # End the statement with a semicolon.
            DROP STREAM s DROP STREAM t;              # DROP   # Is a semicolon missing before DROP?
            SELECT a FROM s WHERE a == 1;             # =      # Compare with a single =.
            CREATE STREAM s WITH (a = "x");           # "x"    # Strings take single quotes; double quotes and backquotes make a name.
            SELECT a FROM 's';                        # 's'    # Names take backquotes or double quotes; single quotes make a string.
            SELECT 'it''s;                            # 'it''s; # End it with a single quote. A quote inside a string is doubled: 'it''s'.
            SELECT `a;                                # `a;    # End it with `.
            SHOW TYPES; /* a *                        # /* a * # End it with */.
            SELECT ‘a’ FROM s;                        # ‘      # Use straight quotes: 'text'.
            SELECT größe FROM s;                      # ö      # A name with letters other than A to Z needs backquotes.
            CREATE SOURCE TABLE t AS SELECT a FROM s; # SOURCE # Remove SOURCE.
            CREATE TABLE t (a INT) AS SELECT a FROM s; # (a INT) # Remove the column list, and name the columns with AS.
            CREATE STREAM s (a NULL);                 # NULL   #
            SELECT a < b < c FROM s;                  # <      #
            """)
    void pointsAtTheMistakeAndHints(String sql, String culprit, String hint) {
        SqlException error = refusal(sql);
        assertThat(error.code()).isEqualTo(ErrorCode.SYNTAX_ERROR);
        assertThat(textAt(error.span(), sql)).isEqualTo(culprit);
        assertThat(error.hint()).isEqualTo(hint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            SELECT 9223372036854775808 FROM s;                   # INVALID_LITERAL  # 9223372036854775808
            SELECT -1e999 FROM s;                                # INVALID_LITERAL  # -1e999
            SELECT a FROM s LIMIT 2147483648;                    # INVALID_LITERAL  # 2147483648
            SELECT a FROM s WINDOW SESSION (999999999999 DAYS);  # INVALID_LITERAL  # 999999999999
            SELECT a LIKE b ESCAPE 'xy' FROM s;                  # INVALID_LITERAL  # 'xy'
            SELECT "" FROM s;                                    # INVALID_NAME     # ""
            DROP STREAM `a b`;                                   # INVALID_NAME     # `a b`
            SELECT a FROM s AS `a.b`;                            # INVALID_NAME     # `a.b`
            CREATE STREAM s WITH (A = 1, a = 2);                 # INVALID_PROPERTY # a
            PRINT t INTERVAL 0;                                  # INVALID_VALUE    # 0
            """)
    void refusesBadValues(String sql, ErrorCode code, String culprit) {
        SqlException error = refusal(sql);
        assertThat(error.code()).isEqualTo(code);
        assertThat(textAt(error.span(), sql)).isEqualTo(culprit);
    }
}
