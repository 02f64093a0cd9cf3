SET 'auto.offset.reset'='earliest';
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='db', format='KAFKA');
CREATE TABLE t (id INT PRIMARY KEY, total DECIMAL(8, 2), placed TIMESTAMP) WITH (kafka_topic='db', value_format='DEBEZIUM_JSON');
CREATE TABLE o AS SELECT * FROM t;

--@test: snapshots, updates, deletes and key changes make a table
INSERT INTO raw VALUES ('{"id":1}', '{"before":null,"after":{"id":1,"total":"BNI=","placed":1709633730123456},"source":{"db":"x"},"op":"r"}');
INSERT INTO raw VALUES ('{"id":1}', '{"op":"u","before":{"id":1,"total":"junk"},"after":{"id":1,"total":"/w=="}}');
INSERT INTO raw VALUES ('{"id":1}', '{"before":{"id":1},"after":null,"op":"d"}');
INSERT INTO raw VALUES ('{"schema":{"type":"struct"},"payload":{"id":2}}', '{"after":{"id":2,"total":7.5},"op":"c"}');
--@tombstone
INSERT INTO raw (k) VALUES ('{"id":2}');
ASSERT VALUES o VALUES (1, 12.34, '2024-03-05T10:15:30.123');
ASSERT VALUES o VALUES (1, -0.01, NULL);
ASSERT NULL VALUES o (id) KEY (1);
ASSERT VALUES o VALUES (2, 7.50, NULL);
ASSERT NULL VALUES o (id) KEY (2);
ASSERT TABLE o WITH (key_format='JSON', value_format='JSON');

--@test: what changes no row is counted
INSERT INTO raw (v) VALUES ('{"op":"t"}');
INSERT INTO raw VALUES ('{"prefix":"p"}', '{"op":"m"}');
INSERT INTO raw VALUES ('{"id":1}', '{"id":1,"total":1}');
--@drained: o
--@skipped: o NULL_KEY 1
--@skipped: o UNREADABLE 2

--@test: a delete is not lost for want of a time
CREATE TABLE timed (id INT PRIMARY KEY, placed TIMESTAMP) WITH (kafka_topic='db', format='DEBEZIUM_JSON', timestamp='placed');
CREATE TABLE n AS SELECT 1 AS one, COUNT(*) AS n FROM timed GROUP BY 1;
INSERT INTO raw VALUES ('{"id":1}', '{"after":{"placed":1709633730123},"op":"c"}');
INSERT INTO raw VALUES ('{"id":1}', '{"op":"d"}');
ASSERT VALUES n (n) VALUES (1);
ASSERT VALUES n (n) VALUES (0);

--@test: the format is never written
--@refused: READ_ONLY
INSERT INTO t (id) VALUES (1);
--@refused: INVALID_FORMAT
CREATE TABLE copy WITH (value_format='DEBEZIUM_JSON') AS SELECT * FROM t;
--@refused: INVALID_PROPERTY
CREATE TABLE copy WITH (time_unit='microseconds') AS SELECT * FROM t;
