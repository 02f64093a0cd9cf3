-- Every column type, from INSERT through a query to its topic.

--@test: scalars keep their values
CREATE STREAM s (b BOOLEAN, i INT, n BIGINT, d DOUBLE, m DECIMAL(6,2), t STRING, y BYTES)
  WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
INSERT INTO s VALUES (true, -2147483648, 9223372036854775807, 1e10, 7.5, 'it''s "é"', 'AQID');
--@value: {"B":true,"I":-2147483648,"N":9223372036854775807,"D":1.0E10,"M":7.50,"T":"it's \"é\"","Y":"AQID"}
ASSERT VALUES o VALUES (true, -2147483648, 9223372036854775807, 1e10, 7.50, 'it''s "é"', 'AQID');
INSERT INTO s (b) VALUES (NULL);
--@value: {"B":null,"I":null,"N":null,"D":null,"M":null,"T":null,"Y":null}
ASSERT VALUES o (b) VALUES (NULL);

--@test: times are stored as numbers
CREATE STREAM s (d DATE, t TIME, ts TIMESTAMP) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
INSERT INTO s VALUES ('1970-01-11', '00:01:00', '1969-12-31T23:59:59.999');
--@value: {"D":10,"T":60000,"TS":-1}
ASSERT VALUES o VALUES ('1970-01-11', '00:01', '1969-12-31T23:59:59.999');

--@test: containers nest
CREATE STREAM s (v STRUCT<tags ARRAY<STRING>, sizes MAP<STRING, ARRAY<INT>>>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT v, v->tags[1] AS head, v->tags[-1] AS tail, v->sizes['eu'][2] AS second_size FROM s;
INSERT INTO s VALUES (STRUCT(tags := ARRAY['a', 'b'], sizes := MAP('eu' := ARRAY[38, 40])));
--@value: {"V":{"TAGS":["a","b"],"SIZES":{"eu":[38,40]}},"HEAD":"a","TAIL":"b","SECOND_SIZE":40}
ASSERT VALUES o (head) VALUES ('a');

--@test: a missing element, entry or struct gives NULL
CREATE STREAM s (a ARRAY<INT>, m MAP<STRING, INT>, r STRUCT<f INT>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT a[0] AS zero, a[3] AS beyond, m['x'] AS absent, r->f FROM s;
INSERT INTO s (a, m) VALUES (ARRAY[1, 2], MAP('y' := 1));
ASSERT VALUES o (zero, beyond, absent, f) VALUES (NULL, NULL, NULL, NULL);

--@test: constructors find a common type
CREATE STREAM s (i INT, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT ARRAY[i, n] AS a, MAP('i' := i) AS m, STRUCT(x := n) AS r FROM s;
ASSERT STREAM o (a ARRAY<BIGINT>, m MAP<STRING, INT>, r STRUCT<x BIGINT>);
INSERT INTO s VALUES (1, 2);
ASSERT VALUES o VALUES (ARRAY[1, 2], MAP('i' := 1), STRUCT(x := 2));

--@test: a custom type stands for its definition
CREATE TYPE point AS STRUCT<x INT, y INT>;
CREATE STREAM s (p point) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT p->* FROM s;
INSERT INTO s VALUES (STRUCT(x := 1, y := 2));
ASSERT VALUES o (x, y) VALUES (1, 2);

--@test: INSERT widens but never rounds or narrows
CREATE STREAM s (i INT, m DECIMAL(4,1), d DOUBLE) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (1, 2, 3);
ASSERT VALUES s VALUES (1, 2.0, 3e0);
--@refused: INVALID_VALUE
INSERT INTO s (m) VALUES (1.25);
--@refused: TYPE_MISMATCH
INSERT INTO s (i) VALUES (true);
--@drained: s
