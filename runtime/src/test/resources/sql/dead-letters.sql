SET 'auto.offset.reset'='earliest';
CREATE STREAM s (k STRING KEY, a INT, b INT, g STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM letters (k STRING KEY, raw STRING, reason BYTES HEADER('millrace.error.reason'), place BYTES HEADER('millrace.error.offset'))
  WITH (kafka_topic='letters', value_format='KAFKA');
CREATE STREAM why WITH (value_format='JSON') AS
  SELECT k, raw, FROM_BYTES(reason, 'utf8') AS reason, FROM_BYTES(place, 'utf8') AS place FROM letters;

--@test: a letter has the record's own bytes, its reason and its place, and gives no row
CREATE STREAM o WITH (dead_letter_topic='letters') AS SELECT k, a / b AS q FROM s WHERE 10 / a > 0;
--@value: {"a": 1,
INSERT INTO s (k) VALUES ('cut');
--@value: { "a":1, "b":0, "more":true }
INSERT INTO s (k) VALUES ('select');
--@value: {"a":0}
INSERT INTO s (k) VALUES ('where');
INSERT INTO s (k, a, b) VALUES ('good', 6, 3);
ASSERT VALUES why VALUES ('cut', '{"a": 1,', 'UNREADABLE', '0');
ASSERT VALUES why VALUES ('select', '{ "a":1, "b":0, "more":true }', 'FAILED_EXPRESSION', '1');
ASSERT VALUES why VALUES ('where', '{"a":0}', 'FAILED_EXPRESSION', '2');
ASSERT VALUES o VALUES ('good', 2);
--@drained: why
--@skipped: o UNREADABLE 0

--@test: late and null-keyed records become letters on either side of a repartition
CREATE STREAM wide (k STRING KEY, g STRING) WITH (kafka_topic='wide', partitions=4, value_format='JSON', dead_letter_topic='letters');
CREATE TABLE t AS SELECT g, COUNT(*) AS n FROM wide WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY g;
INSERT INTO wide (ROWTIME, k, g) VALUES (5000, 'first', 'x');
INSERT INTO wide (ROWTIME, k, g) VALUES (10, 'late', 'x');
INSERT INTO wide (ROWTIME, k) VALUES (5001, 'keyless');
ASSERT VALUES why VALUES ('late', '{"G":"x"}', 'LATE', '1');
ASSERT VALUES why VALUES ('keyless', '{"G":null}', 'NULL_KEY', '2');

--@test: what is said of one fault goes over what is said of all
CREATE STREAM o WITH (on_error='failed_expression=log, dead_letter', dead_letter_topic='letters') AS SELECT k, a / b AS q FROM s;
INSERT INTO s (k, a, b) VALUES ('x', 1, 0);
ASSERT VALUES o VALUES ('x', NULL);
--@drained: why
--@skipped: o FAILED_EXPRESSION 1

--@test: a query can stop at a bad record
CREATE STREAM o WITH (on_error='stop') AS SELECT k, a / b AS q FROM s;
INSERT INTO s (k, a, b) VALUES ('x', 1, 1);
--@expected.error: QUERY_FAILED
INSERT INTO s (k, a, b) VALUES ('x', 1, 0);

--@test: a query's policy goes over its source's
CREATE STREAM strict (k STRING KEY, a INT) WITH (kafka_topic='strict', value_format='JSON', on_error='stop');
CREATE STREAM o WITH (on_error='log') AS SELECT * FROM strict;
--@value: junk
INSERT INTO strict (k) VALUES ('x');
--@skipped: o UNREADABLE 1

--@test: letters are replayed by declaring their topic with columns that fit
CREATE STREAM o WITH (dead_letter_topic='letters') AS SELECT k, a FROM s;
--@value: {"a":"7 kg"}
INSERT INTO s (k) VALUES ('x');
CREATE STREAM again (k STRING KEY, a STRING) WITH (kafka_topic='letters', value_format='JSON');
INSERT INTO o SELECT k, CAST(REPLACE(a, ' kg', '') AS INT) AS a FROM again;
ASSERT VALUES o VALUES ('x', 7);

--@test: a letter that is fed back to the source and fails again does not go round for ever
CREATE STREAM o WITH (dead_letter_topic='letters') AS SELECT k, a FROM s;
CREATE STREAM raw (k STRING KEY, raw STRING) WITH (kafka_topic='s', value_format='KAFKA');
INSERT INTO raw SELECT k, raw FROM letters;
INSERT INTO raw VALUES ('x', 'junk');
ASSERT VALUES why (k) VALUES ('x');
--@drained: why
--@skipped: o UNREADABLE 1

--@test: bad policies and start positions are refused
--@refused: INVALID_PROPERTY
CREATE STREAM o WITH (on_error='skip') AS SELECT * FROM s;
--@refused: INVALID_PROPERTY
CREATE STREAM o WITH (dead_letter_topic='s') AS SELECT * FROM s;
--@refused: INVALID_PROPERTY
CREATE STREAM o WITH (start_from='03/04/2024') AS SELECT * FROM s;

--@test: a query starts from a time or an offset
INSERT INTO s (ROWTIME, k) VALUES (1000, 'a');
INSERT INTO s (ROWTIME, k) VALUES (2000, 'b');
INSERT INTO s (ROWTIME, k) VALUES (3000, 'c');
CREATE STREAM timed WITH (start_from='1970-01-01 01:00:02+01:00') AS SELECT k, a FROM s;
CREATE STREAM placed WITH (start_from='offsets:2') AS SELECT k, a FROM s;
ASSERT VALUES timed (k) VALUES ('b');
ASSERT VALUES placed (k) VALUES ('c');
