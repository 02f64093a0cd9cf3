--@test: a subquery in FROM aggregates an aggregate
SET 'millrace.sql.semantics'='standard';
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE TABLE sizes AS
  SELECT n, COUNT(*) AS shops FROM (SELECT COUNT(*) AS n FROM orders GROUP BY shop) GROUP BY n;
INSERT INTO orders VALUES ('a', 1);
INSERT INTO orders VALUES ('a', 1);
ASSERT VALUES sizes (n, shops) VALUES (1, 1);
ASSERT NULL VALUES sizes (n) KEY (1);
ASSERT VALUES sizes (n, shops) VALUES (2, 1);

--@test: a key that is not selected comes along, also through common tables and views
CREATE TABLE shops (shop STRING PRIMARY KEY, city STRING, staff INT) WITH (kafka_topic='shops', value_format='JSON');
CREATE VIEW staffed (town, people) AS SELECT city, staff FROM shops WHERE staff > 0;
CREATE TABLE towns AS WITH big AS (SELECT * FROM staffed WHERE people > 5) SELECT town FROM big;
ASSERT TABLE towns (shop STRING PRIMARY KEY, town STRING) WITH (kafka_topic='TOWNS', value_format='JSON');
INSERT INTO shops VALUES ('a', 'Leeds', 9);
INSERT INTO shops VALUES ('a', 'Leeds', 2);
ASSERT VALUES towns (shop, town) VALUES ('a', 'Leeds');
ASSERT NULL VALUES towns (shop) KEY ('a');

--@test: a common table hides a stream of its name, but not from itself
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE STREAM doubled AS
  WITH orders AS (SELECT shop, qty * 2 AS qty FROM orders) SELECT shop, qty, ROWTIME AS placed FROM orders;
INSERT INTO orders (rowtime, shop, qty) VALUES (7, 'a', 4);
ASSERT VALUES doubled (shop, qty, placed) VALUES ('a', 8, 7);

--@test: a windowed subquery keeps its window
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE TABLE busy AS SELECT shop, n, WINDOWEND AS until
  FROM (SELECT shop, COUNT(*) AS n FROM orders WINDOW TUMBLING (SIZE 10 MILLISECONDS) GROUP BY shop) WHERE n > 1;
INSERT INTO orders (rowtime, shop, qty) VALUES (11, 'a', 4);
INSERT INTO orders (rowtime, shop, qty) VALUES (12, 'a', 4);
ASSERT VALUES busy (shop, n, until) VALUES ('a', 2, 20);

--@test: a table whose columns are all key still has values
SET 'millrace.sql.semantics'='standard';
CREATE TABLE shops (shop STRING PRIMARY KEY, city STRING) WITH (kafka_topic='shops', value_format='DELIMITED');
CREATE TABLE names AS SELECT shop FROM shops;
CREATE TABLE known AS SELECT shop, 1 AS one FROM names;
INSERT INTO shops VALUES ('a', 'Leeds');
ASSERT VALUES known (shop, one) VALUES ('a', 1);

--@test: a view keeps what it reads from being dropped
--@expected.error: IN_USE
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE VIEW big AS SELECT * FROM orders WHERE qty > 9;
DROP STREAM orders;

--@test: a view cannot come to read itself
--@expected.error: INVALID_QUERY
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE VIEW a AS SELECT * FROM orders;
CREATE VIEW b AS SELECT * FROM a;
CREATE OR REPLACE VIEW a AS SELECT * FROM b;

--@test: a view cannot be replaced under another that needs its columns
--@expected.error: INCOMPATIBLE_REPLACEMENT
CREATE STREAM orders (shop STRING KEY, qty INT) WITH (kafka_topic='orders', value_format='JSON');
CREATE VIEW a AS SELECT * FROM orders;
CREATE VIEW b AS SELECT qty FROM a;
CREATE OR REPLACE VIEW a AS SELECT shop FROM orders;
