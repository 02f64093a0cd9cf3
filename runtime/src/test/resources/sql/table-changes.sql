CREATE TABLE items (id INT PRIMARY KEY, shop STRING, price DECIMAL(6, 2)) WITH (kafka_topic='items', partitions=2, value_format='JSON');
INSERT INTO items VALUES (1, 'a', 5);
INSERT INTO items VALUES (2, 'b', 7);
INSERT INTO items VALUES (3, 'a', 9);
ASSERT VALUES items (id) VALUES (1);
ASSERT VALUES items (id) VALUES (2);
ASSERT VALUES items (id) VALUES (3);

--@test: DELETE writes a tombstone for each row that there is
DELETE FROM items WHERE id IN (1, 8);
DELETE FROM items WHERE shop = 'a';
DELETE FROM items;
ASSERT NULL VALUES items KEY (1);
ASSERT NULL VALUES items KEY (3);
ASSERT NULL VALUES items KEY (2);
--@drained: items

--@test: UPDATE computes from the current row and keeps the other columns
UPDATE items SET price = price * 2 WHERE shop = 'a';
UPDATE items SET shop = NULL, price = price + 0.5 WHERE id = 1;
ASSERT VALUES items VALUES (1, 'a', 10.00);
ASSERT VALUES items VALUES (3, 'a', 18.00);
ASSERT VALUES items VALUES (1, NULL, 10.50);
--@drained: items

--@test: what cannot be changed is refused
CREATE STREAM s (id INT KEY, v INT) WITH (kafka_topic='s', partitions=1, value_format='JSON');
CREATE TABLE copy AS SELECT * FROM items;
--@refused: WRONG_KIND
DELETE FROM s;
--@refused: READ_ONLY
DELETE FROM copy WHERE id = 1;
--@refused: INVALID_KEY
UPDATE items SET id = 4;
--@refused: COLUMN_NOT_FOUND
UPDATE items SET prise = 4;
--@refused: TYPE_MISMATCH
UPDATE items SET price = shop;
--@refused: INVALID_VALUE
UPDATE items SET price = price * 1200;
--@refused: NOT_SUPPORTED
UPDATE items SET shop = EXPLODE(ARRAY[shop, 'x']);
--@drained: items

--@test: CHANGES reads a table as a stream, with deleted rows as they were
CREATE STREAM s AS SELECT *, ROWTIME AS t FROM CHANGES(items) WHERE id = 2;
--@clock: 50
UPDATE items SET shop = 'c';
--@clock: 70
DELETE FROM items;
ASSERT VALUES s VALUES (2, 'b', 7.00, 'INSERT', 0);
ASSERT VALUES s VALUES (2, 'c', 7.00, 'UPDATE', 50);
ASSERT VALUES s VALUES (2, 'c', 7.00, 'DELETE', 70);
--@refused: WRONG_KIND
CREATE STREAM u AS SELECT * FROM CHANGES(s);

--@test: UPDATE does not delete a row whose lone value becomes NULL
CREATE TABLE bare (id INT PRIMARY KEY, n INT) WITH (kafka_topic='bare', value_format='KAFKA');
INSERT INTO bare VALUES (1, 1);
--@refused: INVALID_VALUE
UPDATE bare SET n = NULL;
--@rows: bare (id, n) (1, 1)
