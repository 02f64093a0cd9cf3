-- Tumbling, hopping and session windows, grace and EMIT FINAL.

CREATE STREAM s (k STRING KEY, g STRING, n INT) WITH (kafka_topic='s', value_format='JSON', partitions=2);

--@test: a tumbling window holds its start but not its end
CREATE TABLE o AS SELECT k, WINDOWSTART AS opens, WINDOWEND AS closes, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (0, 'a', 1);
INSERT INTO s (rowtime, k, n) VALUES (10, 'a', 2);
INSERT INTO s (rowtime, k, n) VALUES (9, 'a', 4);
ASSERT VALUES o VALUES ('a', 0, 10, 1);
ASSERT VALUES o VALUES ('a', 10, 20, 2);
ASSERT VALUES o VALUES ('a', 0, 10, 5);

--@test: grace ends for all keys at once, and a late record is counted
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 5 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (14, 'b', 1);
INSERT INTO s (rowtime, k, n) VALUES (1, 'a', 2);
INSERT INTO s (rowtime, k, n) VALUES (15, 'b', 4);
INSERT INTO s (rowtime, k, n) VALUES (2, 'a', 8);
ASSERT VALUES o (k, windowstart, total) VALUES ('b', 10, 1);
ASSERT VALUES o (k, windowstart, total) VALUES ('a', 0, 2);
ASSERT VALUES o (k, windowstart, total) VALUES ('b', 10, 5);
--@drained: o
--@skipped: o LATE 1

--@test: by default a window is open until a day after its start
CREATE TABLE o AS SELECT k, COUNT(*) AS seen FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (86399999, 'b');
INSERT INTO s (rowtime, k) VALUES (0, 'a');
INSERT INTO s (rowtime, k) VALUES (86400000, 'b');
INSERT INTO s (rowtime, k) VALUES (0, 'a');
ASSERT VALUES o (k) VALUES ('b');
ASSERT VALUES o (k) VALUES ('a');
ASSERT VALUES o (k) VALUES ('b');
--@drained: o

--@test: a row that WHERE drops closes no window
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 0 MILLISECONDS) WHERE n > 0 GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (99, 'a', 0);
INSERT INTO s (rowtime, k, n) VALUES (1, 'a', 3);
ASSERT VALUES o (windowstart, total) VALUES (0, 3);

--@test: a record updates its hopping windows in order, and each closes alone
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s
  WINDOW HOPPING (SIZE 10 MILLISECONDS, ADVANCE BY 5 MILLISECONDS, GRACE PERIOD 0 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (2, 'a', 1);
ASSERT VALUES o (windowstart, windowend, total) VALUES (0, 10, 1);
INSERT INTO s (rowtime, k, n) VALUES (11, 'a', 2);
ASSERT VALUES o (windowstart, total) VALUES (5, 2);
ASSERT VALUES o (windowstart, total) VALUES (10, 2);
INSERT INTO s (rowtime, k, n) VALUES (7, 'a', 4);
ASSERT VALUES o (windowstart, total) VALUES (5, 6);
--@drained: o

--@test: a record between two sessions merges them
CREATE TABLE o AS SELECT k, COUNT(*) AS seen, MIN(n) AS low, AVG(n) AS mean FROM s WINDOW SESSION (10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (100, 'a', 5);
INSERT INTO s (rowtime, k, n) VALUES (120, 'a', 1);
INSERT INTO s (rowtime, k, n) VALUES (110, 'a', 3);
ASSERT VALUES o (windowstart, windowend, seen) VALUES (100, 100, 1);
ASSERT VALUES o (windowstart, windowend, seen) VALUES (120, 120, 1);
ASSERT NULL VALUES o (k, windowstart, windowend) KEY ('a', 100, 100);
ASSERT NULL VALUES o (k, windowstart, windowend) KEY ('a', 120, 120);
ASSERT VALUES o (rowtime, windowstart, windowend, seen, low, mean) VALUES (120, 100, 120, 3, 1, 3);

--@test: a second record at a session's only instant deletes nothing
CREATE TABLE o AS SELECT k, COUNT(*) AS seen FROM s WINDOW SESSION (10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (5, 'a');
INSERT INTO s (rowtime, k) VALUES (5, 'a');
ASSERT VALUES o (seen) VALUES (1);
ASSERT VALUES o (seen) VALUES (2);

--@test: a session record is late after the gap and the grace
CREATE TABLE o AS SELECT k, COUNT(*) AS seen FROM s WINDOW SESSION (10 MILLISECONDS, GRACE PERIOD 5 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (100, 'a');
INSERT INTO s (rowtime, k) VALUES (84, 'b');
INSERT INTO s (rowtime, k) VALUES (85, 'c');
ASSERT VALUES o (k) VALUES ('a');
ASSERT VALUES o (k) VALUES ('c');
--@skipped: o LATE 1

--@test: EMIT FINAL writes a window once, when its grace ends
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 2 MILLISECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, n) VALUES (3, 'a', 1);
INSERT INTO s (rowtime, k, n) VALUES (11, 'b', 2);
INSERT INTO s (rowtime, k, n) VALUES (4, 'a', 4);
--@drained: o
INSERT INTO s (rowtime, k, n) VALUES (12, 'b', 8);
ASSERT VALUES o (rowtime, k, windowstart, total) VALUES (4, 'a', 0, 5);
INSERT INTO s (rowtime, k, n) VALUES (13, 'b', 16);
--@drained: o

--@test: EMIT FINAL loses no window when time leaps
CREATE TABLE o AS SELECT k, COUNT(*) AS seen FROM s WINDOW HOPPING (SIZE 10 MILLISECONDS, ADVANCE BY 5 MILLISECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (7, 'a');
INSERT INTO s (rowtime, k) VALUES (5000, 'a');
ASSERT VALUES o (windowstart, seen) VALUES (0, 1);
ASSERT VALUES o (windowstart, seen) VALUES (5, 1);
--@drained: o

--@test: EMIT FINAL writes a merged session and no tombstone
CREATE TABLE o AS SELECT k, COUNT(*) AS seen FROM s WINDOW SESSION (10 MILLISECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (0, 'a');
INSERT INTO s (rowtime, k) VALUES (8, 'a');
INSERT INTO s (rowtime, k) VALUES (18, 'b');
--@drained: o
INSERT INTO s (rowtime, k) VALUES (19, 'b');
ASSERT VALUES o (k, windowstart, windowend, seen) VALUES ('a', 0, 8, 2);
--@drained: o

--@test: under EMIT FINAL a window that fails HAVING writes nothing
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS) GROUP BY k HAVING SUM(n) > 0 EMIT FINAL;
INSERT INTO s (rowtime, k, n) VALUES (1, 'a', 1);
INSERT INTO s (rowtime, k, n) VALUES (2, 'a', -1);
INSERT INTO s (rowtime, k, n) VALUES (3, 'b', 1);
INSERT INTO s (rowtime, k, n) VALUES (10, 'b', 1);
ASSERT VALUES o VALUES ('b', 1);
--@drained: o

--@test: event time crosses a repartition
CREATE TABLE o AS SELECT g, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 MILLISECONDS) GROUP BY g EMIT FINAL;
INSERT INTO s (rowtime, k, g, n) VALUES (1, 'a', 'x', 1);
INSERT INTO s (rowtime, k, g, n) VALUES (9, 'b', 'x', 2);
INSERT INTO s (rowtime, k, g, n) VALUES (10, 'c', 'y', 4);
ASSERT VALUES o (rowtime, g, total) VALUES (9, 'x', 3);
INSERT INTO s (rowtime, k, g, n) VALUES (9, 'd', 'x', 8);
--@drained: o
--@skipped: o LATE 1

--@test: a windowed topic can be declared and read
CREATE TABLE counts AS SELECT k, COUNT(*) AS seen FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;
CREATE STREAM changes (k STRING KEY, seen BIGINT)
  WITH (kafka_topic='COUNTS', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM o AS SELECT k, WINDOWEND AS closes, seen FROM changes;
INSERT INTO s (rowtime, k) VALUES (2500, 'a');
ASSERT VALUES o (k, windowstart, closes, seen) VALUES ('a', 2000, 3000, 1);
