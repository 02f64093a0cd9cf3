-- Tables, their tombstones, and aggregates that undo.

CREATE TABLE stock (id INT PRIMARY KEY, depot STRING, units INT) WITH (kafka_topic='stock', value_format='JSON', partitions=2);

--@test: a projection forwards every delete, even of an unknown key
CREATE TABLE o AS SELECT id, units FROM stock;
INSERT INTO stock VALUES (1, 'north', 5);
--@tombstone
INSERT INTO stock (id) VALUES (1);
--@tombstone
INSERT INTO stock (id) VALUES (2);
ASSERT VALUES o VALUES (1, 5);
ASSERT NULL VALUES o KEY (1);
ASSERT NULL VALUES o KEY (2);

--@test: a row of NULLs is not a delete
CREATE TABLE o AS SELECT * FROM stock;
INSERT INTO stock (id) VALUES (1);
ASSERT VALUES o VALUES (1, NULL, NULL);

--@test: a filter deletes only rows that had passed
CREATE TABLE o AS SELECT id, units FROM stock WHERE units > 0;
INSERT INTO stock VALUES (1, 'north', 0);
INSERT INTO stock VALUES (1, 'north', 4);
INSERT INTO stock VALUES (1, 'north', 0);
--@tombstone
INSERT INTO stock (id) VALUES (1);
ASSERT VALUES o VALUES (1, 4);
ASSERT NULL VALUES o KEY (1);
--@drained: o

--@test: an update within a group gives one result
CREATE TABLE o AS SELECT depot, COUNT(*) AS n, SUM(units) AS total, AVG(units) AS mean FROM stock GROUP BY depot;
INSERT INTO stock VALUES (1, 'north', 4);
INSERT INTO stock VALUES (2, 'north', 6);
INSERT INTO stock VALUES (1, 'north', 1);
ASSERT VALUES o VALUES ('north', 1, 4, 4);
ASSERT VALUES o VALUES ('north', 2, 10, 5);
ASSERT VALUES o VALUES ('north', 2, 7, 3.5);
--@drained: o

--@test: a row that moves leaves its old group first, and an emptied group stays
CREATE TABLE o AS SELECT depot, COUNT(*) AS n, SUM(units) AS total FROM stock GROUP BY depot;
INSERT INTO stock VALUES (1, 'north', 4);
INSERT INTO stock VALUES (1, 'east', 3);
ASSERT VALUES o VALUES ('north', 1, 4);
ASSERT VALUES o VALUES ('north', 0, 0);
ASSERT VALUES o VALUES ('east', 1, 3);

--@test: HAVING deletes an emptied group
CREATE TABLE o AS SELECT depot, COUNT(*) AS n FROM stock GROUP BY depot HAVING COUNT(*) > 0;
INSERT INTO stock VALUES (1, 'north', 4);
--@tombstone
INSERT INTO stock (id) VALUES (1);
ASSERT VALUES o VALUES ('north', 1);
ASSERT NULL VALUES o KEY ('north');

--@test: a row that leaves the filter is undone
CREATE TABLE o AS SELECT depot, SUM(units) AS total FROM stock WHERE units < 10 GROUP BY depot;
INSERT INTO stock VALUES (1, 'north', 4);
INSERT INTO stock VALUES (2, 'north', 5);
INSERT INTO stock VALUES (1, 'north', 40);
ASSERT VALUES o VALUES ('north', 4);
ASSERT VALUES o VALUES ('north', 9);
ASSERT VALUES o VALUES ('north', 5);

--@test: updates apply in offset order, whatever their times
CREATE TABLE o AS SELECT id, units FROM stock;
INSERT INTO stock (rowtime, id, units) VALUES (20, 1, 1);
INSERT INTO stock (rowtime, id, units) VALUES (10, 1, 2);
ASSERT VALUES o (rowtime, units) VALUES (20, 1);
ASSERT VALUES o (rowtime, units) VALUES (10, 2);
