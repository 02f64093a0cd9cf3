package io.millrace.sql;

import static io.millrace.sql.Examples.shape;
import static io.millrace.sql.Examples.statement;
import static io.millrace.sql.Examples.textAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class StatementTest {
    static List<String> statements() {
        return Examples.STATEMENTS;
    }

    @ParameterizedTest
    @MethodSource("statements")
    void printsWhatItParsed(String sql) {
        assertThat(SqlPrinter.print(statement(sql))).isEqualTo(sql);
    }

    @Test
    void theExamplesCoverEveryKindOfStatement() {
        assertThat(statements().stream().<Class<?>>map(sql -> statement(sql).getClass()))
                .contains(Statement.class.getPermittedSubclasses());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            list streams;                                      # SHOW STREAMS;
            select a b, "c""d" from s t;                       # SELECT A AS B, `c"d` FROM S AS T;
            select 2nd, a@b, key, emit from source;            # SELECT `2ND`, A@B, KEY, EMIT FROM SOURCE;
            select * from s emit changes;                      # SELECT * FROM S EMIT CHANGES;
            select * from s emit emit changes;                 # SELECT * FROM S AS EMIT EMIT CHANGES;
            select * from s partition by (a, b);               # SELECT * FROM S PARTITION BY A, B;
            select * from s group by (a) + 1, (b);             # SELECT * FROM S GROUP BY A + 1, B;
            select * from a join b on x = y;                   # SELECT * FROM A INNER JOIN B ON X = Y;
            select * from a left outer join b on x = y;        # SELECT * FROM A LEFT JOIN B ON X = Y;
            select * from s window w session (1 seconds);      # SELECT * FROM S WINDOW SESSION (1 SECOND);
            alter stream s add c varchar(10) array array;      # ALTER STREAM S ADD COLUMN C ARRAY<ARRAY<VARCHAR>>;
            create type t as struct< >;                        # CREATE TYPE T AS STRUCT<>;
            create type t as varchar(string);                  # CREATE TYPE T AS VARCHAR;
            print MyTopic sample 5;                            # PRINT 'MyTopic' INTERVAL 5;
            assert schema subject `a-Value`;                   # ASSERT SCHEMA SUBJECT 'a-Value';
            create sink connector c with ("a.b" = 1, c = - 2); # CREATE SINK CONNECTOR C WITH ('a.b' = 1, C = -2);
            ;; show /* a ** b; **/ tables;; -- done            # SHOW TABLES;
            """)
    void readsOtherSpellings(String written, String canonical) {
        assertThat(SqlPrinter.print(statement(written))).isEqualTo(canonical);
    }

    @Test
    void aBareCommentMarkEndsWithItsLine() {
        assertThat(SqlParser.parse("--\nSHOW TABLES;\n--@note: x\nSHOW --@y\n TYPES;"))
                .hasSize(2);
    }

    @Test
    void joinsNestToTheLeft() {
        Query query = ((Statement.Select)
                        statement("SELECT * FROM a JOIN b WITHIN (1 HOUR, 2 SECONDS) ON p JOIN c ON q;"))
                .query();
        Relation.Join outer = (Relation.Join) query.from();
        Relation.Join inner = (Relation.Join) outer.left();
        assertThat(((Relation.Named) outer.right()).name().name()).isEqualTo("C");
        assertThat(inner.within().before().toMillis()).isEqualTo(3_600_000);
        assertThat(inner.within().after().toMillis()).isEqualTo(2_000);
    }

    @Test
    void spansCountCharsAndAnyKindOfLineBreak() {
        String script = "\uFEFFSHOW TABLES;\r\nSET '😀' = 'é';\rSELECT '😀',\n  (a + b) * c FROM s;";
        List<ParsedStatement> parsed = SqlParser.parse(script);
        assertThat(parsed)
                .allSatisfy(one -> assertThat(textAt(one.span(), script)).isEqualTo(one.text()));
        assertThat(parsed)
                .extracting(one -> one.span().line() + ":" + one.span().column())
                .containsExactly("1:1", "2:1", "3:1");
        assertThat(((Statement.SetProperty) parsed.get(1).statement()).name()).isEqualTo("😀");
        Span product = ((Statement.Select) parsed.get(2).statement())
                .query()
                .select()
                .get(1)
                .span();
        assertThat(textAt(product, script)).isEqualTo("(a + b) * c");
        assertThat(List.of(product.line(), product.column())).containsExactly(4, 3);
    }

    @Test
    void parsesTypesAndColumnsAlone() {
        assertThat(SqlPrinter.print(SqlParser.parseType("map<string,array<int>>")))
                .isEqualTo("MAP<STRING, ARRAY<INT>>");
        assertThat(SqlParser.parseColumns("key int key, `v` string"))
                .extracting(column -> column.name().name() + " " + column.role())
                .containsExactly("KEY KEY", "v VALUE");
        assertThat(SqlParser.parseColumns(" ")).isEmpty();
        assertThatThrownBy(() -> SqlParser.parseType("")).hasMessage("expected a type, but found the end of the text");
        assertThatThrownBy(() -> SqlParser.parseType("INT;"))
                .hasMessage("expected '(', ARRAY or the end of the text, but found ';'");
    }

    @Test
    void threadsShareNothingThatChangesAResult() {
        List<String> scripts = Stream.generate(() -> Examples.STATEMENTS)
                .limit(20)
                .flatMap(List::stream)
                .toList();
        assertThat(scripts.parallelStream().map(sql -> shape(statement(sql))).toList())
                .isEqualTo(scripts.stream().map(sql -> shape(statement(sql))).toList());
    }
}
