CREATE STREAM s (k STRING KEY, n INT, t BIGINT) WITH (kafka_topic='s', value_format='JSON', timestamp='t');

--@test: an unreadable record can stop a query, which keeps the setting it was created with
SET 'ksql.fail.on.deserialization.error'='true';
CREATE STREAM o AS SELECT * FROM s;
UNSET 'ksql.fail.on.deserialization.error';
INSERT INTO s VALUES ('a', 1, NULL);
--@value: {"n":"x"}
--@refused: QUERY_FAILED
INSERT INTO s (k) VALUES ('a');

--@test: a record with no time can stop a query, but a negative time is only skipped
SET 'ksql.timestamp.throw.on.invalid'='true';
CREATE STREAM o AS SELECT * FROM s;
--@value: {"n":1,"t":-5}
INSERT INTO s (k) VALUES ('a');
--@skipped: o BAD_TIMESTAMP 1
--@refused: QUERY_FAILED
INSERT INTO s VALUES ('a', 1, NULL);

--@test: the limits of COLLECT_LIST and COLLECT_SET
SET 'ksql.functions.collect_list.limit'='2';
SET 'ksql.functions.collect_set.limit'='1';
CREATE TABLE o AS SELECT k, COLLECT_LIST(n) AS l, collect_set(n) AS d, COLLECT_LIST(n, 3) AS own FROM s GROUP BY k HAVING COUNT(*) = 3;
INSERT INTO s VALUES ('a', 1, 0);
INSERT INTO s VALUES ('a', 2, 0);
INSERT INTO s VALUES ('a', 3, 0);
ASSERT VALUES o VALUES ('a', ARRAY[1, 2], ARRAY[1], ARRAY[1, 2, 3]);

--@test: variables can be turned off
DEFINE who='ann';
SET 'ksql.variable.substitution.enable'='false';
INSERT INTO s VALUES ('${who}', 1, 0);
UNSET 'ksql.variable.substitution.enable';
ASSERT VALUES s (k) VALUES ('$' + '{who}');

--@test: a server's settings cannot be altered
--@refused: INVALID_SETTING
ALTER SYSTEM 'auto.offset.reset'='earliest';

--@test: assertions about topics
ASSERT TOPIC 's' WITH (partitions=1, replicas=1);
ASSERT NOT EXISTS TOPIC 'S';
--@refused: ASSERTION_FAILED
ASSERT TOPIC 's' WITH (partitions=2) TIMEOUT 1 SECOND;
--@refused: ASSERTION_FAILED
ASSERT NOT EXISTS TOPIC 's';
--@refused: ASSERTION_FAILED
ASSERT TOPIC 'gone';
