package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;

/** What the parser's tests share. */
final class Examples {
    /** Every form of statement, as the printer writes it. */
    static final List<String> STATEMENTS = """
            CREATE STREAM S (K INT KEY, H BYTES HEADER('h'), V MAP<STRING, ARRAY<DECIMAL(4, 2)>>) WITH (A = 'x', B = -1);
            CREATE OR REPLACE SOURCE TABLE IF NOT EXISTS T (K INT PRIMARY KEY, H ARRAY<STRUCT<KEY STRING, VALUE BYTES>> HEADERS);
            CREATE STREAM `lower-case` WITH (A = TRUE, B = 1.50, C = NULL);
            CREATE OR REPLACE TABLE IF NOT EXISTS T WITH (A = 1) AS SELECT K, COUNT(*) AS N FROM S GROUP BY K EMIT CHANGES;
            INSERT INTO S WITH (QUERY_ID = 'x') SELECT * FROM R PARTITION BY NULL;
            INSERT INTO S (A, B) VALUES (1, ARRAY['x']);
            INSERT INTO S VALUES ();
            SELECT A.*, B->C->*, D AS E FROM S AS A WHERE X > 1 LIMIT 0;
            SELECT * FROM A INNER JOIN B WITHIN 1 HOUR ON A.K = B.K LEFT JOIN C AS D ON A.K = D.K;
            SELECT * FROM A FULL JOIN B WITHIN (1 DAY, 5 MINUTES) GRACE PERIOD 0 SECONDS ON X = Y RIGHT JOIN C ON Y = Z;
            SELECT K FROM S WINDOW TUMBLING (SIZE 1 MILLISECOND) GROUP BY K, L HAVING SUM(V) > 1 EMIT FINAL;
            SELECT K FROM S WINDOW HOPPING (SIZE 2 HOURS, ADVANCE BY 1 MINUTE, RETENTION 3 DAYS, GRACE PERIOD 1 SECOND);
            SELECT K FROM S WINDOW SESSION (5 SECONDS, GRACE PERIOD 1 DAY) GROUP BY (A OR B);
            SELECT CASE WHEN A IS NULL THEN -B[1] ELSE F(C, (K, V) => K || V) END FROM S WHERE NOT A LIKE 'x' ESCAPE '!';
            SELECT CAST(A AS T), MAP('k' := 1.0E0), STRUCT(F := 2.) FROM S WHERE A IN (1, 2) AND B BETWEEN 1 AND 2;
            WITH A (X) AS (SELECT 1), B AS (SELECT DISTINCT X FROM A) SELECT * FROM B ORDER BY X DESC NULLS LAST, 2 LIMIT 3 OFFSET 1;
            (SELECT A FROM S UNION ALL SELECT B FROM T) EXCEPT (SELECT 1 INTERSECT (SELECT C FROM U LIMIT 1)) EMIT CHANGES;
            SELECT * FROM (SELECT A FROM S) AS D (X) CROSS JOIN CHANGES(T) LEFT JOIN U FOR SYSTEM_TIME AS OF D.X AS V USING (X);
            SELECT (SELECT MAX(A) FROM T) FROM S WHERE NOT A IN (SELECT B FROM T) AND EXISTS (SELECT * FROM U);
            SELECT COUNT(DISTINCT A) FILTER (WHERE B), INTERVAL '5' MINUTE, INTERVAL '1 MONTH -2 DAY' FROM S QUALIFY RANK() OVER () = 1;
            SELECT SUM(A) OVER (PARTITION BY B ORDER BY C RANGE BETWEEN INTERVAL '1' HOUR PRECEDING AND CURRENT ROW) FROM S;
            SELECT ORDER, UNION AS OVER, ROWS FROM CROSS AS FILTER;
            CREATE OR REPLACE VIEW IF NOT EXISTS V (A) AS SELECT B FROM S;
            DROP VIEW IF EXISTS V;
            CREATE OR REPLACE FUNCTION IF NOT EXISTS F(X INTEGER, Y ARRAY<STRING>) RETURNS BIGINT RETURN X + 1;
            DROP FUNCTION IF EXISTS F;
            SELECT * FROM P(TABLE (SELECT A, B FROM S) PARTITION BY (A, B), 1) AS Q;
            SHOW VIEWS;
            DELETE FROM T WHERE K = 1;
            UPDATE T SET A = A + 1, B = NULL WHERE K = 1;
            DROP STREAM S;
            DROP TABLE IF EXISTS T DELETE TOPIC;
            ALTER TABLE T ADD COLUMN A INT, ADD COLUMN COLUMN STRUCT<>;
            CREATE TYPE IF NOT EXISTS T AS STRUCT<`a` INT, B T2>;
            DROP TYPE IF EXISTS T;
            TERMINATE ALL;
            PAUSE CSAS_S_1;
            RESUME `ALL`;
            SHOW STREAMS EXTENDED;
            SHOW TABLES;
            SHOW QUERIES;
            SHOW TOPICS;
            SHOW ALL TOPICS EXTENDED;
            SHOW FUNCTIONS;
            SHOW TYPES;
            SHOW PROPERTIES;
            SHOW CATALOG;
            SHOW VARIABLES;
            SHOW CONNECTORS;
            SHOW SOURCE CONNECTORS;
            SHOW SINK CONNECTORS;
            SHOW CONNECTOR PLUGINS;
            DESCRIBE S EXTENDED;
            DESCRIBE `TABLES`;
            DESCRIBE FUNCTION;
            DESCRIBE STREAMS;
            DESCRIBE TABLES EXTENDED;
            DESCRIBE FUNCTION ABS;
            DESCRIBE CONNECTOR C;
            EXPLAIN SHOW;
            EXPLAIN SELECT * FROM S;
            PRINT 'a.b';
            PRINT 't' FROM BEGINNING INTERVAL 2 LIMIT 3;
            SET 'k' = 'v';
            UNSET 'k';
            ALTER SYSTEM 'k' = 'v';
            DEFINE myName = 'it''s';
            UNDEFINE `my name`;
            RUN SCRIPT '/a.sql';
            CREATE SOURCE CONNECTOR IF NOT EXISTS C WITH ('connector.class' = 'X');
            CREATE SINK CONNECTOR C WITH ('topics' = 't');
            DROP CONNECTOR IF EXISTS C;
            ASSERT TOPIC 't' WITH (PARTITIONS = 1) TIMEOUT 2 SECONDS;
            ASSERT NOT EXISTS TOPIC 't';
            ASSERT SCHEMA SUBJECT 's' ID 3 TIMEOUT 1 MINUTE;
            ASSERT NOT EXISTS SCHEMA ID 3;
            ASSERT VALUES S (A) VALUES (1);
            ASSERT NULL VALUES T (K) KEY ('a');
            ASSERT TABLE T (K INT PRIMARY KEY) WITH (A = 'x');
            """.lines().toList();

    private Examples() {}

    static Statement statement(String sql) {
        List<ParsedStatement> parsed = SqlParser.parse(sql);
        assertThat(parsed).hasSize(1);
        return parsed.get(0).statement();
    }

    static SqlException refusal(String sql) {
        SqlException error = catchThrowableOfType(SqlException.class, () -> SqlParser.parse(sql));
        assertThat(error).as("the error for the script").isNotNull();
        return error;
    }

    /** A tree without its spans, described independently of the printer. */
    static String shape(Object tree) {
        return tree.toString().replaceAll("Span\\[[^]]*]", "");
    }

    static String textAt(Span span, String script) {
        return script.substring(span.start(), span.end());
    }
}
