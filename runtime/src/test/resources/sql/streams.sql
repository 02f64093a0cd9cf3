-- Projection, WHERE and PARTITION BY on streams.

CREATE STREAM orders (id INT KEY, shop STRING, amount INT) WITH (kafka_topic='orders', value_format='JSON', partitions=3);

--@test: a projection keeps the key and the time, and names its expressions
CREATE STREAM o AS SELECT id, amount * 2, shop AS seller FROM orders;
ASSERT STREAM o (id INT KEY, ksql_col_0 INT, seller STRING) WITH (kafka_topic='O', key_format='KAFKA', value_format='JSON', partitions=3);
INSERT INTO orders (rowtime, id, shop, amount) VALUES (70, 1, 'a', 5);
ASSERT VALUES o (rowtime, id, ksql_col_0, seller) VALUES (70, 1, 10, 'a');

--@test: WHERE drops rows that are false or NULL
CREATE STREAM o AS SELECT * FROM orders WHERE amount > 5 AND shop <> 'closed';
INSERT INTO orders VALUES (1, 'a', 5);
INSERT INTO orders VALUES (2, 'a', NULL);
INSERT INTO orders VALUES (3, 'closed', 9);
INSERT INTO orders VALUES (4, 'a', 6);
ASSERT VALUES o VALUES (4, 'a', 6);
--@drained: o

--@test: a record with no value passes a projection but not a filter
CREATE STREAM projected AS SELECT id, amount FROM orders;
CREATE STREAM filtered AS SELECT id, amount FROM orders WHERE id > 0;
--@tombstone
INSERT INTO orders (id) VALUES (1);
ASSERT NULL VALUES projected KEY (1);
--@drained: filtered

--@test: PARTITION BY makes the old key the last value
CREATE STREAM o AS SELECT * FROM orders PARTITION BY shop;
ASSERT STREAM o (shop STRING KEY, amount INT, id INT);
INSERT INTO orders VALUES (1, 'a', 5);
INSERT INTO orders VALUES (2, NULL, 6);
ASSERT VALUES o VALUES ('a', 5, 1);
ASSERT VALUES o VALUES (NULL, 6, 2);

--@test: PARTITION BY several expressions
CREATE STREAM o WITH (key_format='JSON') AS SELECT shop, amount % 2 AS parity, id FROM orders PARTITION BY shop, amount % 2;
ASSERT STREAM o (shop STRING KEY, parity INT KEY, id INT);
INSERT INTO orders VALUES (7, 'a', 5);
ASSERT VALUES o VALUES ('a', 1, 7);

--@test: PARTITION BY NULL removes the key
CREATE STREAM o AS SELECT id, amount FROM orders PARTITION BY NULL;
ASSERT STREAM o (id INT, amount INT) WITH (key_format='NONE');
INSERT INTO orders VALUES (7, 'a', 5);
--@value: {"ID":7,"AMOUNT":5}
ASSERT VALUES o VALUES (7, 5);

--@test: a query reads the history of another
SET 'auto.offset.reset'='earliest';
CREATE STREAM large AS SELECT * FROM orders WHERE amount > 1;
INSERT INTO orders VALUES (1, 'a', 1);
INSERT INTO orders VALUES (2, 'a', 2);
CREATE STREAM o AS SELECT id, ROWOFFSET AS position FROM large;
INSERT INTO orders VALUES (3, 'a', 3);
ASSERT VALUES o VALUES (2, 0);
ASSERT VALUES o VALUES (3, 1);

--@test: a query may start at the end
INSERT INTO orders VALUES (1, 'a', 1);
SET 'auto.offset.reset'='latest';
CREATE STREAM o AS SELECT * FROM orders;
INSERT INTO orders VALUES (2, 'a', 2);
ASSERT VALUES o (id) VALUES (2);

--@test: a terminated query writes no more
CREATE STREAM o AS SELECT * FROM orders;
INSERT INTO orders VALUES (1, 'a', 1);
TERMINATE ALL;
INSERT INTO orders VALUES (2, 'a', 2);
ASSERT VALUES o (id) VALUES (1);
--@drained: o

--@test: DELETE TOPIC lets a name start afresh
SET 'auto.offset.reset'='earliest';
CREATE STREAM o AS SELECT * FROM orders;
INSERT INTO orders VALUES (1, 'a', 1);
DROP STREAM o DELETE TOPIC;
CREATE STREAM o AS SELECT id, amount + 1 AS more FROM orders;
ASSERT VALUES o VALUES (1, 2);
--@drained: o
