-- Wrong SQL gets a code and changes nothing.

CREATE STREAM s (k STRING KEY, n INT, t STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE lookup (id INT PRIMARY KEY, v INT) WITH (kafka_topic='lookup', value_format='JSON');

--@test: a refused statement leaves its name free
--@refused: SYNTAX_ERROR
CREATE STREAM o AS SELECT k, n FORM s;
--@refused: SOURCE_NOT_FOUND
CREATE STREAM o AS SELECT * FROM missing;
--@refused: COLUMN_NOT_FOUND
CREATE STREAM o AS SELECT k, m FROM s;
--@refused: FUNCTION_NOT_FOUND
CREATE STREAM o AS SELECT k, NO_SUCH(n) FROM s;
CREATE STREAM o AS SELECT k, n FROM s;
--@refused: ALREADY_EXISTS
CREATE STREAM o AS SELECT k, t FROM s;
ASSERT STREAM o (k STRING KEY, n INT);

--@test: types
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT k, n FROM s WHERE n;
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT k, n * t FROM s;
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT k, CASE WHEN n > 0 THEN n ELSE t END FROM s;
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT k, CAST(n AS BOOLEAN) FROM s;
--@refused: INVALID_ARGUMENTS
CREATE TABLE o AS SELECT k, SUM(t) FROM s GROUP BY k;

--@test: declarations
--@refused: INVALID_KEY
CREATE TABLE o (n INT) WITH (kafka_topic='o', value_format='JSON');
--@refused: DUPLICATE_NAME
CREATE STREAM o (n INT, n INT) WITH (kafka_topic='o', value_format='JSON');
--@refused: RESERVED_NAME
CREATE STREAM o (rowtime BIGINT) WITH (kafka_topic='o', value_format='JSON');
--@refused: INVALID_PROPERTY
CREATE STREAM o (n INT) WITH (kafka_topic='o', value_format='JSON', colour='red');
--@refused: INVALID_FORMAT
CREATE STREAM o (a INT, b INT) WITH (kafka_topic='o', value_format='KAFKA');
--@refused: TOPIC_CONFLICT
CREATE STREAM o (n INT) WITH (kafka_topic='s', value_format='JSON', partitions=9);

--@test: keys, groups and windows
--@refused: WRONG_KIND
CREATE STREAM o AS SELECT k, COUNT(*) FROM s GROUP BY k;
--@refused: INVALID_AGGREGATE
CREATE TABLE o AS SELECT k, t, COUNT(*) FROM s GROUP BY k;
--@refused: INVALID_AGGREGATE
CREATE TABLE o AS SELECT k, SUM(COUNT(n)) FROM s GROUP BY k;
--@refused: INVALID_WINDOW
CREATE TABLE o AS SELECT k, COUNT(*) FROM s WINDOW HOPPING (SIZE 1 SECOND, ADVANCE BY 2 SECONDS) GROUP BY k;
--@refused: INVALID_WINDOW
CREATE TABLE o AS SELECT k, COUNT(*) FROM s WINDOW TUMBLING (SIZE 2 HOURS, RETENTION 1 HOUR, GRACE PERIOD 0 HOURS) GROUP BY k;

--@test: joins
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT * FROM s JOIN lookup ON s.k = lookup.id;
--@refused: INVALID_JOIN
CREATE STREAM o AS SELECT * FROM s JOIN lookup WITHIN 1 SECOND ON s.n = lookup.id;

--@test: what a query reads cannot be dropped
CREATE STREAM o AS SELECT * FROM s;
--@refused: IN_USE
DROP STREAM s;
DROP STREAM o;
DROP STREAM s;
--@refused: SOURCE_NOT_FOUND
INSERT INTO s VALUES ('a', 1, 'x');

--@test: inserts
--@refused: INVALID_KEY
INSERT INTO lookup (v) VALUES (1);
--@refused: INVALID_VALUE
INSERT INTO s VALUES ('a', 1);
--@drained: s
--@drained: lookup
