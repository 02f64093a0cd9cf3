-- Operators, CASE and CAST.

CREATE STREAM s (i INT, j INT, d DOUBLE, m DECIMAL(5,2), t STRING, b BOOLEAN) WITH (kafka_topic='s', value_format='JSON');

--@test: integer arithmetic truncates, keeps the dividend's sign and wraps
CREATE STREAM o AS SELECT i + j AS plus, i - j AS minus, i * j AS times, i / j AS over, i % j AS rest FROM s;
INSERT INTO s (i, j) VALUES (-7, 2);
ASSERT VALUES o VALUES (-5, -9, -14, -3, -1);
INSERT INTO s (i, j) VALUES (2147483647, 1);
ASSERT VALUES o (plus) VALUES (-2147483648);

--@test: precedence
CREATE STREAM o AS SELECT 2 + i * 3 AS a, (2 + i) * 3 AS b, -i - 1 AS c, i - 2 - 1 AS d, i = 4 OR i = 5 AND false AS e FROM s;
INSERT INTO s (i) VALUES (4);
ASSERT VALUES o VALUES (14, 18, -5, 1, true);

--@test: dividing an integer by zero spoils only that column, and is counted
CREATE STREAM o AS SELECT i / j AS q, CAST(d / j AS STRING) AS inf, i FROM s;
INSERT INTO s (i, j, d) VALUES (1, 0, 1e0);
ASSERT VALUES o VALUES (NULL, 'Infinity', 1);
--@skipped: o FAILED_EXPRESSION 1

--@test: decimal arithmetic widens its type
CREATE STREAM o AS SELECT m + m AS plus, m * m AS times, m + i AS mixed, m + d AS inexact FROM s;
ASSERT STREAM o (plus DECIMAL(6,2), times DECIMAL(11,4), mixed DECIMAL(13,2), inexact DOUBLE);
INSERT INTO s (i, d, m) VALUES (1, 25e-2, 999.5);
ASSERT VALUES o VALUES (1999.00, 999000.2500, 1000.50, 99975e-2);

--@test: a decimal quotient that does not end is rounded
CREATE STREAM o AS SELECT CAST(m / i AS DECIMAL(5,2)) AS share FROM s;
INSERT INTO s (i, m) VALUES (3, 200);
ASSERT VALUES o VALUES (66.67);

--@test: NULL passes through arithmetic without an error
CREATE STREAM o AS SELECT i * NULL AS nothing, ARRAY[i * 2, 9] AS pair FROM s;
INSERT INTO s (i) VALUES (NULL);
ASSERT VALUES o VALUES (NULL, ARRAY[NULL, 9]);
--@skipped: o FAILED_EXPRESSION 0

--@test: numbers of different types compare by value
CREATE STREAM o AS SELECT i = m AS eq, i <> d AS ne, i < d AS lt, m >= d AS ge, i BETWEEN 2 AND d AS inside FROM s;
INSERT INTO s (i, d, m) VALUES (2, 25e-1, 2);
ASSERT VALUES o VALUES (true, true, true, false, true);

--@test: a comparison with NULL is false, and concatenation skips NULL
CREATE STREAM o AS SELECT i = 1 AS eq, NOT (i = 1) AS negated, i IS NULL AS absent, i IS DISTINCT FROM j AS differs, 'a' || t AS joined FROM s;
INSERT INTO s (j) VALUES (1);
ASSERT VALUES o VALUES (false, true, true, true, 'a');

--@test: under standard semantics a comparison with NULL is NULL
SET 'millrace.sql.semantics'='standard';
CREATE STREAM o AS SELECT i = 1 AS eq, NOT (i = 1) AS negated, i = 1 OR true AS either, 'a' || t AS joined FROM s;
INSERT INTO s (j) VALUES (1);
ASSERT VALUES o VALUES (NULL, NULL, true, NULL);

--@test: IN and LIKE
CREATE STREAM o AS SELECT i IN (1, 3) AS odd, t NOT IN ('x') AS other, t LIKE 'a_c%' AS shaped, t LIKE '%!%' ESCAPE '!' AS percent FROM s;
INSERT INTO s (i, t) VALUES (3, 'abc 5%');
ASSERT VALUES o VALUES (true, true, true, true);
INSERT INTO s (i, t) VALUES (2, 'Abc');
ASSERT VALUES o VALUES (false, true, false, false);

--@test: CASE takes the first match, evaluates no other branch, and defaults to NULL
CREATE STREAM o AS SELECT CASE WHEN j = 0 THEN -1 WHEN i > 0 THEN i / j END AS q FROM s;
INSERT INTO s (i, j) VALUES (6, 0);
INSERT INTO s (i, j) VALUES (6, 3);
INSERT INTO s (i, j) VALUES (-6, 3);
ASSERT VALUES o VALUES (-1);
ASSERT VALUES o VALUES (2);
ASSERT VALUES o VALUES (NULL);
--@skipped: o FAILED_EXPRESSION 0

--@test: CASE with an operand
CREATE STREAM o AS SELECT CASE i WHEN 1 THEN 'one' ELSE 'many' END AS word FROM s;
INSERT INTO s (i) VALUES (1);
INSERT INTO s (i) VALUES (2);
ASSERT VALUES o VALUES ('one');
ASSERT VALUES o VALUES ('many');

--@test: casts between numbers
CREATE STREAM o AS SELECT CAST(d AS INT) AS whole, CAST(m AS DECIMAL(4,1)) AS rounded, CAST(m AS BIGINT) AS cut FROM s;
INSERT INTO s (d, m) VALUES (-29e-1, -1.25);
ASSERT VALUES o VALUES (-2, -1.3, -1);
INSERT INTO s (d) VALUES (1e20);
ASSERT VALUES o VALUES (2147483647, NULL, NULL);

--@test: text that is no number casts to NULL
CREATE STREAM o AS SELECT CAST(t AS INT) AS n FROM s;
INSERT INTO s (t) VALUES (' 12 ');
INSERT INTO s (t) VALUES ('1.5');
ASSERT VALUES o VALUES (12);
ASSERT VALUES o VALUES (NULL);
--@skipped: o FAILED_EXPRESSION 1

--@test: casts to text
CREATE STREAM o AS SELECT CAST(d AS STRING) AS d, CAST(m AS STRING) AS m, CAST(b AS STRING) AS b,
  CAST(ARRAY[i, j] AS STRING) AS a, CAST(STRUCT(x := i, y := t) AS STRING) AS r FROM s;
INSERT INTO s VALUES (1, 2, 1e10, 3.5, NULL, false);
ASSERT VALUES o VALUES ('1.0E10', '3.50', 'false', '[1, 2]', 'Struct{X=1}');

--@test: casts between times are in UTC
CREATE STREAM o AS SELECT CAST(CAST(t AS TIMESTAMP) AS STRING) AS stamp, CAST(CAST(t AS TIMESTAMP) AS DATE) AS d FROM s;
INSERT INTO s (t) VALUES ('2024-03-01T01:30:00+02:00');
ASSERT VALUES o VALUES ('2024-02-29T23:30:00.000', '2024-02-29');
