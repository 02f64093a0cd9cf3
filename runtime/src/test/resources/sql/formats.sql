-- The bytes that queries read and write.

--@test: an unreadable record is skipped, even if the query does not use the bad column
CREATE STREAM s (id INT, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id FROM s;
--@value: {"id":1,"n":3000000000}
INSERT INTO s (id) VALUES (NULL);
--@value: {"id":2,
INSERT INTO s (id) VALUES (NULL);
--@value: {"Id":3,"extra":[{}]}
INSERT INTO s (id) VALUES (NULL);
ASSERT VALUES o VALUES (3);
--@skipped: o UNREADABLE 2

--@test: quoted names keep their case
CREATE STREAM s (`parcelId` INT, box STRUCT<`weightKg` DOUBLE>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT `parcelId`, box->`weightKg` AS `kg` FROM s;
--@value: {"parcelId":8,"Box":{"weightKg":2.5}}
INSERT INTO s (box) VALUES (NULL);
--@value: {"parcelId":8,"kg":2.5}
ASSERT VALUES o VALUES (8, 2.5);

--@test: ISO text fills a TIMESTAMP
CREATE STREAM s (seen TIMESTAMP) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
--@value: {"seen":"1970-01-01T02:00:01.2345+02:00"}
INSERT INTO s VALUES (NULL);
--@value: {"SEEN":1234}
ASSERT VALUES o VALUES ('1970-01-01T00:00:01.234');

--@test: a lone value may be bare, and NULL is then no value at all
CREATE STREAM s (k INT KEY, t STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (wrap_single_value=false) AS SELECT * FROM s;
INSERT INTO s VALUES (1, 'eu');
INSERT INTO s VALUES (2, NULL);
--@value: "eu"
ASSERT VALUES o VALUES (1, 'eu');
ASSERT NULL VALUES o KEY (2);

--@test: KAFKA text is raw
CREATE STREAM s (k DOUBLE KEY, t STRING) WITH (kafka_topic='s', format='KAFKA');
CREATE STREAM o WITH (format='JSON') AS SELECT * FROM s;
--@value: say "hi"
INSERT INTO s (k) VALUES (1.5);
--@value: {"T":"say \"hi\""}
ASSERT VALUES o VALUES (1.5, 'say "hi"');

--@test: a sink inherits the delimiter, or takes its own
CREATE STREAM s (id INT, label STRING, price DECIMAL(4,2)) WITH (kafka_topic='s', value_format='DELIMITED', value_delimiter='|');
CREATE STREAM piped AS SELECT * FROM s;
CREATE STREAM commas WITH (value_delimiter=',') AS SELECT * FROM s;
--@value: 1|a,b|2.5
INSERT INTO s (id) VALUES (NULL);
--@value: 1|a,b|2.50
ASSERT VALUES piped VALUES (1, 'a,b', 2.50);
--@value: 1,"a,b",2.50
ASSERT VALUES commas VALUES (1, 'a,b', 2.50);

--@test: a struct is a key in JSON
CREATE STREAM s (k STRUCT<a INT, b STRING> KEY, n INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, SUM(n) AS total FROM s GROUP BY k;
INSERT INTO s VALUES (STRUCT(a := 1, b := 'x'), 1);
INSERT INTO s VALUES (STRUCT(b := 'x', a := 1), 2);
ASSERT VALUES o (total) VALUES (1);
ASSERT VALUES o VALUES (STRUCT(a := 1, b := 'x'), 3);
