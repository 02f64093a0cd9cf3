--@test: columns are inferred from a subject, and a lone key is ROWKEY
CREATE STREAM written (id INT KEY, `item` STRING, price DECIMAL(6,2), tags MAP<STRING, ARRAY<DATE>>) WITH (kafka_topic='t', format='AVRO');
CREATE STREAM inferred WITH (kafka_topic='t', format='AVRO');
ASSERT STREAM inferred (rowkey INT KEY, item STRING, price DECIMAL(6,2), tags MAP<STRING, ARRAY<DATE>>) WITH (kafka_topic='t', format='AVRO');
INSERT INTO written (id, `item`, price) VALUES (1, 'tea', 2.5);
ASSERT VALUES inferred (rowkey, item, price, tags) VALUES (1, 'tea', 2.50, NULL);
ASSERT SCHEMA SUBJECT 't-key' ID 1;

--@test: a schema id keeps the case of names
CREATE STREAM written (`item` STRING) WITH (kafka_topic='t', value_format='PROTOBUF');
CREATE STREAM cited WITH (kafka_topic='u', value_format='PROTOBUF', value_schema_id=1);
ASSERT STREAM cited (`item` STRING) WITH (kafka_topic='u', value_format='PROTOBUF');
ASSERT SCHEMA SUBJECT 'u-value' ID 1;

--@test: a running query reads records of a later schema
CREATE STREAM orders (item STRING) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM copied AS SELECT * FROM orders;
CREATE STREAM wider (n INT, item STRING) WITH (kafka_topic='t', value_format='AVRO');
ASSERT NOT EXISTS SCHEMA ID 2;
INSERT INTO wider VALUES (1, 'new');
ASSERT SCHEMA SUBJECT 't-value' ID 2;
INSERT INTO orders VALUES ('old');
ASSERT VALUES copied (item) VALUES ('new');
ASSERT VALUES copied (item) VALUES ('old');

--@test: keys of two schemas are one key
CREATE TABLE prices (id INT PRIMARY KEY, cents INT) WITH (kafka_topic='p', format='AVRO');
CREATE STREAM orders (id INT KEY, n INT) WITH (kafka_topic='o', key_format='PROTOBUF', value_format='JSON_SR');
CREATE STREAM billed AS SELECT o.id AS id, n * cents AS total FROM orders o JOIN prices p ON o.id = p.id;
INSERT INTO prices VALUES (1, 30);
INSERT INTO orders VALUES (1, 2);
ASSERT VALUES billed (id, total) VALUES (1, 60);

--@test: added columns are written with a new version
CREATE STREAM orders (item STRING) WITH (kafka_topic='t', value_format='PROTOBUF');
CREATE STREAM copied AS SELECT * FROM orders;
ALTER STREAM orders ADD COLUMN n INT;
CREATE OR REPLACE STREAM copied AS SELECT * FROM orders;
INSERT INTO orders VALUES ('tea', 3);
ASSERT VALUES copied (item, n) VALUES ('tea', 3);

--@test: deleting a topic frees its subjects for other columns
CREATE STREAM orders (item STRING) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM copied AS SELECT item FROM orders;
DROP STREAM copied DELETE TOPIC;
ASSERT NOT EXISTS SCHEMA SUBJECT 'COPIED-value';
CREATE STREAM copied AS SELECT LEN(item) AS item FROM orders;

--@test: a sink must be compatible with its subject
--@expected.error: INVALID_SCHEMA
CREATE STREAM orders (item STRING) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM copied AS SELECT item FROM orders;
DROP STREAM copied;
CREATE STREAM copied AS SELECT LEN(item) AS item FROM orders;

--@test: what is only read or explained registers nothing
CREATE SOURCE STREAM orders (item STRING) WITH (kafka_topic='t', value_format='AVRO');
EXPLAIN CREATE STREAM copied AS SELECT item FROM orders;
ASSERT NOT EXISTS SCHEMA ID 1;

--@test: the subject must be of the format's language
--@expected.error: INVALID_SCHEMA
CREATE STREAM written (item STRING) WITH (kafka_topic='t', value_format='JSON_SR');
CREATE STREAM inferred WITH (kafka_topic='t', value_format='AVRO');

--@test: Protobuf keeps NULL only when asked to
CREATE STREAM orders (n INT, item STRING) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM plain WITH (value_format='PROTOBUF_NOSR') AS SELECT * FROM orders;
CREATE STREAM kept WITH (value_format='PROTOBUF', value_protobuf_nullable_representation='OPTIONAL') AS SELECT * FROM orders;
INSERT INTO orders VALUES (NULL, '');
ASSERT VALUES plain VALUES (0, '');
ASSERT VALUES kept VALUES (NULL, '');

--@test: UPDATE registers the schema that it writes
CREATE TABLE narrow (id INT PRIMARY KEY, n INT) WITH (kafka_topic='t', format='AVRO');
CREATE TABLE wider (id INT PRIMARY KEY, n INT, note STRING) WITH (kafka_topic='t', format='AVRO');
INSERT INTO narrow VALUES (1, 2);
UPDATE wider SET note = 'seen' WHERE id = 1;
ASSERT VALUES wider VALUES (1, 2, NULL);
ASSERT VALUES wider VALUES (1, 2, 'seen');
