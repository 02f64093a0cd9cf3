SET 'millrace.sql.semantics'='standard';
CREATE TABLE shops (id INT PRIMARY KEY, city STRING, staff INT) WITH (kafka_topic='shops', value_format='JSON');
CREATE TABLE vans (id INT PRIMARY KEY, shop INT, city STRING) WITH (kafka_topic='vans', value_format='JSON');
CREATE STREAM orders (id INT KEY, shop INT, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE STREAM refunds (id INT KEY, shop INT, qty BIGINT) WITH (kafka_topic='refunds', value_format='JSON');

--@test: UNION ALL of streams is a stream with their key
CREATE STREAM moves AS SELECT id, qty FROM orders UNION ALL SELECT id, -qty FROM refunds;
ASSERT STREAM moves (id INT KEY, qty BIGINT) WITH (kafka_topic='MOVES', value_format='JSON');
INSERT INTO orders VALUES (1, 5, 3);
INSERT INTO refunds VALUES (1, 5, 2);
--@rows: moves (id, qty) (1, 3), (1, -2)

--@test: UNION keeps a value while either side has it, and NULL is a value that later queries can read
CREATE TABLE cities AS SELECT city FROM shops UNION SELECT city FROM vans;
CREATE TABLE counted AS SELECT COUNT(*) AS every, COUNT(city) AS named FROM cities;
INSERT INTO shops VALUES (1, 'Ely', 1);
INSERT INTO vans VALUES (1, 1, 'Ely');
INSERT INTO vans VALUES (2, 1, '');
INSERT INTO vans VALUES (3, 1, NULL);
DELETE FROM shops WHERE id = 1;
--@rows: counted (every, named) (3, 2)

--@test: a FULL join pads both rows of a pair that fails its condition
CREATE TABLE o AS SELECT s.id AS shop, v.id AS van FROM shops s FULL JOIN vans v ON s.city = v.city AND v.id > s.staff;
INSERT INTO shops VALUES (1, 'Ely', 5);
INSERT INTO vans VALUES (2, 1, 'Ely');
--@rows: o (shop, van) (1, NULL), (NULL, 2)
INSERT INTO shops VALUES (1, 'Ely', 0);
--@rows: o (shop, van) (1, 2)

--@test: USING gives one column for both sides
CREATE TABLE o AS SELECT city AS town, s.staff, v.shop FROM shops s FULL JOIN vans v USING (city);
INSERT INTO shops VALUES (1, 'Ely', 5);
INSERT INTO vans VALUES (2, 7, 'Rye');
--@rows: o (town, staff, shop) ('Ely', 5, NULL), ('Rye', NULL, 7)

--@test: a join to a key keeps the other table's key, on whichever side that is
CREATE TABLE o AS SELECT s.staff FROM shops s, vans v WHERE s.id = v.shop;
INSERT INTO shops VALUES (1, 'Ely', 5);
INSERT INTO vans VALUES (2, 1, 'Rye');
ASSERT VALUES o VALUES (2, 5);

--@test: AS OF finds the version of a row's own time, whatever came later
CREATE STREAM o AS SELECT r.id AS id, s.staff FROM orders r LEFT JOIN shops FOR SYSTEM_TIME AS OF r.ROWTIME s ON r.shop = s.id;
INSERT INTO shops (rowtime, id, staff) VALUES (30, 1, 3);
INSERT INTO shops (rowtime, id, staff) VALUES (10, 1, 1);
--@tombstone
INSERT INTO shops (rowtime, id) VALUES (40, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (45, 4, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (29, 2, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (30, 3, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (9, 1, 1);
--@rows: o (id, staff) (1, NULL), (2, 1), (3, 3), (4, NULL)

--@test: AS OF a view finds no row where its filter rejects the version
CREATE VIEW staffed AS SELECT id, staff FROM shops WHERE staff > 0;
CREATE STREAM o AS SELECT r.id AS id, s.staff FROM orders r LEFT JOIN staffed FOR SYSTEM_TIME AS OF r.ROWTIME s ON r.shop = s.id;
INSERT INTO shops (rowtime, id, staff) VALUES (30, 1, 0);
INSERT INTO shops (rowtime, id, staff) VALUES (10, 1, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (20, 1, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (40, 2, 1);
--@rows: o (id, staff) (1, 1), (2, NULL)

--@test: AS OF keeps the version that still holds, and skips a row older than its history
CREATE STREAM o WITH (ttl='1 SECOND') AS SELECT r.id AS id, s.staff FROM orders r JOIN shops FOR SYSTEM_TIME AS OF r.ROWTIME s ON r.shop = s.id;
INSERT INTO shops (rowtime, id, staff) VALUES (10, 1, 1);
INSERT INTO shops (rowtime, id, staff) VALUES (20, 1, 2);
INSERT INTO orders (rowtime, id, shop) VALUES (5000, 1, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (15, 2, 1);
INSERT INTO orders (rowtime, id, shop) VALUES (4000, 3, 1);
--@rows: o (id, staff) (1, 2), (3, 2)
--@skipped: o LATE 1

--@test: a GLOBAL table is loaded before rows that are older than it
CREATE GLOBAL TABLE depots (id INT PRIMARY KEY, city STRING) WITH (kafka_topic='depots', partitions=3, value_format='JSON');
CREATE STREAM o AS SELECT r.id AS id, d.city FROM orders r JOIN depots d ON r.shop = d.id;
INSERT INTO depots (rowtime, id, city) VALUES (99, 1, 'Ely');
INSERT INTO orders (rowtime, id, shop) VALUES (5, 7, 1);
ASSERT VALUES o VALUES (7, 'Ely');
--@drained: o

--@test: a TTL bounds a join of streams that has no bound of its own
CREATE STREAM o WITH (ttl='1 SECOND') AS SELECT r.id AS id, f.qty FROM orders r JOIN refunds f ON r.id = f.id;
INSERT INTO orders (rowtime, id) VALUES (0, 1);
INSERT INTO refunds (rowtime, id, qty) VALUES (1000, 1, 1);
INSERT INTO refunds (rowtime, id, qty) VALUES (1001, 1, 2);
--@rows: o (id, qty) (1, 1)

--@test: NOT IN is unknown once the subquery has a NULL
CREATE TABLE o AS SELECT id, staff FROM shops WHERE id NOT IN (SELECT shop FROM vans);
INSERT INTO shops VALUES (1, 'Ely', 5);
--@rows: o (id) (1)
INSERT INTO vans VALUES (1, NULL, 'Ely');
--@rows: o (id)
INSERT INTO vans VALUES (1, 2, 'Ely');
--@rows: o (id) (1)

--@test: a count of no rows is 0, and a subquery over a table leaves a stream a stream
CREATE STREAM o AS SELECT id, (SELECT COUNT(*) FROM vans v WHERE v.shop = r.shop) AS vans FROM orders r;
INSERT INTO vans VALUES (1, 1, 'Ely');
INSERT INTO orders VALUES (1, 1, 1);
INSERT INTO orders VALUES (2, 2, 1);
--@rows: o (id, vans) (1, 1), (2, 0)

--@test: what cannot be maintained is refused
--@refused: INVALID_QUERY
CREATE TABLE o AS SELECT id, (SELECT city FROM vans v WHERE v.shop = s.id) AS city FROM shops s;
--@refused: NOT_SUPPORTED
CREATE TABLE o AS SELECT * FROM shops s WHERE EXISTS (SELECT * FROM vans v WHERE v.shop > s.id);
--@refused: TYPE_MISMATCH
CREATE TABLE o AS SELECT * FROM shops WHERE id IN (SELECT id, shop FROM vans);
--@refused: INVALID_JOIN
CREATE TABLE o AS SELECT s.staff FROM shops s JOIN vans v ON s.city = v.city AND s.staff > UNIX_TIMESTAMP();
--@refused: INVALID_JOIN
CREATE STREAM o AS SELECT staff FROM orders r JOIN shops FOR SYSTEM_TIME AS OF r.qty s ON r.shop = s.id;
--@refused: INVALID_JOIN
CREATE STREAM o AS SELECT staff FROM orders r JOIN shops FOR SYSTEM_TIME AS OF r.ROWTIME s ON r.qty = s.staff;
--@refused: TYPE_MISMATCH
CREATE TABLE o AS SELECT city FROM shops UNION SELECT shop FROM vans;
--@refused: NOT_SUPPORTED
CREATE TABLE o AS SELECT id FROM shops EXCEPT ALL SELECT shop FROM vans;
--@refused: WRONG_KIND
CREATE STREAM o AS SELECT r.qty FROM orders r LEFT JOIN refunds f ON r.id = f.id;
--@refused: INVALID_PROPERTY
CREATE GLOBAL STREAM s (id INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE STREAM twice AS SELECT id, qty FROM orders UNION ALL SELECT id, shop FROM orders;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE STREAM twice AS SELECT id, qty FROM orders;

--@test: a FULL join keeps the NULL group of each computed table
CREATE TABLE a AS SELECT city, COUNT(*) AS shops FROM shops GROUP BY city;
CREATE TABLE b AS SELECT city, COUNT(*) AS vans FROM vans GROUP BY city;
CREATE TABLE o AS SELECT a.shops, b.vans FROM a FULL JOIN b ON a.city = b.city;
INSERT INTO shops VALUES (1, NULL, 1);
INSERT INTO vans VALUES (1, 1, NULL);
ASSERT VALUES a VALUES (NULL, 1);
--@rows: o (shops, vans) (1, NULL), (NULL, 1)
DELETE FROM shops;
--@rows: o (shops, vans) (NULL, 1)

--@test: under ksql semantics, an emptied group stays only in a statement that ksqlDB could run
SET 'millrace.sql.semantics'='ksql';
CREATE TABLE kept AS SELECT city, COUNT(*) AS n FROM shops GROUP BY city;
CREATE TABLE counted AS SELECT COUNT(*) AS cities FROM (SELECT city, COUNT(*) AS n FROM shops GROUP BY city) c;
CREATE TABLE fewest AS SELECT city, COUNT(*) AS n FROM shops GROUP BY city ORDER BY n LIMIT 1;
CREATE TABLE ranked AS SELECT city, RANK() OVER (ORDER BY COUNT(*)) AS place FROM shops GROUP BY city;
CREATE TABLE outer_groups AS SELECT city, COUNT(*) AS n FROM (SELECT city FROM shops) s GROUP BY city;
CREATE TABLE sizes AS SELECT DISTINCT COUNT(*) AS n FROM shops GROUP BY city;
INSERT INTO shops VALUES (1, 'Ely', 1);
INSERT INTO shops VALUES (1, 'Rye', 1);
--@rows: kept (city, n) ('Ely', 0), ('Rye', 1)
--@rows: counted (cities) (1)
--@rows: fewest (city) ('Rye')
--@rows: ranked (city, place) ('Rye', 1)
--@rows: outer_groups (city, n) ('Rye', 1)
--@rows: sizes (n) (1)

--@test: the columns of a lone alias.* keep their names in a join, unless another item has one
CREATE TABLE o AS SELECT id, city, staff, s_city
  FROM (SELECT s.*, v.city FROM shops s JOIN vans v ON v.shop = s.id) joined;
INSERT INTO shops VALUES (1, 'Ely', 5);
INSERT INTO vans VALUES (2, 1, 'Rye');
--@rows: o (id, city, staff, s_city) (1, 'Rye', 5, 'Ely')
