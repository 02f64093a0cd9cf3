-- GROUP BY and HAVING on streams.

CREATE STREAM sales (shop STRING KEY, item STRING, n INT, price DECIMAL(4,2), weight DOUBLE)
  WITH (kafka_topic='sales', value_format='JSON', partitions=2);

--@test: the five aggregates skip NULL
CREATE TABLE o AS SELECT shop, COUNT(*) AS seen, COUNT(n) AS known, SUM(n) AS total, MIN(n) AS low, MAX(n) AS high, AVG(n) AS mean
  FROM sales GROUP BY shop;
ASSERT TABLE o (shop STRING PRIMARY KEY, seen BIGINT, known BIGINT, total INT, low INT, high INT, mean DOUBLE);
INSERT INTO sales (shop, n) VALUES ('a', 4);
INSERT INTO sales (shop, n) VALUES ('a', NULL);
INSERT INTO sales (shop, n) VALUES ('b', 9);
INSERT INTO sales (shop, n) VALUES ('a', -1);
ASSERT VALUES o VALUES ('a', 1, 1, 4, 4, 4, 4);
ASSERT VALUES o VALUES ('a', 2, 1, 4, 4, 4, 4);
ASSERT VALUES o VALUES ('b', 1, 1, 9, 9, 9, 9);
ASSERT VALUES o VALUES ('a', 3, 2, 3, -1, 4, 1.5);

--@test: of no values, SUM is 0 and MIN is NULL
CREATE TABLE o AS SELECT shop, SUM(n) AS total, MIN(n) AS low FROM sales GROUP BY shop;
INSERT INTO sales (shop) VALUES ('a');
ASSERT VALUES o VALUES ('a', 0, NULL);

--@test: aggregates of decimals, doubles and text
CREATE TABLE o AS SELECT shop, SUM(price) AS total, MAX(price) AS dearest, SUM(weight) AS mass, MIN(item) AS earliest FROM sales GROUP BY shop;
INSERT INTO sales VALUES ('a', 'pear', 1, 1.10, 0.5);
INSERT INTO sales VALUES ('a', 'fig', 1, 0.25, 0.25);
ASSERT VALUES o VALUES ('a', 1.10, 1.10, 0.5, 'pear');
ASSERT VALUES o VALUES ('a', 1.35, 1.10, 0.75, 'fig');

--@test: a decimal SUM that outgrows its type stops the query
CREATE TABLE o AS SELECT shop, SUM(price) AS total FROM sales GROUP BY shop;
INSERT INTO sales (shop, price) VALUES ('a', 60);
--@expected.error: QUERY_FAILED
INSERT INTO sales (shop, price) VALUES ('a', 60);

--@test: under standard semantics SUM widens
SET 'millrace.sql.semantics'='standard';
CREATE TABLE o AS SELECT shop, SUM(price) AS total FROM sales GROUP BY shop;
INSERT INTO sales (shop, price) VALUES ('a', 60);
INSERT INTO sales (shop, price) VALUES ('a', 60.5);
ASSERT VALUES o VALUES ('a', 60);
ASSERT VALUES o VALUES ('a', 120.5);

--@test: grouping by a value repartitions, and drops NULL groups
CREATE TABLE o AS SELECT item, SUM(n) * 10 AS tens FROM sales GROUP BY item;
INSERT INTO sales (shop, item, n) VALUES ('a', 'fig', 1);
INSERT INTO sales (shop, item, n) VALUES ('b', NULL, 2);
INSERT INTO sales (shop, item, n) VALUES ('c', 'fig', 3);
ASSERT VALUES o VALUES ('fig', 10);
ASSERT VALUES o VALUES ('fig', 40);
--@skipped: o NULL_KEY 1

--@test: groups whose texts run together stay apart
CREATE TABLE o WITH (key_format='JSON') AS SELECT shop, item, SUM(n) AS total FROM sales GROUP BY shop, item;
INSERT INTO sales (shop, item, n) VALUES ('p|+|q', 'r', 1);
INSERT INTO sales (shop, item, n) VALUES ('p', 'q|+|r', 10);
ASSERT VALUES o VALUES ('p|+|q', 'r', 1);
ASSERT VALUES o VALUES ('p', 'q|+|r', 10);

--@test: grouping by an expression
CREATE TABLE o AS SELECT n / 10 AS decade, COUNT(*) AS seen FROM sales GROUP BY n / 10;
INSERT INTO sales (n) VALUES (11);
INSERT INTO sales (n) VALUES (19);
ASSERT VALUES o VALUES (1, 1);
ASSERT VALUES o VALUES (1, 2);

--@test: a group hidden by HAVING goes on accumulating
CREATE TABLE o AS SELECT shop, COUNT(*) AS seen FROM sales GROUP BY shop HAVING SUM(n) > 5;
INSERT INTO sales (shop, n) VALUES ('a', 3);
INSERT INTO sales (shop, n) VALUES ('a', 3);
INSERT INTO sales (shop, n) VALUES ('a', -2);
INSERT INTO sales (shop, n) VALUES ('a', -2);
INSERT INTO sales (shop, n) VALUES ('a', 4);
ASSERT VALUES o VALUES ('a', 2);
ASSERT NULL VALUES o KEY ('a');
ASSERT VALUES o VALUES ('a', 5);

--@test: a group's time never goes back
CREATE TABLE o AS SELECT shop, COUNT(*) AS seen FROM sales GROUP BY shop;
INSERT INTO sales (rowtime, shop) VALUES (50, 'a');
INSERT INTO sales (rowtime, shop) VALUES (20, 'a');
INSERT INTO sales (rowtime, shop) VALUES (30, 'b');
ASSERT VALUES o (rowtime, seen) VALUES (50, 1);
ASSERT VALUES o (rowtime, seen) VALUES (50, 2);
ASSERT VALUES o (rowtime, seen) VALUES (30, 1);

--@test: a record with no value counts for nothing
CREATE TABLE o AS SELECT shop, COUNT(*) AS seen FROM sales GROUP BY shop;
--@tombstone
INSERT INTO sales (shop) VALUES ('a');
--@drained: o
--@skipped: o NULL_VALUE 1

--@test: an aggregate of an aggregate
CREATE TABLE per_shop AS SELECT shop, COUNT(*) AS seen FROM sales GROUP BY shop;
CREATE TABLE o AS SELECT seen, COUNT(*) AS shops FROM per_shop GROUP BY seen;
INSERT INTO sales (shop) VALUES ('a');
INSERT INTO sales (shop) VALUES ('b');
INSERT INTO sales (shop) VALUES ('a');
ASSERT VALUES o VALUES (1, 1);
ASSERT VALUES o VALUES (1, 2);
ASSERT VALUES o VALUES (1, 1);
ASSERT VALUES o VALUES (2, 1);
