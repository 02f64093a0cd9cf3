SET 'millrace.sql.semantics'='standard';
CREATE STREAM visits (id INT KEY, page STRING, who STRING, ms INT) WITH (kafka_topic='visits', partitions=2, value_format='JSON');
CREATE TABLE items (id INT PRIMARY KEY, shop STRING, price INT) WITH (kafka_topic='items', partitions=2, value_format='JSON');

--@test: DISTINCT and FILTER on a stream
CREATE TABLE t AS SELECT page, COUNT(DISTINCT who) AS people, SUM(DISTINCT ms) AS once,
  COUNT(DISTINCT who) FILTER (WHERE ms > 5) AS slow, SUM(100 / ms) FILTER (WHERE ms <> 0) AS rate FROM visits GROUP BY page;
INSERT INTO visits VALUES (1, 'a', 'ann', 5);
INSERT INTO visits VALUES (2, 'a', 'ann', 10);
INSERT INTO visits VALUES (3, 'a', NULL, 10);
INSERT INTO visits VALUES (4, 'a', 'bob', 0);
ASSERT VALUES t VALUES ('a', 1, 5, 0, 20);
ASSERT VALUES t VALUES ('a', 1, 15, 1, 30);
ASSERT VALUES t VALUES ('a', 1, 15, 1, 40);
ASSERT VALUES t VALUES ('a', 2, 15, 1, 40);
--@skipped: t FAILED_EXPRESSION 0

--@test: DISTINCT counts anew in each window
CREATE TABLE t AS SELECT page, COUNT(DISTINCT who) AS n FROM visits WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY page;
INSERT INTO visits (ROWTIME, page, who) VALUES (0, 'a', 'ann');
INSERT INTO visits (ROWTIME, page, who) VALUES (1000, 'a', 'ann');
INSERT INTO visits (ROWTIME, page, who) VALUES (1, 'a', 'ann');
ASSERT VALUES t (WINDOWSTART, n) VALUES (0, 1);
ASSERT VALUES t (WINDOWSTART, n) VALUES (1000, 1);
ASSERT VALUES t (WINDOWSTART, n) VALUES (0, 1);

--@test: sessions that merge count a value once
CREATE TABLE t AS SELECT page, COUNT(DISTINCT who) AS n FROM visits WINDOW SESSION (10 SECONDS, GRACE PERIOD 1 MINUTE) GROUP BY page EMIT FINAL;
INSERT INTO visits (ROWTIME, page, who) VALUES (0, 'a', 'ann');
INSERT INTO visits (ROWTIME, page, who) VALUES (20000, 'a', 'ann');
INSERT INTO visits (ROWTIME, page, who) VALUES (10000, 'a', 'bob');
INSERT INTO visits (ROWTIME, page, who) VALUES (900000, 'b', 'bob');
ASSERT VALUES t (WINDOWSTART, WINDOWEND, n) VALUES (0, 20000, 2);
--@drained: t

--@test: MIN, MAX and the lists follow updates and deletes
CREATE TABLE t AS SELECT shop, MIN(price) AS least, MAX(price) AS most, TOPK(price, 2) AS top, COLLECT_SET(price) AS seen,
  COUNT(DISTINCT price) AS n FROM items GROUP BY shop;
INSERT INTO items VALUES (1, 's', 5);
INSERT INTO items VALUES (2, 's', 5);
INSERT INTO items VALUES (3, 's', 9);
ASSERT VALUES t VALUES ('s', 5, 5, ARRAY[5], ARRAY[5], 1);
ASSERT VALUES t VALUES ('s', 5, 5, ARRAY[5, 5], ARRAY[5], 1);
ASSERT VALUES t VALUES ('s', 5, 9, ARRAY[9, 5], ARRAY[5, 9], 2);
INSERT INTO items VALUES (1, 's', 7);
ASSERT VALUES t VALUES ('s', 5, 9, ARRAY[9, 7], ARRAY[5, 7, 9], 3);
--@tombstone
INSERT INTO items (id) VALUES (2);
ASSERT VALUES t VALUES ('s', 7, 9, ARRAY[9, 7], ARRAY[7, 9], 2);
--@tombstone
INSERT INTO items (id) VALUES (3);
ASSERT VALUES t VALUES ('s', 7, 7, ARRAY[7], ARRAY[7], 1);
--@tombstone
INSERT INTO items (id) VALUES (1);
ASSERT NULL VALUES t KEY ('s');

--@test: a table's rows have no order
--@refused: NOT_SUPPORTED
CREATE TABLE t AS SELECT shop, LATEST_BY_OFFSET(price) AS p FROM items GROUP BY shop;

--@test: windows of processing time ignore event time, and close with no input
CREATE STREAM dated (page STRING KEY, t BIGINT) WITH (kafka_topic='dated', partitions=1, value_format='JSON', timestamp='t');
CREATE TABLE t AS SELECT page, COUNT(*) AS n FROM dated WINDOW TUMBLING (SIZE 10 SECONDS) BY PROCESSING TIME GROUP BY page EMIT FINAL;
--@clock: 61000
INSERT INTO dated VALUES ('a', 999999999);
INSERT INTO dated VALUES ('a', 5);
--@clock: 69999
--@drained: t
--@clock: 70000
ASSERT VALUES t (WINDOWSTART, n) VALUES (60000, 2);

--@test: without GROUP BY there is one row, before any input and after the last delete
CREATE TABLE t AS SELECT COUNT(*) AS n, MIN(price) AS least FROM items;
ASSERT VALUES t (n, least) VALUES (0, NULL);
INSERT INTO items VALUES (1, 's', 5);
DELETE FROM items;
ASSERT VALUES t (n, least) VALUES (1, 5);
ASSERT VALUES t (n, least) VALUES (0, NULL);

--@test: a window needs no GROUP BY
CREATE TABLE t AS SELECT COUNT(*) AS n FROM visits WINDOW TUMBLING (SIZE 1 SECOND);
INSERT INTO visits (ROWTIME, page) VALUES (1001, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (1002, 'b');
ASSERT VALUES t (WINDOWSTART, n) VALUES (1000, 1);
ASSERT VALUES t (WINDOWSTART, n) VALUES (1000, 2);

--@test: SELECT DISTINCT keeps a row until its last source has gone
CREATE TABLE t AS SELECT DISTINCT shop, price > 5 AS dear FROM items;
INSERT INTO items VALUES (1, 's', 6);
INSERT INTO items VALUES (2, 's', 7);
DELETE FROM items WHERE id = 1;
ASSERT VALUES t VALUES ('s', TRUE);
--@drained: t
DELETE FROM items WHERE id = 2;
ASSERT NULL VALUES t KEY ('s', TRUE);

--@test: GROUP BY can name an item or give its number
CREATE TABLE t WITH (key_format='JSON') AS SELECT UCASE(shop) AS big, price / 10 AS band, COUNT(*) AS n FROM items GROUP BY big, 2;
INSERT INTO items VALUES (1, 's', 61);
ASSERT VALUES t VALUES ('S', 6, 1);
--@refused: COLUMN_NOT_FOUND
CREATE TABLE u AS SELECT shop, COUNT(*) AS n FROM items GROUP BY 3;

--@test: an aggregate of an aggregate
CREATE TABLE t AS SELECT n, COUNT(*) AS pages FROM (SELECT COUNT(*) AS n FROM visits GROUP BY page) GROUP BY n;
INSERT INTO visits (page) VALUES ('a');
ASSERT VALUES t VALUES (1, 1);
INSERT INTO visits (page) VALUES ('a');
ASSERT NULL VALUES t KEY (1);
ASSERT VALUES t VALUES (2, 1);

--@test: windows roll up into longer ones, also from a stored table
CREATE TABLE brief AS SELECT page, COUNT(*) AS n FROM visits WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY page;
CREATE TABLE t AS SELECT page, SUM(n) AS total, MAX(n) AS peak FROM brief WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY page;
INSERT INTO visits (ROWTIME, page) VALUES (0, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (60000, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (1, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (3600000, 'a');
ASSERT VALUES t (WINDOWSTART, total, peak) VALUES (0, 1, 1);
ASSERT VALUES t (WINDOWSTART, total, peak) VALUES (0, 2, 1);
ASSERT VALUES t (WINDOWSTART, total, peak) VALUES (0, 3, 2);
ASSERT VALUES t (WINDOWSTART, total, peak) VALUES (3600000, 1, 1);

--@test: a final roll-up has its last minute, and is not written again for a late change
CREATE TABLE t AS SELECT page, SUM(n) AS total
  FROM (SELECT page, COUNT(*) AS n FROM visits WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY page)
  WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY page EMIT FINAL;
INSERT INTO visits (ROWTIME, page) VALUES (0, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (3599999, 'a');
INSERT INTO visits (ROWTIME, page) VALUES (36000000, 'b');
INSERT INTO visits (ROWTIME, page) VALUES (5, 'a');
ASSERT VALUES t (WINDOWSTART, total) VALUES (0, 2);
--@drained: t
--@skipped: t LATE 1

--@test: what cannot be maintained is refused
--@refused: INVALID_WINDOW
CREATE TABLE t AS SELECT shop, COUNT(*) AS n FROM items WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY shop;
--@refused: INVALID_AGGREGATE
CREATE TABLE t AS SELECT id FROM items ORDER BY RANDOM() LIMIT 3;
--@refused: INVALID_QUERY
CREATE TABLE t AS SELECT id, price FROM items ORDER BY price;

--@test: a sum of doubles recovers from a huge value, an infinity and a NaN
CREATE TABLE readings (id INT PRIMARY KEY, x DOUBLE, y DOUBLE) WITH (kafka_topic='readings', value_format='JSON');
CREATE TABLE t AS SELECT SUM(x / y) AS total, AVG(x / y) AS mean FROM readings;
INSERT INTO readings VALUES (1, 1.5, 1);
INSERT INTO readings VALUES (2, 1e30, 1);
INSERT INTO readings VALUES (3, 2.5, 1);
INSERT INTO readings VALUES (4, 1, 0);
INSERT INTO readings VALUES (5, 0, 0);
DELETE FROM readings WHERE id = 2 OR y = 0;
--@rows: t (total, mean) (4.0, 2.0)
