-- Functions that turn one row into many.

CREATE STREAM s (k STRING KEY, ns ARRAY<INT>, parts ARRAY<STRUCT<name STRING, kg DOUBLE>>)
  WITH (kafka_topic='s', value_format='JSON');

--@test: calls are zipped, and the shorter is padded
CREATE STREAM o AS SELECT k, EXPLODE(ns) + 1 AS n, EXPLODE(parts)->* FROM s;
INSERT INTO s (rowtime, k, ns, parts) VALUES (4, 'a', ARRAY[1, 2], ARRAY[STRUCT(name := 'nut', kg := 1e0)]);
ASSERT VALUES o (rowtime, k, n, name, kg) VALUES (4, 'a', 2, 'nut', 1e0);
ASSERT VALUES o (rowtime, k, n, name, kg) VALUES (4, 'a', 3, NULL, NULL);
--@drained: o

--@test: a NULL element gives a row, but a NULL array and a record without a value give none
CREATE STREAM o AS SELECT k, EXPLODE(ns) AS n FROM s;
INSERT INTO s (k) VALUES ('a');
--@tombstone
INSERT INTO s (k) VALUES ('b');
--@value: {"ns": []}
INSERT INTO s (k) VALUES ('c');
--@value: {"ns": [null]}
INSERT INTO s (k) VALUES ('d');
ASSERT VALUES o VALUES ('d', NULL);
--@drained: o
--@skipped: o NULL_VALUE 1

--@test: WHERE and PARTITION BY see the row before it is exploded
CREATE STREAM o AS SELECT ns[1] AS first, EXPLODE(ns) AS n FROM s WHERE k = 'a' PARTITION BY ns[1];
INSERT INTO s (k, ns) VALUES ('b', ARRAY[5]);
INSERT INTO s (k, ns) VALUES ('a', ARRAY[7, 8]);
ASSERT VALUES o VALUES (7, 7);
ASSERT VALUES o VALUES (7, 8);

--@test: a cube has no duplicates, and a limit
CREATE STREAM o AS SELECT k, CAST(CUBE_EXPLODE(ns) AS STRING) AS c FROM s;
INSERT INTO s (k, ns) VALUES ('a', GENERATE_SERIES(1, 21));
INSERT INTO s (k, ns) VALUES ('b', ARRAY[1, NULL, 3]);
ASSERT VALUES o VALUES ('b', '[null, null, null]');
ASSERT VALUES o VALUES ('b', '[null, null, 3]');
ASSERT VALUES o VALUES ('b', '[1, null, null]');
ASSERT VALUES o VALUES ('b', '[1, null, 3]');
--@drained: o
--@skipped: o FAILED_EXPRESSION 1

--@test: refusals
CREATE TABLE t (k STRING PRIMARY KEY, ns ARRAY<INT>) WITH (kafka_topic='t', value_format='JSON');
--@refused: INVALID_QUERY
CREATE TABLE o AS SELECT k, EXPLODE(ns) FROM t;
--@refused: INVALID_QUERY
CREATE TABLE o AS SELECT k, SUM(EXPLODE(ns)) FROM s GROUP BY k;
--@refused: INVALID_QUERY
CREATE STREAM o AS SELECT k, ns FROM s WHERE EXPLODE(ns) > 1;
--@refused: INVALID_QUERY
CREATE STREAM o AS SELECT k, EXPLODE(CUBE_EXPLODE(ns)) FROM s;
--@refused: INVALID_ARGUMENTS
CREATE STREAM o AS SELECT k, EXPLODE(k) FROM s;
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT k, EXPLODE(NULL) FROM s;
