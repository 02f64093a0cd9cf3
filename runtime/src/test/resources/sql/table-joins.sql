-- Joins of two tables, on their primary keys or on a foreign key.

CREATE TABLE vans (id INT PRIMARY KEY, depot INT) WITH (kafka_topic='vans', value_format='JSON', partitions=2);
CREATE TABLE depots (id INT PRIMARY KEY, town STRING) WITH (kafka_topic='depots', format='JSON', partitions=3);

--@test: an inner join has a row while both sides do, with the later time
CREATE TABLE o AS SELECT v.id, depot, town FROM vans v JOIN depots d ON v.id = d.id;
INSERT INTO vans (rowtime, id, depot) VALUES (9, 1, 5);
INSERT INTO depots (rowtime, id, town) VALUES (3, 1, 'Ely');
--@tombstone
INSERT INTO vans (id) VALUES (1);
--@tombstone
INSERT INTO depots (id) VALUES (1);
ASSERT VALUES o (rowtime, v_id, depot, town) VALUES (9, 1, 5, 'Ely');
ASSERT NULL VALUES o KEY (1);
--@drained: o

--@test: outer joins pad the side that they keep
CREATE TABLE l AS SELECT v.id, depot, town FROM vans v LEFT JOIN depots d ON v.id = d.id;
CREATE TABLE r AS SELECT v.id, depot, town FROM vans v RIGHT JOIN depots d ON v.id = d.id;
CREATE TABLE f AS SELECT rowkey, depot, town FROM vans v FULL JOIN depots d ON v.id = d.id;
INSERT INTO vans VALUES (1, 5);
INSERT INTO depots VALUES (1, 'Ely');
--@tombstone
INSERT INTO vans (id) VALUES (1);
--@tombstone
INSERT INTO depots (id) VALUES (1);
--@tombstone
INSERT INTO depots (id) VALUES (1);
ASSERT VALUES l VALUES (1, 5, NULL);
ASSERT VALUES l VALUES (1, 5, 'Ely');
ASSERT NULL VALUES l KEY (1);
--@drained: l
ASSERT VALUES r VALUES (1, 5, 'Ely');
ASSERT VALUES r VALUES (1, NULL, 'Ely');
ASSERT NULL VALUES r KEY (1);
--@drained: r
ASSERT VALUES f VALUES (1, 5, NULL);
ASSERT VALUES f VALUES (1, 5, 'Ely');
ASSERT VALUES f VALUES (1, NULL, 'Ely');
ASSERT NULL VALUES f KEY (1);
--@drained: f

--@test: a new foreign key deletes nothing, and one removal deletes once
CREATE TABLE o AS SELECT v.id, town FROM vans v JOIN depots d ON depot = d.id;
INSERT INTO depots VALUES (5, 'Northby');
INSERT INTO depots VALUES (6, 'Southby');
INSERT INTO vans VALUES (1, 5);
INSERT INTO vans VALUES (1, 6);
INSERT INTO depots VALUES (5, 'Oldby');
--@tombstone
INSERT INTO vans (id) VALUES (1);
--@tombstone
INSERT INTO vans (id) VALUES (1);
INSERT INTO depots VALUES (6, 'Newby');
ASSERT VALUES o VALUES (1, 'Northby');
ASSERT VALUES o VALUES (1, 'Southby');
ASSERT NULL VALUES o KEY (1);
--@drained: o

--@test: a change on the right reaches every row that refers to it
CREATE TABLE o AS SELECT v.id, town FROM vans v LEFT JOIN depots d ON depot + 1 = d.id;
INSERT INTO vans VALUES (2, 4);
INSERT INTO vans VALUES (1, 4);
INSERT INTO vans VALUES (3, NULL);
INSERT INTO depots (rowtime, id, town) VALUES (7, 5, 'Ely');
--@tombstone
INSERT INTO depots (id) VALUES (5);
ASSERT VALUES o VALUES (2, NULL);
ASSERT VALUES o VALUES (1, NULL);
ASSERT VALUES o VALUES (3, NULL);
ASSERT VALUES o (rowtime, v_id, town) VALUES (7, 1, 'Ely');
ASSERT VALUES o (rowtime, v_id, town) VALUES (7, 2, 'Ely');
ASSERT VALUES o VALUES (1, NULL);
ASSERT VALUES o VALUES (2, NULL);
--@drained: o

--@test: only ksql semantics delete a row that is gone already
CREATE TABLE again AS SELECT v.id, town FROM vans v JOIN depots d ON depot = d.id;
SET 'millrace.sql.semantics'='standard';
CREATE TABLE once AS SELECT v.id, town FROM vans v JOIN depots d ON depot = d.id;
CREATE TABLE by_key AS SELECT v.id, town FROM vans v JOIN depots d ON v.id = d.id;
INSERT INTO depots VALUES (5, 'Ely');
INSERT INTO vans VALUES (1, 5);
INSERT INTO vans VALUES (1, NULL);
--@tombstone
INSERT INTO vans (id) VALUES (1);
--@tombstone
INSERT INTO vans (id) VALUES (5);
ASSERT VALUES again VALUES (1, 'Ely');
ASSERT NULL VALUES again KEY (1);
ASSERT NULL VALUES again KEY (1);
ASSERT VALUES once VALUES (1, 'Ely');
ASSERT NULL VALUES once KEY (1);
--@drained: once
--@drained: by_key

--@test: WHERE deletes a joined row that stops matching, and GROUP BY takes it out of its group
CREATE TABLE o AS SELECT town, COUNT(*) AS n FROM vans v JOIN depots d ON depot = d.id WHERE town <> 'shut' GROUP BY town;
INSERT INTO depots VALUES (5, 'Ely');
INSERT INTO vans VALUES (1, 5);
INSERT INTO depots VALUES (5, 'Rye');
INSERT INTO depots VALUES (5, 'shut');
ASSERT VALUES o VALUES ('Ely', 1);
ASSERT VALUES o VALUES ('Ely', 0);
ASSERT VALUES o VALUES ('Rye', 1);
ASSERT VALUES o VALUES ('Rye', 0);
--@drained: o

--@test: one foreign key leads to another
CREATE TABLE towns (name STRING PRIMARY KEY, shire STRING) WITH (kafka_topic='towns', value_format='JSON', partitions=4);
CREATE TABLE o AS SELECT v.id, shire FROM vans v JOIN depots d ON depot = d.id JOIN towns ON town = name;
INSERT INTO towns VALUES ('Ely', 'Cambs');
INSERT INTO towns VALUES ('Rye', 'Sussex');
INSERT INTO vans VALUES (1, 5);
INSERT INTO depots VALUES (5, 'Ely');
INSERT INTO depots VALUES (5, 'Rye');
--@tombstone
INSERT INTO depots (id) VALUES (5);
ASSERT VALUES o VALUES (1, 'Cambs');
ASSERT VALUES o VALUES (1, 'Sussex');
ASSERT NULL VALUES o KEY (1);
--@drained: o

--@test: refusals
--@refused: INVALID_JOIN
CREATE TABLE o AS SELECT v.id, town FROM vans v JOIN depots d WITHIN 1 HOUR ON v.id = d.id;
