-- Faults that users of ksqlDB have reported, with the right answers. Those of joins and of OR REPLACE are with their topics.

--@test: ISO text is read as a timestamp, a date or a time, at any depth
CREATE STREAM s (n INT, seen TIMESTAMP, more STRUCT<d DATE, t ARRAY<TIME>>) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM o AS SELECT UNIX_TIMESTAMP(seen) AS ms, more->d, more->t[1] AS t FROM s;
--@value: {"seen":"2024-03-05T10:15:30.1234567Z"}
INSERT INTO s (n) VALUES (0);
--@value: {"seen":"2024-03-05T12:15:30+02:00"}
INSERT INTO s (n) VALUES (0);
--@value: {"seen":1709633730000,"more":{"d":"2024-03-05","t":["10:15:30"]}}
INSERT INTO s (n) VALUES (0);
ASSERT VALUES o (ms) VALUES (1709633730123);
ASSERT VALUES o (ms) VALUES (1709633730000);
ASSERT VALUES o VALUES (1709633730000, '2024-03-05', '10:15:30');

--@test: quoted names of mixed case are read and written
CREATE STREAM s (n INT, `parcelId` INT, box STRUCT<`weightKg` DOUBLE>) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM o AS SELECT `parcelId`, box->`weightKg` AS `kg` FROM s;
--@value: {"parcelId":8,"Box":{"weightKg":2.5}}
INSERT INTO s (n) VALUES (0);
--@value: {"parcelId":8,"kg":2.5}
ASSERT VALUES o VALUES (8, 2.5);

--@test: a quote mark in tab-separated text is text
CREATE STREAM s (id INT, label STRING, n INT) WITH (kafka_topic='s', value_format='DELIMITED', value_delimiter='TAB');
CREATE STREAM o WITH (value_format='JSON') AS SELECT * FROM s;
--@value: 1	"Mini" kettle	4
INSERT INTO s (n) VALUES (0);
--@value: 2	27" screen	1
INSERT INTO s (n) VALUES (0);
ASSERT VALUES o VALUES (1, '"Mini" kettle', 4);
ASSERT VALUES o VALUES (2, '27" screen', 1);

--@test: under standard semantics CSV quotes only what a reader needs quoted
CREATE STREAM s (lo INT, hi INT, note STRING) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM old WITH (value_format='DELIMITED') AS SELECT * FROM s;
SET 'millrace.sql.semantics'='standard';
CREATE STREAM o WITH (value_format='DELIMITED') AS SELECT * FROM s;
INSERT INTO s VALUES (-12, -3, '#1');
INSERT INTO s VALUES (NULL, 1, '');
INSERT INTO s VALUES (1, 1, 'a,"b"');
--@value: "-12",-3,"#1"
ASSERT VALUES old VALUES (-12, -3, '#1');
--@value: -12,-3,#1
ASSERT VALUES o VALUES (-12, -3, '#1');
--@value: ,1,""
ASSERT VALUES o VALUES (NULL, 1, '');
--@value: 1,1,"a,""b"""
ASSERT VALUES o VALUES (1, 1, 'a,"b"');

--@test: an inexact decimal quotient is rounded
CREATE STREAM s (total DECIMAL(10,2), n BIGINT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM o AS SELECT CAST(total / n AS DECIMAL(10,2)) AS share FROM s;
INSERT INTO s VALUES (100.00, 3);
INSERT INTO s VALUES (9.00, 4);
ASSERT VALUES o VALUES (33.33);
ASSERT VALUES o VALUES (2.25);

--@test: under standard semantics a SUM may outgrow the type of its input
SET 'millrace.sql.semantics'='standard';
CREATE STREAM s (k STRING KEY, fee DECIMAL(3,1), n INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(fee) AS total, SUM(n) AS big FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 70.5, 2000000000);
INSERT INTO s VALUES ('a', 60.0, 2000000000);
INSERT INTO s VALUES ('b', 1.5, NULL);
ASSERT VALUES o VALUES ('a', 70.5, 2000000000);
ASSERT VALUES o VALUES ('a', 130.5, 4000000000);
ASSERT VALUES o VALUES ('b', 1.5, NULL);

--@test: a NULL literal plans, and a NULL part leaves its container whole
CREATE STREAM s (n INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM o AS SELECT n * NULL AS x, ARRAY[n * 2, 9] AS a, MAP('k' := -n) AS m, STRUCT(f := n + 1) AS r FROM s;
INSERT INTO s VALUES (NULL);
INSERT INTO s VALUES (4);
--@value: {"X":null,"A":[null,9],"M":{"k":null},"R":{"F":null}}
ASSERT VALUES o (x) VALUES (NULL);
ASSERT VALUES o (x, a) VALUES (NULL, ARRAY[8, 9]);
--@skipped: o FAILED_EXPRESSION 0

--@test: groups stay apart whatever their texts hold
CREATE STREAM s (x STRING, y STRING, n INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE TABLE o WITH (key_format='JSON') AS SELECT x, y, SUM(n) AS total FROM s GROUP BY x, y;
INSERT INTO s VALUES ('p|+|q', 'r', 1);
INSERT INTO s VALUES ('p', 'q|+|r', 10);
ASSERT VALUES o VALUES ('p|+|q', 'r', 1);
ASSERT VALUES o VALUES ('p', 'q|+|r', 10);

--@test: a NULL grouping value is reported, or under standard semantics forms a group
CREATE STREAM s (shop STRING, promo STRING) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE TABLE old WITH (key_format='JSON') AS SELECT shop, promo, COUNT(*) AS n FROM s GROUP BY shop, promo;
SET 'millrace.sql.semantics'='standard';
CREATE TABLE o WITH (key_format='JSON') AS SELECT shop, promo, COUNT(*) AS n FROM s GROUP BY shop, promo;
INSERT INTO s VALUES ('a', 'x');
--@value: {"shop":"a"}
INSERT INTO s (shop) VALUES ('a');
INSERT INTO s VALUES ('a', NULL);
ASSERT VALUES old VALUES ('a', 'x', 1);
--@drained: old
--@skipped: old NULL_KEY 2
ASSERT VALUES o VALUES ('a', 'x', 1);
ASSERT VALUES o VALUES ('a', NULL, 1);
ASSERT VALUES o VALUES ('a', NULL, 2);

--@test: under standard semantics an emptied group is deleted, and can come back
SET 'millrace.sql.semantics'='standard';
CREATE TABLE s (id INT PRIMARY KEY, hue STRING, cm INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE TABLE o AS SELECT hue, SUM(cm) AS total FROM s GROUP BY hue;
INSERT INTO s VALUES (1, 'red', 4);
INSERT INTO s VALUES (1, 'blue', NULL);
INSERT INTO s VALUES (2, 'red', 5);
ASSERT VALUES o VALUES ('red', 4);
ASSERT NULL VALUES o KEY ('red');
ASSERT VALUES o VALUES ('blue', NULL);
ASSERT VALUES o VALUES ('red', 5);

--@test: a late record is reported
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 5 SECONDS) GROUP BY k;
INSERT INTO s (k, n, rowtime) VALUES ('a', 1, 1000);
INSERT INTO s (k, n, rowtime) VALUES ('a', 2, 12000);
INSERT INTO s (k, n, rowtime) VALUES ('a', 4, 2000);
INSERT INTO s (k, n, rowtime) VALUES ('a', 8, 31000);
INSERT INTO s (k, n, rowtime) VALUES ('a', 16, 3000);
ASSERT VALUES o (windowstart, total) VALUES (0, 1);
ASSERT VALUES o (windowstart, total) VALUES (10000, 2);
ASSERT VALUES o (windowstart, total) VALUES (0, 5);
ASSERT VALUES o (windowstart, total) VALUES (30000, 8);
--@drained: o
--@skipped: o LATE 1

--@test: a byte order mark, which starts the value below, is not part of the first CSV field
CREATE STREAM s (n INT, v STRING) WITH (kafka_topic='s', value_format='DELIMITED');
CREATE STREAM o AS SELECT * FROM s;
--@value: ﻿1,ok
INSERT INTO s (n) VALUES (0);
ASSERT VALUES o VALUES (1, 'ok');

--@test: a number too large for its column is unreadable
CREATE STREAM s (n INT, b BIGINT, a ARRAY<INT>, d DOUBLE) WITH (kafka_topic='s', partitions=2, value_format='JSON');
CREATE STREAM o AS SELECT n FROM s;
--@value: {"n":3000000000}
INSERT INTO s (n) VALUES (0);
--@value: {"b":9223372036854775808}
INSERT INTO s (n) VALUES (0);
--@value: {"a":[-2147483649]}
INSERT INTO s (n) VALUES (0);
--@value: {"d":1e999}
INSERT INTO s (n) VALUES (0);
--@value: {"n":1}
INSERT INTO s (n) VALUES (0);
ASSERT VALUES o VALUES (1);
--@skipped: o UNREADABLE 4
