-- Joins of two streams.

CREATE STREAM asks (k STRING KEY, q INT) WITH (kafka_topic='asks', value_format='JSON', partitions=2);
CREATE STREAM bids (k STRING KEY, r INT) WITH (kafka_topic='bids', value_format='JSON', partitions=3);

--@test: both bounds are inclusive, and matches come in time order with the later time
CREATE STREAM o AS SELECT a.k, q, r FROM asks a JOIN bids b WITHIN (10 MILLISECONDS, 20 MILLISECONDS) ON a.k = b.k;
INSERT INTO bids (rowtime, k, r) VALUES (121, 'x', 1);
INSERT INTO bids (rowtime, k, r) VALUES (120, 'x', 2);
INSERT INTO bids (rowtime, k, r) VALUES (90, 'x', 3);
INSERT INTO bids (rowtime, k, r) VALUES (90, 'x', 4);
INSERT INTO bids (rowtime, k, r) VALUES (89, 'x', 5);
INSERT INTO bids (rowtime, k, r) VALUES (100, 'xx', 6);
INSERT INTO asks (rowtime, k, q) VALUES (100, 'x', 7);
ASSERT VALUES o (rowtime, q, r) VALUES (100, 7, 3);
ASSERT VALUES o (rowtime, q, r) VALUES (100, 7, 4);
ASSERT VALUES o (rowtime, q, r) VALUES (120, 7, 2);
--@drained: o

--@test: rows of the same instant match when every bound is zero
CREATE STREAM o AS SELECT a.k, q, r FROM asks a JOIN bids b WITHIN 0 SECONDS GRACE PERIOD 0 SECONDS ON a.k = b.k;
INSERT INTO asks (rowtime, k, q) VALUES (5, 'x', 1);
INSERT INTO bids (rowtime, k, r) VALUES (5, 'x', 2);
ASSERT VALUES o VALUES ('x', 1, 2);

--@test: with a grace period, a row that finds a match is never padded
CREATE STREAM o AS SELECT a.k, r FROM asks a LEFT JOIN bids b WITHIN 5 SECONDS GRACE PERIOD 1 SECOND ON a.k = b.k;
INSERT INTO asks (rowtime, k, q) VALUES (1000, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (1500, 'y', 2);
INSERT INTO bids (rowtime, k, r) VALUES (3000, 'x', 9);
INSERT INTO bids (rowtime, k, r) VALUES (7500, 'z', 8);
ASSERT VALUES o VALUES ('x', 9);
--@drained: o
INSERT INTO asks (rowtime, k, q) VALUES (7501, 'z', 3);
ASSERT VALUES o (rowtime, a_k, r) VALUES (1500, 'y', NULL);
ASSERT VALUES o (rowtime, a_k, r) VALUES (7501, 'z', 8);
--@drained: o

--@test: without a grace period, a row is padded at once and may match as well
CREATE STREAM o AS SELECT a.k, r FROM asks a LEFT JOIN bids b WITHIN 5 SECONDS ON a.k = b.k;
INSERT INTO asks VALUES ('x', 1);
INSERT INTO bids VALUES ('x', 9);
ASSERT VALUES o VALUES ('x', NULL);
ASSERT VALUES o VALUES ('x', 9);

--@test: standard semantics pad only when the span has ended
SET 'millrace.sql.semantics'='standard';
CREATE STREAM o AS SELECT a.k, r FROM asks a LEFT JOIN bids b WITHIN 5 SECONDS ON a.k = b.k;
INSERT INTO asks (rowtime, k, q) VALUES (0, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (0, 'y', 2);
INSERT INTO bids (rowtime, k, r) VALUES (5000, 'x', 9);
ASSERT VALUES o VALUES ('x', 9);
--@drained: o
INSERT INTO bids (rowtime, k, r) VALUES (5001, 'z', 8);
ASSERT VALUES o VALUES ('y', NULL);
--@drained: o

--@test: a row that comes after its span but within the grace waits only under standard semantics
CREATE STREAM quick AS SELECT a.k, r FROM asks a LEFT JOIN bids b WITHIN 1 SECOND GRACE PERIOD 1 MINUTE ON a.k = b.k;
SET 'millrace.sql.semantics'='standard';
CREATE STREAM patient AS SELECT a.k, r FROM asks a LEFT JOIN bids b WITHIN 1 SECOND GRACE PERIOD 1 MINUTE ON a.k = b.k;
INSERT INTO bids (rowtime, k, r) VALUES (9000, 'z', 8);
INSERT INTO asks (rowtime, k, q) VALUES (1000, 'x', 1);
INSERT INTO bids (rowtime, k, r) VALUES (1000, 'x', 9);
ASSERT VALUES quick VALUES ('x', NULL);
ASSERT VALUES quick VALUES ('x', 9);
ASSERT VALUES patient VALUES ('x', 9);
--@drained: patient

--@test: a RIGHT join counts its bounds from the right row, except under standard semantics
CREATE STREAM swapped AS SELECT b.k, q FROM asks a RIGHT JOIN bids b WITHIN (0 SECONDS, 1 SECOND) ON a.k = b.k;
SET 'millrace.sql.semantics'='standard';
CREATE STREAM plain AS SELECT b.k, q FROM asks a RIGHT JOIN bids b WITHIN (0 SECONDS, 1 SECOND) ON a.k = b.k;
INSERT INTO asks (rowtime, k, q) VALUES (100, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (300, 'x', 2);
INSERT INTO bids (rowtime, k, r) VALUES (200, 'x', 9);
ASSERT VALUES swapped VALUES ('x', 2);
--@drained: swapped
ASSERT VALUES plain VALUES ('x', 1);
--@drained: plain

--@test: a FULL join has a key of its own, and pads both sides in time order
CREATE STREAM o AS SELECT * FROM asks a FULL JOIN bids b
  WITHIN (1 SECOND, 9 SECONDS) GRACE PERIOD 0 SECONDS ON a.k = b.k;
ASSERT STREAM o (rowkey STRING KEY, a_k STRING, a_q INT, b_k STRING, b_r INT);
INSERT INTO asks (rowtime, k, q) VALUES (10, 'x', 1);
INSERT INTO bids (rowtime, k, r) VALUES (20, 'y', 9);
INSERT INTO asks (rowtime, k, q) VALUES (60000, 'z', 2);
ASSERT VALUES o VALUES ('x', 'x', 1, NULL, NULL);
ASSERT VALUES o VALUES ('y', NULL, NULL, 'y', 9);
--@drained: o

--@test: NULL keys match nothing, and are padded at once or counted
CREATE STREAM o AS SELECT q, a.k, b.k FROM asks a LEFT JOIN bids b WITHIN 1 HOUR GRACE PERIOD 1 HOUR ON q = r;
INSERT INTO bids VALUES ('y', NULL);
INSERT INTO asks VALUES ('x', NULL);
ASSERT VALUES o VALUES (NULL, 'x', NULL);
--@drained: o
--@skipped: o NULL_KEY 1

--@test: an expired row matches nothing, and a row too old to keep is counted
CREATE STREAM o AS SELECT a.k, q, r FROM asks a JOIN bids b WITHIN 1 SECOND GRACE PERIOD 1 SECOND ON a.k = b.k;
INSERT INTO asks (rowtime, k, q) VALUES (0, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (1, 'x', 2);
INSERT INTO asks (rowtime, k, q) VALUES (3000, 'y', 3);
INSERT INTO bids (rowtime, k, r) VALUES (0, 'x', 9);
ASSERT VALUES o VALUES ('x', 2, 9);
INSERT INTO asks (rowtime, k, q) VALUES (0, 'z', 4);
--@drained: o
--@skipped: o LATE 1

--@test: a padded row is on time for a window after the join
CREATE TABLE o AS SELECT a.k, COUNT(*) AS n FROM asks a LEFT JOIN bids b WITHIN 5 SECONDS GRACE PERIOD 0 SECONDS ON a.k = b.k
  WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY a.k;
INSERT INTO asks (rowtime, k, q) VALUES (100, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (3000, 'y', 2);
INSERT INTO bids (rowtime, k, r) VALUES (3000, 'y', 9);
INSERT INTO bids (rowtime, k, r) VALUES (9000, 'z', 8);
ASSERT VALUES o (a_k, windowstart, n) VALUES ('y', 3000, 1);
ASSERT VALUES o (a_k, windowstart, n) VALUES ('x', 0, 1);

--@test: expressions on both sides give a synthetic key, and WHERE sees both sides
CREATE STREAM o AS SELECT rowkey AS parity, q, r FROM asks JOIN bids WITHIN 1 HOUR ON q % 2 = r % 2 WHERE q > 1 AND r > 1 AND q < r;
INSERT INTO asks VALUES ('x', 1);
INSERT INTO asks VALUES ('x', 3);
INSERT INTO asks VALUES ('x', 7);
INSERT INTO bids VALUES ('y', 1);
INSERT INTO bids VALUES ('y', 5);
ASSERT VALUES o VALUES (1, 3, 5);
--@drained: o

--@test: two streams and a table
CREATE TABLE names (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='names', value_format='JSON', partitions=5);
CREATE STREAM o AS SELECT r, q, name FROM asks a JOIN bids b WITHIN 1 HOUR ON a.k = b.k LEFT JOIN names ON r = id;
INSERT INTO names VALUES (9, 'nine');
INSERT INTO asks VALUES ('x', 1);
INSERT INTO bids VALUES ('x', 9);
INSERT INTO bids VALUES ('x', 8);
ASSERT VALUES o VALUES (9, 1, 'nine');
ASSERT VALUES o VALUES (8, 1, NULL);

--@test: windowed streams match where their windows start together
CREATE TABLE short AS SELECT k, SUM(q) AS q FROM asks WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;
CREATE TABLE long AS SELECT k, SUM(r) AS r FROM bids WINDOW TUMBLING (SIZE 2 SECONDS) GROUP BY k;
CREATE STREAM s (k STRING KEY, q INT) WITH (kafka_topic='SHORT', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM l (k STRING KEY, r INT) WITH (kafka_topic='LONG', value_format='JSON', window_type='TUMBLING', window_size='2 SECONDS');
CREATE STREAM o AS SELECT s.k, q, r FROM s JOIN l WITHIN 1 HOUR ON s.k = l.k;
INSERT INTO asks (rowtime, k, q) VALUES (2500, 'x', 1);
INSERT INTO asks (rowtime, k, q) VALUES (3500, 'x', 2);
INSERT INTO bids (rowtime, k, r) VALUES (3600, 'x', 9);
ASSERT VALUES o (s_k, windowstart, windowend, q, r) VALUES ('x', 2000, 3000, 1, 9);
--@drained: o

--@test: refusals
--@refused: TYPE_MISMATCH
CREATE STREAM o AS SELECT a.k, r FROM asks a JOIN bids b WITHIN 1 HOUR ON a.k = r;
--@refused: INVALID_WINDOW
CREATE STREAM o AS SELECT a.k, r FROM asks a JOIN bids b WITHIN 99999999999 DAYS ON a.k = b.k;
