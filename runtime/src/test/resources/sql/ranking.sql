SET 'millrace.sql.semantics'='standard';
CREATE STREAM bids (id INT KEY, lot STRING, price INT) WITH (kafka_topic='bids', partitions=2, value_format='JSON');
CREATE TABLE items (id INT PRIMARY KEY, shop STRING, price INT) WITH (kafka_topic='items', partitions=2, value_format='JSON');

--@test: the top two of a stream move down as better rows come
CREATE TABLE t WITH (key_format='JSON') AS SELECT lot, ROW_NUMBER() OVER (PARTITION BY lot ORDER BY price DESC) AS place, id
  FROM bids QUALIFY place <= 2;
INSERT INTO bids VALUES (1, 'a', 5);
INSERT INTO bids VALUES (2, 'a', 9);
INSERT INTO bids VALUES (3, 'a', 1);
INSERT INTO bids VALUES (4, 'a', 7);
ASSERT VALUES t VALUES ('a', 1, 1);
ASSERT VALUES t VALUES ('a', 1, 2);
ASSERT VALUES t VALUES ('a', 2, 1);
ASSERT VALUES t VALUES ('a', 2, 4);
--@drained: t

--@test: when the first row of a table goes, the next takes its place
CREATE TABLE t AS SELECT shop, id, price FROM items QUALIFY ROW_NUMBER() OVER (PARTITION BY shop ORDER BY price) = 1;
INSERT INTO items VALUES (1, 's', 5);
INSERT INTO items VALUES (2, 's', 9);
INSERT INTO items VALUES (3, 's', NULL);
ASSERT VALUES t VALUES ('s', 1, 5);
--@drained: t
INSERT INTO items VALUES (1, 's', 10);
ASSERT VALUES t VALUES ('s', 2, 9);
--@tombstone
INSERT INTO items (id) VALUES (2);
ASSERT VALUES t VALUES ('s', 1, 10);
--@tombstone
INSERT INTO items (id) VALUES (1);
ASSERT VALUES t VALUES ('s', 3, NULL);
--@tombstone
INSERT INTO items (id) VALUES (3);
ASSERT NULL VALUES t KEY ('s');

--@test: the first row by event time is final, so deduplication gives a stream
CREATE STREAM s AS SELECT id, lot, price FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY lot ORDER BY ROWTIME) = 1;
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (1, 1, 'a', 5);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (2, 2, 'a', 6);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (3, 3, 'b', 7);
ASSERT VALUES s VALUES (1, 'a', 5);
ASSERT VALUES s VALUES (3, 'b', 7);
--@drained: s

--@test: the latest row of each key
CREATE TABLE t AS SELECT lot, price FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY lot ORDER BY ROWTIME DESC) = 1;
INSERT INTO bids (ROWTIME, lot, price) VALUES (5, 'a', 1);
INSERT INTO bids (ROWTIME, lot, price) VALUES (4, 'a', 2);
INSERT INTO bids (ROWTIME, lot, price) VALUES (5, 'a', 3);
ASSERT VALUES t VALUES ('a', 1);
ASSERT VALUES t VALUES ('a', 3);
--@drained: t

--@test: LAG and frames of rows and of time along a stream
CREATE STREAM s AS SELECT id,
    LAG(price) OVER (PARTITION BY lot ORDER BY ROWTIME) AS previous,
    LAG(price, 2, -1) OVER (PARTITION BY lot ORDER BY ROWTIME) AS earlier,
    MAX(price) OVER (PARTITION BY lot ORDER BY ROWTIME ROWS 1 PRECEDING) AS most,
    COUNT(*) OVER (PARTITION BY lot ORDER BY ROWTIME RANGE INTERVAL '10' SECOND PRECEDING) AS recent,
    SUM(price) OVER (ORDER BY ROWTIME) AS running
  FROM bids;
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (0, 1, 'a', 9);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (1, 2, 'b', 1);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (10000, 3, 'a', NULL);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (10001, 4, 'a', 2);
INSERT INTO bids (ROWTIME, id, lot, price) VALUES (5, 5, 'a', 2);
ASSERT VALUES s VALUES (1, NULL, -1, 9, 1, 9);
ASSERT VALUES s VALUES (2, NULL, -1, 1, 1, 10);
ASSERT VALUES s VALUES (3, 9, -1, 9, 2, 10);
ASSERT VALUES s VALUES (4, NULL, 9, 2, 2, 12);
--@drained: s
--@skipped: s LATE 1

--@test: LEAD and ranks over a table change only the rows that they reach
CREATE TABLE t AS SELECT id, LEAD(id) OVER (ORDER BY price, id) AS next, RANK() OVER (ORDER BY price, id) AS place FROM items;
INSERT INTO items VALUES (1, 's', 10);
ASSERT VALUES t VALUES (1, NULL, 1);
INSERT INTO items VALUES (2, 's', 30);
ASSERT VALUES t VALUES (1, 2, 1);
ASSERT VALUES t VALUES (2, NULL, 2);
INSERT INTO items VALUES (3, 's', 40);
ASSERT VALUES t VALUES (2, 3, 2);
ASSERT VALUES t VALUES (3, NULL, 3);
--@drained: t
--@tombstone
INSERT INTO items (id) VALUES (2);
ASSERT NULL VALUES t KEY (2);
ASSERT VALUES t VALUES (1, 3, 1);
ASSERT VALUES t VALUES (3, NULL, 2);

--@test: misuse of OVER is refused
--@refused: INVALID_QUERY
CREATE STREAM s AS SELECT id, price FROM bids WHERE ROW_NUMBER() OVER (ORDER BY price) = 1;
--@refused: INVALID_QUERY
CREATE STREAM s AS SELECT id, LAG(price) OVER (PARTITION BY lot) AS p FROM bids;
--@refused: FUNCTION_NOT_FOUND
CREATE STREAM s AS SELECT id, ABS(price) OVER () AS p FROM bids;
--@refused: INVALID_WINDOW
CREATE STREAM s AS SELECT id, SUM(price) OVER (ORDER BY lot RANGE 5 PRECEDING) AS p FROM bids;
--@refused: INVALID_WINDOW
CREATE STREAM s AS SELECT id, SUM(price) OVER (ORDER BY ROWTIME ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) AS p FROM bids;
--@refused: INVALID_ARGUMENTS
CREATE STREAM s AS SELECT id, RANK(price) OVER (ORDER BY ROWTIME) AS p FROM bids;
--@refused: TYPE_MISMATCH
CREATE STREAM s AS SELECT id, RANK() OVER (ORDER BY ARRAY[price]) AS p FROM bids;

--@test: a limit on a subquery's, common table's or view's rank makes it a top-N
CREATE VIEW ranked (lot, id, n) AS SELECT lot, id, ROW_NUMBER() OVER (PARTITION BY lot ORDER BY price DESC) FROM bids;
CREATE TABLE t AS SELECT lot, id FROM ranked WHERE n = 1;
CREATE TABLE u AS WITH r AS (SELECT *, RANK() OVER (ORDER BY price DESC) AS n FROM bids) SELECT id, n FROM r WHERE 2 > r.n;
CREATE STREAM s AS SELECT id, lot FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY lot) AS n FROM bids) WHERE n = 1;
ASSERT TABLE t (lot STRING PRIMARY KEY, id INT);
INSERT INTO bids VALUES (1, 'a', 5);
INSERT INTO bids VALUES (2, 'b', 5);
INSERT INTO bids VALUES (3, 'a', 6);
ASSERT VALUES t VALUES ('a', 1);
ASSERT VALUES t VALUES ('b', 2);
ASSERT VALUES t VALUES ('a', 3);
ASSERT VALUES u VALUES (1, 1, 1);
ASSERT VALUES u VALUES (2, 2, 1);
ASSERT VALUES u VALUES (1, 3, 1);
ASSERT NULL VALUES u KEY (2);
ASSERT VALUES s VALUES (1, 'a');
ASSERT VALUES s VALUES (2, 'b');
--@drained: s

--@test: ORDER BY with LIMIT and OFFSET keeps a table by place
CREATE TABLE t AS SELECT lot, COUNT(*) AS n FROM bids GROUP BY lot ORDER BY n DESC, 1 LIMIT 1 OFFSET 1;
INSERT INTO bids (lot) VALUES ('a');
--@drained: t
INSERT INTO bids (lot) VALUES ('b');
INSERT INTO bids (lot) VALUES ('b');
ASSERT VALUES t VALUES (2, 'b', 1);
ASSERT VALUES t VALUES (2, 'a', 1);

--@test: as a table, OVER takes rows out of order
CREATE TABLE t AS SELECT id, SUM(price) OVER (ORDER BY ROWTIME) AS running FROM bids;
INSERT INTO bids (ROWTIME, id, price) VALUES (9, 1, 1);
INSERT INTO bids (ROWTIME, id, price) VALUES (5, 2, 10);
ASSERT VALUES t (id, running) VALUES (1, 1);
ASSERT VALUES t (id, running) VALUES (2, 10);
ASSERT VALUES t (id, running) VALUES (1, 11);

--@test: a grace period puts a stream in order first
CREATE STREAM s WITH (grace_period='5 SECONDS') AS SELECT id, LAG(id) OVER (ORDER BY ROWTIME) AS previous FROM bids;
INSERT INTO bids (ROWTIME, id) VALUES (9000, 1);
INSERT INTO bids (ROWTIME, id) VALUES (5000, 2);
--@drained: s
INSERT INTO bids (ROWTIME, id) VALUES (14000, 3);
ASSERT VALUES s VALUES (2, NULL);
ASSERT VALUES s VALUES (1, 2);
--@drained: s

--@test: ranked state cannot pass to another query
CREATE TABLE t AS SELECT lot, id FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY lot ORDER BY price) = 1;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE t AS SELECT lot, id FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY lot ORDER BY price DESC) = 1;
