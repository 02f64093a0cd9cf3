-- Queries that would loop, or whose results would not agree with their topics.

CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k STRING PRIMARY KEY, n BIGINT) WITH (kafka_topic='t', value_format='JSON');

--@test: a query cannot feed its own input
--@refused: INVALID_QUERY
INSERT INTO s SELECT * FROM s;
--@refused: INVALID_QUERY
CREATE STREAM o WITH (kafka_topic='s') AS SELECT * FROM s;
CREATE STREAM o WITH (kafka_topic='o') AS SELECT * FROM s;
CREATE STREAM twin (k STRING KEY, n INT) WITH (kafka_topic='o', value_format='JSON');
--@refused: INVALID_QUERY
INSERT INTO s SELECT * FROM twin;
INSERT INTO twin SELECT * FROM s;

--@test: a table that a query computes takes no other rows
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
--@refused: READ_ONLY
INSERT INTO o VALUES ('a', 7);
TERMINATE ALL;
INSERT INTO o VALUES ('a', 7);

--@test: a row that stops matching is deleted, whatever the condition now says of the old row
CREATE TABLE o AS SELECT k, n FROM t WHERE n > UNIX_TIMESTAMP();
INSERT INTO t VALUES ('a', 1);
INSERT INTO t VALUES ('a', 2);
ASSERT NULL VALUES o (k) KEY ('a');

--@test: an aggregate cannot take back what depended on chance
--@refused: INVALID_AGGREGATE
CREATE TABLE o AS SELECT n, COUNT(*) FROM t WHERE RANDOM() < 0.5 GROUP BY n;
--@refused: INVALID_AGGREGATE
CREATE TABLE o AS SELECT n, SUM(RANDOM()) FROM t GROUP BY n;
CREATE TABLE o AS SELECT n, COUNT(*), UUID() FROM t GROUP BY n;

--@test: tumbling and hopping windows of one size can be joined
CREATE STREAM ws (k STRING KEY, a INT)
  WITH (kafka_topic='ws', value_format='JSON', window_type='TUMBLING', window_size='10 SECONDS');
CREATE TABLE wt (k STRING PRIMARY KEY, b INT)
  WITH (kafka_topic='wt', value_format='JSON', window_type='HOPPING', window_size='10 SECONDS');
CREATE STREAM o AS SELECT ws.k, a, b FROM ws JOIN wt ON ws.k = wt.k;
