-- Event time taken from a column.

--@test: from a BIGINT, where NULL and negative times are skipped
CREATE STREAM s (seen BIGINT, n INT) WITH (kafka_topic='s', value_format='JSON', timestamp='seen');
CREATE STREAM o AS SELECT ROWTIME AS t, n FROM s;
INSERT INTO s (rowtime, seen, n) VALUES (1, NULL, 1);
INSERT INTO s (rowtime, seen, n) VALUES (2, -1, 2);
INSERT INTO s (rowtime, seen, n) VALUES (3, 500, 3);
ASSERT VALUES o (rowtime, t, n) VALUES (500, 500, 3);
--@skipped: o BAD_TIMESTAMP 2

--@test: from a TIMESTAMP, which then decides the window
CREATE STREAM s (k STRING KEY, seen TIMESTAMP) WITH (kafka_topic='s', value_format='JSON', timestamp='seen');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY k;
INSERT INTO s VALUES ('a', '1970-01-03T10:00:00');
ASSERT VALUES o (windowstart, n) VALUES (172800000, 1);

--@test: from text, in UTC
CREATE STREAM s (seen STRING) WITH (kafka_topic='s', value_format='JSON', timestamp='seen', timestamp_format='dd/MM/yyyy HH:mm');
CREATE STREAM o AS SELECT * FROM s;
INSERT INTO s VALUES ('yesterday');
INSERT INTO s VALUES ('02/01/1970 00:01');
ASSERT VALUES o (rowtime) VALUES (86460000);
--@skipped: o BAD_TIMESTAMP 1

--@test: a sink stamps its records from an output column
CREATE STREAM s (secs BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (timestamp='millis') AS SELECT secs * 1000 AS millis FROM s;
ASSERT STREAM o WITH (timestamp='millis');
INSERT INTO s (rowtime, secs) VALUES (1, 4);
ASSERT VALUES o (rowtime) VALUES (4000);

--@test: a table with a time column keeps its deletes
CREATE TABLE t (id INT PRIMARY KEY, seen BIGINT) WITH (kafka_topic='t', value_format='JSON', timestamp='seen');
CREATE TABLE o AS SELECT * FROM t;
INSERT INTO t VALUES (1, 100);
--@tombstone
INSERT INTO t (id) VALUES (1);
ASSERT VALUES o VALUES (1, 100);
ASSERT NULL VALUES o KEY (1);

--@test: ROWTIME compares with text
CREATE STREAM s (n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT n FROM s WHERE ROWTIME >= '1970-01-01T00:00:01';
INSERT INTO s (rowtime, n) VALUES (999, 1);
INSERT INTO s (rowtime, n) VALUES (1000, 2);
ASSERT VALUES o VALUES (2);

--@test: a script moves the clock that stamps its rows
CREATE STREAM ticks (n INT) WITH (kafka_topic='ticks', value_format='JSON');
--@clock: 1970-01-01T00:00:02Z
INSERT INTO ticks VALUES (1);
--@clock: +1 MINUTE
INSERT INTO ticks VALUES (2);
--@clock: 5
INSERT INTO ticks VALUES (3);
ASSERT VALUES ticks (n, rowtime) VALUES (1, 2000);
ASSERT VALUES ticks (n, rowtime) VALUES (2, 62000);
ASSERT VALUES ticks (n, rowtime) VALUES (3, 5);
