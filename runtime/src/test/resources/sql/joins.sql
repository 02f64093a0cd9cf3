-- Stream-table joins, and the repartitions that they need.

CREATE TABLE buyers (id INT PRIMARY KEY, town STRING) WITH (kafka_topic='buyers', value_format='JSON', partitions=2);
CREATE STREAM orders (id INT KEY, buyer INT, amount INT) WITH (kafka_topic='orders', value_format='JSON', partitions=2);

--@test: only the stream gives output, against the table as it stands
CREATE STREAM o AS SELECT orders.buyer, amount, town FROM orders JOIN buyers ON orders.buyer = buyers.id;
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (1, 1, 7, 10);
INSERT INTO buyers (rowtime, id, town) VALUES (2, 7, 'Ely');
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (3, 2, 7, 20);
INSERT INTO buyers (rowtime, id, town) VALUES (4, 7, 'Rye');
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (5, 3, 7, 30);
ASSERT VALUES o (rowtime, buyer, amount, town) VALUES (3, 7, 20, 'Ely');
ASSERT VALUES o (rowtime, buyer, amount, town) VALUES (5, 7, 30, 'Rye');
--@drained: o

--@test: a LEFT join pads rows whose buyer is unknown, deleted or NULL
CREATE STREAM o AS SELECT orders.buyer, amount, town FROM orders LEFT JOIN buyers ON orders.buyer = buyers.id;
INSERT INTO buyers VALUES (7, 'Ely');
--@tombstone
INSERT INTO buyers (id) VALUES (7);
INSERT INTO orders VALUES (1, 8, 10);
INSERT INTO orders VALUES (2, 7, 20);
INSERT INTO orders VALUES (3, NULL, 30);
ASSERT VALUES o VALUES (8, 10, NULL);
ASSERT VALUES o VALUES (7, 20, NULL);
ASSERT VALUES o VALUES (NULL, 30, NULL);

--@test: an inner join counts the rows it drops for a NULL key
CREATE STREAM o AS SELECT orders.buyer, town FROM orders JOIN buyers ON orders.buyer = buyers.id;
INSERT INTO orders VALUES (1, NULL, 10);
--@drained: o
--@skipped: o NULL_KEY 1

--@test: a star prefixes every column with its source
CREATE STREAM o AS SELECT * FROM orders a JOIN buyers b ON a.id = b.id;
ASSERT STREAM o (a_id INT KEY, a_buyer INT, a_amount INT, b_id INT, b_town STRING);
INSERT INTO buyers VALUES (1, 'Ely');
INSERT INTO orders VALUES (1, 7, 10);
ASSERT VALUES o VALUES (1, 7, 10, 1, 'Ely');

--@test: WHERE on the table's side applies after the padding
CREATE STREAM o AS SELECT a.buyer, amount FROM orders a LEFT JOIN buyers b ON a.buyer = b.id WHERE b.town IS NULL;
INSERT INTO buyers VALUES (7, 'Ely');
INSERT INTO orders VALUES (1, 7, 10);
INSERT INTO orders VALUES (2, 8, 20);
ASSERT VALUES o VALUES (8, 20);

--@test: the stream's side may be an expression
CREATE STREAM o AS SELECT b.id, amount, town FROM orders a JOIN buyers b ON a.buyer % 100 = b.id;
INSERT INTO buyers VALUES (7, 'Ely');
INSERT INTO orders VALUES (1, 307, 10);
ASSERT VALUES o VALUES (7, 10, 'Ely');

--@test: two tables of different partition counts in a row
CREATE TABLE towns (name STRING PRIMARY KEY, county STRING) WITH (kafka_topic='towns', value_format='JSON', partitions=5);
CREATE STREAM o AS SELECT t.name, amount, county FROM orders a JOIN buyers b ON a.buyer = b.id JOIN towns t ON b.town = t.name;
INSERT INTO towns VALUES ('Rye', 'Sussex');
INSERT INTO buyers VALUES (7, 'Rye');
INSERT INTO orders VALUES (1, 7, 10);
ASSERT VALUES o VALUES ('Rye', 10, 'Sussex');

--@test: a window with no grace after two repartitions
CREATE TABLE o AS SELECT town, SUM(amount) AS total FROM orders a JOIN buyers b ON a.buyer = b.id
  WINDOW TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 0 MILLISECONDS) GROUP BY town EMIT FINAL;
INSERT INTO buyers (rowtime, id, town) VALUES (0, 7, 'Ely');
INSERT INTO buyers (rowtime, id, town) VALUES (0, 8, 'Ely');
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (1, 1, 7, 10);
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (9, 2, 8, 20);
INSERT INTO orders (rowtime, id, buyer, amount) VALUES (10, 3, 7, 40);
ASSERT VALUES o (town, windowstart, total) VALUES ('Ely', 0, 30);
--@drained: o

--@test: the table may be the result of a query
CREATE TABLE spent AS SELECT buyer, SUM(amount) AS total FROM orders GROUP BY buyer;
CREATE STREAM visits (buyer INT KEY, page STRING) WITH (kafka_topic='visits', value_format='JSON');
CREATE STREAM o AS SELECT v.buyer, page, total FROM visits v JOIN spent ON v.buyer = spent.buyer;
INSERT INTO orders VALUES (1, 7, 10);
INSERT INTO orders VALUES (2, 7, 20);
INSERT INTO visits VALUES (7, 'home');
ASSERT VALUES o VALUES (7, 'home', 30);

--@test: an equality within one side is taken for a slip
CREATE STREAM a (id INT KEY, v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE TABLE b (id INT PRIMARY KEY, w INT) WITH (kafka_topic='b', value_format='JSON');
--@refused: INVALID_JOIN
CREATE STREAM o AS SELECT * FROM a JOIN b ON a.id = v;
