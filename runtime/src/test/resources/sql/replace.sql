CREATE STREAM sales (shop STRING KEY, item STRING, qty INT) WITH (kafka_topic='sales', partitions=3, value_format='JSON');
CREATE TABLE parts (id INT PRIMARY KEY, hue STRING, cm INT) WITH (kafka_topic='parts', partitions=3, value_format='JSON');

--@test: a replaced stream goes on from its offsets, under its id
CREATE STREAM big AS SELECT shop, qty FROM sales WHERE qty > 5;
INSERT INTO sales VALUES ('a', 'tea', 3);
CREATE OR REPLACE STREAM big AS SELECT shop, qty, item FROM sales WHERE qty > 1;
INSERT INTO sales VALUES ('a', 'jam', 2);
ASSERT VALUES big VALUES ('a', 2, 'jam');
TERMINATE CSAS_BIG_1;
INSERT INTO sales VALUES ('a', 'jam', 9);
--@drained: big

--@test: an aggregate keeps its state across a repartition
CREATE TABLE sold AS SELECT item, SUM(qty) AS n FROM sales GROUP BY item;
INSERT INTO sales VALUES ('a', 'tea', 3);
CREATE OR REPLACE TABLE sold AS SELECT item, SUM(qty) AS n, SUM(qty) * 2 AS twice FROM sales WHERE qty > 1 GROUP BY item;
INSERT INTO sales VALUES ('b', 'tea', 1);
INSERT INTO sales VALUES ('b', 'tea', 4);
ASSERT VALUES sold (n) VALUES (3);
ASSERT VALUES sold VALUES ('tea', 7, 14);

--@test: state that would mean something else is refused
CREATE TABLE sold AS SELECT item AS k, SUM(qty) AS n FROM sales GROUP BY item;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT UCASE(item) AS k, SUM(qty) AS n FROM sales GROUP BY UCASE(item);
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT item AS k, SUM(-qty) AS n FROM sales GROUP BY item;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT item AS k, MAX(qty) AS n FROM sales GROUP BY item;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT item AS k, SUM(qty) AS n, COUNT(*) AS c FROM sales GROUP BY item;
CREATE STREAM other AS SELECT * FROM sales;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT item AS k, SUM(qty) AS n FROM other GROUP BY item;

--@test: an aggregate of a table is not replaced
CREATE TABLE hues AS SELECT hue, SUM(cm) AS n FROM parts GROUP BY hue;
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE hues AS SELECT hue, SUM(cm) AS n FROM parts WHERE cm > 1 GROUP BY hue;

--@test: a stream with several writers is not replaced
CREATE STREAM copy AS SELECT * FROM sales;
INSERT INTO copy SELECT * FROM sales;
--@refused: IN_USE
CREATE OR REPLACE STREAM copy AS SELECT * FROM sales WHERE qty > 1;

--@test: a query cannot come to read its own output
CREATE STREAM copy AS SELECT * FROM sales;
--@refused: INVALID_QUERY
CREATE OR REPLACE STREAM sales WITH (kafka_topic='sales') AS SELECT * FROM copy;

--@test: after TERMINATE a replacement is a new query, with no state
SET 'auto.offset.reset'='earliest';
CREATE TABLE sold AS SELECT item, SUM(qty) AS n FROM sales GROUP BY item;
INSERT INTO sales VALUES ('a', 'tea', 3);
TERMINATE ALL;
CREATE OR REPLACE TABLE sold AS SELECT item, SUM(-qty) AS n FROM sales GROUP BY item;
ASSERT VALUES sold VALUES ('tea', 3);
ASSERT VALUES sold VALUES ('tea', -3);

--@test: a column added to a table's query reaches its topic for the rows there are, once
CREATE TABLE shown AS SELECT id, hue FROM parts;
INSERT INTO parts (id, hue, cm, rowtime) VALUES (3, 'teal', 40, 17);
CREATE OR REPLACE TABLE shown AS SELECT id, hue, cm, ROWTIME AS seen FROM parts;
CREATE OR REPLACE TABLE shown AS SELECT id, hue, cm, ROWTIME AS seen FROM parts;
ASSERT VALUES shown (id, hue) VALUES (3, 'teal');
ASSERT VALUES shown (id, hue, cm, seen, rowtime) VALUES (3, 'teal', 40, 17, 17);
--@drained: shown

--@test: stored rows outlive a column appended to the source
CREATE TABLE shown AS SELECT id, cm, ROWOFFSET AS place FROM parts WHERE cm > 0;
INSERT INTO parts VALUES (3, 'teal', 40);
ALTER TABLE parts ADD COLUMN note STRING;
CREATE OR REPLACE TABLE shown AS SELECT id, cm, ROWOFFSET AS place, note FROM parts WHERE cm > 0;
INSERT INTO parts VALUES (3, 'teal', 41, 'new');
INSERT INTO parts VALUES (3, 'teal', 0, 'new');
ASSERT VALUES shown VALUES (3, 40, 0, NULL);
ASSERT VALUES shown VALUES (3, 40, 0, NULL);
ASSERT VALUES shown VALUES (3, 41, 1, 'new');
ASSERT NULL VALUES shown KEY (3);

--@test: under standard semantics a tighter filter deletes rows, and a looser one brings them back
SET 'millrace.sql.semantics'='standard';
CREATE TABLE shown AS SELECT * FROM parts;
INSERT INTO parts VALUES (7, 'red', 4);
CREATE OR REPLACE TABLE shown AS SELECT * FROM parts WHERE cm >= 10;
INSERT INTO parts VALUES (7, 'red', 3);
ASSERT VALUES shown VALUES (7, 'red', 4);
ASSERT NULL VALUES shown KEY (7);
--@drained: shown
CREATE OR REPLACE TABLE shown AS SELECT * FROM parts WHERE cm >= 2;
ASSERT VALUES shown VALUES (7, 'red', 3);

--@test: under standard semantics a changed HAVING applies to the groups there are
SET 'millrace.sql.semantics'='standard';
CREATE TABLE sold AS SELECT item, COUNT(*) AS n FROM sales GROUP BY item;
INSERT INTO sales VALUES ('a', 'tea', 3);
CREATE OR REPLACE TABLE sold AS SELECT item, COUNT(*) AS n FROM sales WHERE qty > 0 GROUP BY item HAVING COUNT(*) > 1;
INSERT INTO sales VALUES ('a', 'tea', 3);
ASSERT VALUES sold VALUES ('tea', 1);
ASSERT NULL VALUES sold KEY ('tea');
ASSERT VALUES sold VALUES ('tea', 2);

--@test: under standard semantics windows are kept if they stay the same
SET 'millrace.sql.semantics'='standard';
CREATE TABLE sold AS SELECT item, COUNT(*) AS n FROM sales WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY item;
INSERT INTO sales VALUES ('a', 'tea', 3);
--@refused: INCOMPATIBLE_REPLACEMENT
CREATE OR REPLACE TABLE sold AS SELECT item, COUNT(*) AS n FROM sales WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 1 HOUR) GROUP BY item;
CREATE OR REPLACE TABLE sold AS SELECT item, COUNT(*) AS n FROM sales WINDOW TUMBLING (SIZE 1 HOUR) WHERE qty > 0 GROUP BY item;
INSERT INTO sales VALUES ('a', 'tea', 3);
ASSERT VALUES sold VALUES ('tea', 1);
ASSERT VALUES sold VALUES ('tea', 2);

--@test: a paused query, even if replaced, takes no input until it is resumed
CREATE STREAM big AS SELECT shop, qty FROM sales;
PAUSE CSAS_BIG_1;
INSERT INTO sales VALUES ('a', 'tea', 3);
CREATE OR REPLACE STREAM big AS SELECT shop, qty, item FROM sales;
--@drained: big
RESUME ALL;
ASSERT VALUES big VALUES ('a', 3, 'tea');
--@drained: big
