--@test: overloads, varargs, records and decimals
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, twice(n) AS a, twice(op) AS b, last_of(n, NULL, 2.5) AS c,
  mirrored(STRUCT(y := n, z := op, x := 1.5)) AS d, priced(n / 8e0) AS e FROM s;
INSERT INTO s VALUES ('a', 'ab', 3);
ASSERT VALUES o VALUES ('a', 6, 'abab', 2.5, STRUCT(x := 3e0, y := 1.5e0), STRUCT(amount := 0.38, notes := ARRAY['net']));
INSERT INTO s VALUES ('a', NULL, 80000);
ASSERT VALUES o (k, b, e) VALUES ('a', NULL, NULL);
--@skipped: o FAILED_EXPRESSION 1

--@test: a function cannot change what other expressions see
CREATE STREAM s (items ARRAY<INT>, b BYTES) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT drained(items, b) AS first, ARRAY_LENGTH(items) AS n, LEN(b) AS length FROM s;
INSERT INTO s VALUES (ARRAY[1, 2], TO_BYTES('AB', 'ascii'));
ASSERT VALUES o VALUES (65, 2, 2);

--@test: whatever a function throws costs only its value
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, broken(n) AS n FROM s;
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', '', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', '', 2);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', '', 3);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', '', 4);
ASSERT VALUES o VALUES ('a', NULL);
ASSERT VALUES o VALUES ('a', NULL);
ASSERT VALUES o VALUES ('a', NULL);
ASSERT VALUES o VALUES ('a', 4);
--@skipped: o FAILED_EXPRESSION 3

--@test: a table function returns rows
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, points(n)->x AS x FROM s;
INSERT INTO s VALUES ('a', '', 2);
ASSERT VALUES o VALUES ('a', 0e0);
ASSERT VALUES o VALUES ('a', 1e0);

--@test: an aggregate keeps a record, and takes rows back
CREATE TABLE t (id INT PRIMARY KEY, g STRING, n INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o AS SELECT g, mean(n) AS m FROM t GROUP BY g;
INSERT INTO t VALUES (1, 'a', 2);
INSERT INTO t VALUES (2, 'a', 5);
INSERT INTO t VALUES (1, 'a', 7);
ASSERT VALUES o VALUES ('a', 2e0);
ASSERT VALUES o VALUES ('a', 3.5e0);
ASSERT VALUES o VALUES ('a', 6e0);

--@test: futures nest, are called only where needed, and may fail or time out
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, remote(remote(n)) AS a, CASE WHEN n > 0 THEN remote(n) END AS b,
  COALESCE(remote(n), -1) AS c FROM s WHERE op = 'x' OR remote(n) > 100;
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'x', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'a', 'y', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (3, 'a', 'y', 100);
INSERT INTO s (rowtime, k, op, n) VALUES (4, 'a', 'x', -1);
INSERT INTO s (rowtime, k, op, n) VALUES (5, 'a', 'x', 0);
ASSERT VALUES o VALUES ('a', 3, 2, 2);
ASSERT VALUES o VALUES ('a', 102, 101, 101);
ASSERT VALUES o (a, b) VALUES (NULL, NULL);
ASSERT VALUES o (a, b) VALUES (NULL, NULL);
--@skipped: o FAILED_EXPRESSION 4

--@test: a future can be grouped by
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT remote(n) AS r, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY remote(n);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'x', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'b', 'x', 1);
ASSERT VALUES o (r, c) VALUES (2, 1);
ASSERT VALUES o (r, c) VALUES (2, 2);

--@test: a future is refused where rows cannot wait
CREATE TABLE t (id INT PRIMARY KEY, n INT) WITH (kafka_topic='t', value_format='JSON');
--@refused: INVALID_QUERY
CREATE TABLE o AS SELECT id, remote(n) AS r FROM t;
--@refused: INVALID_QUERY
INSERT INTO t VALUES (1, remote(1));

--@test: a processor has a value, a list and a map for each key
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'keep', 5);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'b', 'keep', 9);
INSERT INTO s (rowtime, k, op, n) VALUES (3, 'a', 'keep', -2);
INSERT INTO s (rowtime, k, op, n) VALUES (4, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (5, 'a', 'remove', 5);
INSERT INTO s (rowtime, k, op, n) VALUES (6, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (7, 'a', 'clear', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (8, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (9, 'b', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (10, 'b', 'key', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (4, 'a', '-2 [5, -2] {-2=v-2, 5=v5}');
ASSERT VALUES notes (rowtime, k, text) VALUES (6, 'a', '-2 [5, -2] {-2=v-2}');
ASSERT VALUES notes (rowtime, k, text) VALUES (8, 'a', 'null [] {}');
ASSERT VALUES notes (rowtime, k, text) VALUES (9, 'b', '9 [9] {9=v9}');
ASSERT VALUES notes (rowtime, k, text) VALUES (10, 'b', 'Struct{K=b}@10');
--@drained: notes

--@test: each value, element and entry lapses on its own
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 100);
INSERT INTO s (rowtime, k, op, n) VALUES (0, 'a', 'keep', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (50, 'a', 'keep', 2);
INSERT INTO s (rowtime, k, op, n) VALUES (99, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (100, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (150, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (151, 'a', 'keep', 3);
INSERT INTO s (rowtime, k, op, n) VALUES (152, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (99, 'a', '2 [1, 2] {1=v1, 2=v2}');
ASSERT VALUES notes (rowtime, k, text) VALUES (100, 'a', '2 [2] {2=v2}');
ASSERT VALUES notes (rowtime, k, text) VALUES (150, 'a', 'null [] {}');
ASSERT VALUES notes (rowtime, k, text) VALUES (152, 'a', '3 [3] {3=v3}');
--@drained: notes

--@test: an element outlives later ones that had a shorter time to live
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 1000);
INSERT INTO s (rowtime, k, op, n) VALUES (0, 'a', 'keep', 1);
CREATE OR REPLACE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 10);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'keep', 2);
INSERT INTO s (rowtime, k, op, n) VALUES (20, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (21, 'a', 'keep', 3);
INSERT INTO s (rowtime, k, op, n) VALUES (22, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (20, 'a', 'null [1] {1=v1}');
ASSERT VALUES notes (rowtime, k, text) VALUES (22, 'a', '3 [1, 3] {1=v1, 3=v3}');

--@test: what a timer for a past time writes lives from the stream's time, as what a late row writes does
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 100);
INSERT INTO s (rowtime, k, op, n) VALUES (1000, 'b', 'cancel', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (10, 'a', 'stamp', 20);
INSERT INTO s (rowtime, k, op, n) VALUES (1099, 'a', 'show', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1100, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (1099, 'a', '20 [] {}');
ASSERT VALUES notes (rowtime, k, text) VALUES (1100, 'a', 'null [] {}');

--@test: a call that throws leaves no trace
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'keep', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'a', 'fail', 2);
INSERT INTO s (rowtime, k, op, n) VALUES (3, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (3, 'a', '1 [1] {1=v1}');
--@drained: notes
--@skipped: notes FAILED_EXPRESSION 1

--@test: timers fire in order of time, before the row that passes them, and can be moved or cancelled
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'alarm', 50);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'b', 'alarm', 90);
INSERT INTO s (rowtime, k, op, n) VALUES (3, 'c', 'alarm', 20);
INSERT INTO s (rowtime, k, op, n) VALUES (4, 'a', 'alarm', 70);
INSERT INTO s (rowtime, k, op, n) VALUES (5, 'b', 'alarm', 30);
INSERT INTO s (rowtime, k, op, n) VALUES (6, 'c', 'cancel', 0);
INSERT INTO s (rowtime, k, op, n) VALUES (7, 'a', 'other', 60);
INSERT INTO s (rowtime, k, op, n) VALUES (70, 'a', 'key', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (30, 'b', 'alarm');
ASSERT VALUES notes (rowtime, k, text) VALUES (60, 'a', 'other');
ASSERT VALUES notes (rowtime, k, text) VALUES (70, 'a', 'alarm');
ASSERT VALUES notes (rowtime, k, text) VALUES (70, 'a', 'Struct{K=a}@70');
--@drained: notes

--@test: a row waits for a long run of its key's timers
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (0, 'a', 'tick', 1);
INSERT INTO s (rowtime, k, op, n) VALUES (25000, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (25000, 'a', '25000 [] {}');
--@drained: notes

--@test: a wall-clock timer fires on a quiet stream
--@clock: 1000
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1000, 'a', 'wall', 500);
--@clock: 1499
--@drained: notes
--@clock: 1500
ASSERT VALUES notes (rowtime, k, text) VALUES (1000, 'a', 'wall');
--@drained: notes

--@test: a processor's rows are a relation, here from a subquery with another key and into a window
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT text, COUNT(*) AS c
  FROM obey(TABLE (SELECT UCASE(k) AS u, op, n FROM s) PARTITION BY u, 0) AS p
  WINDOW TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 0 MILLISECONDS) WHERE p.u <> 'C' GROUP BY text;
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'alarm', 12);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'A', 'alarm', 13);
INSERT INTO s (rowtime, k, op, n) VALUES (3, 'b', 'alarm', 14);
INSERT INTO s (rowtime, k, op, n) VALUES (4, 'c', 'alarm', 15);
INSERT INTO s (rowtime, k, op, n) VALUES (900, 'd', 'cancel', 0);
ASSERT VALUES o (text, c) VALUES ('alarm', 2);
--@drained: o
--@skipped: o LATE 0

--@test: a processor keeps its state when its arguments are replaced
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 0);
INSERT INTO s (rowtime, k, op, n) VALUES (1, 'a', 'keep', 1);
CREATE OR REPLACE STREAM notes AS SELECT * FROM obey(TABLE s PARTITION BY k, 500);
INSERT INTO s (rowtime, k, op, n) VALUES (2, 'a', 'show', 0);
ASSERT VALUES notes (rowtime, k, text) VALUES (2, 'a', '1 [1] {1=v1}');
--@drained: notes
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE STREAM notes AS SELECT k, op AS text FROM s;

--@test: a wrong call of a processor is refused
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k STRING PRIMARY KEY, op STRING, n INT) WITH (kafka_topic='t', value_format='JSON');
--@refused: WRONG_KIND
CREATE STREAM o AS SELECT * FROM obey(TABLE t PARTITION BY k, 0);
--@refused: COLUMN_NOT_FOUND
CREATE STREAM o AS SELECT * FROM obey(TABLE s PARTITION BY x, 0);
--@refused: COLUMN_NOT_FOUND
CREATE STREAM o AS SELECT * FROM obey(TABLE (SELECT k, op FROM s) PARTITION BY k, 0);
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT * FROM obey(TABLE (SELECT k, op, op AS n FROM s) PARTITION BY k, 0);
--@refused: INVALID_ARGUMENTS
CREATE STREAM o AS SELECT * FROM obey(TABLE s PARTITION BY k);
--@refused: INVALID_ARGUMENTS
CREATE STREAM o AS SELECT * FROM obey(TABLE s PARTITION BY k, -1);
--@refused: INVALID_ARGUMENTS
CREATE STREAM o AS SELECT * FROM twice(TABLE s PARTITION BY k, 1);
--@refused: FUNCTION_NOT_FOUND
CREATE STREAM o AS SELECT * FROM obeys(TABLE s PARTITION BY k, 1);
--@refused: INVALID_ARGUMENTS
CREATE STREAM o AS SELECT k, obey(1) AS x FROM s;

--@test: a SQL function calls others, and a query keeps it as it was
CREATE STREAM s (k STRING KEY, op STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE FUNCTION less(x INT, y INT) RETURNS BIGINT RETURN x - y;
CREATE FUNCTION swapped(x INT, y INT) RETURNS BIGINT RETURN less(y, x);
CREATE FUNCTION gross(net DECIMAL(6, 2)) RETURNS DECIMAL(6, 2) RETURN net * 1.175;
CREATE FUNCTION added(items ARRAY<INT>, y INT) RETURNS ARRAY<INT> RETURN TRANSFORM(items, x => x + y);
CREATE STREAM o AS SELECT k, swapped(n, 10) AS a, gross(n) AS b, TRANSFORM(ARRAY[n], x => added(ARRAY[1], x)) AS c FROM s;
CREATE OR REPLACE FUNCTION less(x INT, y INT) RETURNS BIGINT RETURN 0;
DROP FUNCTION swapped;
INSERT INTO s VALUES ('a', '', 3);
ASSERT VALUES o VALUES ('a', 7, 3.53, ARRAY[ARRAY[4]]);

--@test: a wrong SQL function is refused
CREATE FUNCTION f(x INT) RETURNS INT RETURN x;
CREATE FUNCTION IF NOT EXISTS f() RETURNS INT RETURN 1;
DROP FUNCTION IF EXISTS g;
--@refused: ALREADY_EXISTS
CREATE FUNCTION f() RETURNS INT RETURN 1;
--@refused: RESERVED_NAME
CREATE FUNCTION ucase(x INT) RETURNS INT RETURN x;
--@refused: DUPLICATE_NAME
CREATE FUNCTION g(x INT, x INT) RETURNS INT RETURN x;
--@refused: COLUMN_NOT_FOUND
CREATE FUNCTION g(x INT) RETURNS INT RETURN y;
--@refused: TYPE_MISMATCH
CREATE FUNCTION g(x STRING) RETURNS INT RETURN f(x);
--@refused: INVALID_ARGUMENTS
CREATE FUNCTION g(x INT) RETURNS INT RETURN f(x, x);
--@refused: INVALID_AGGREGATE
CREATE FUNCTION g(x INT) RETURNS BIGINT RETURN SUM(x);
--@refused: INVALID_QUERY
CREATE OR REPLACE FUNCTION f(x INT) RETURNS INT RETURN f(x);
--@refused: WRONG_KIND
DROP FUNCTION ucase;
--@refused: FUNCTION_NOT_FOUND
DROP FUNCTION g;
CREATE FUNCTION f8(x INT) RETURNS INT RETURN f(x) + f(x) + f(x) + f(x) + f(x) + f(x) + f(x) + f(x);
CREATE FUNCTION f64(x INT) RETURNS INT RETURN f8(x) + f8(x) + f8(x) + f8(x) + f8(x) + f8(x) + f8(x) + f8(x);
--@refused: LIMIT_EXCEEDED
CREATE FUNCTION f512(x INT) RETURNS INT RETURN f64(x) + f64(x) + f64(x) + f64(x) + f64(x) + f64(x) + f64(x) + f64(x);
