SET 'millrace.sql.semantics'='standard';
CREATE STREAM clicks (id INT KEY, who STRING) WITH (kafka_topic='clicks', partitions=2, value_format='JSON');
CREATE STREAM sales (id INT KEY, who STRING) WITH (kafka_topic='sales', partitions=2, value_format='JSON');

--@test: a group expires, its expiry reaches later queries, and it starts anew
CREATE TABLE t WITH (ttl='10 SECONDS') AS SELECT who, COUNT(DISTINCT id) AS n FROM clicks GROUP BY who;
CREATE TABLE total AS SELECT COUNT(*) AS people FROM t;
INSERT INTO clicks (ROWTIME, id, who) VALUES (0, 1, 'ann');
INSERT INTO clicks (ROWTIME, id, who) VALUES (9999, 1, 'bob');
ASSERT VALUES t VALUES ('ann', 1);
ASSERT VALUES t VALUES ('bob', 1);
--@drained: t
INSERT INTO clicks (ROWTIME, id, who) VALUES (10000, 2, 'bob');
ASSERT VALUES t VALUES ('bob', 2);
ASSERT NULL VALUES t KEY ('ann');
INSERT INTO clicks (ROWTIME, id, who) VALUES (20000, 1, 'bob');
ASSERT VALUES t VALUES ('bob', 1);
ASSERT VALUES total (people) VALUES (0);
ASSERT VALUES total (people) VALUES (1);
ASSERT VALUES total (people) VALUES (2);
ASSERT VALUES total (people) VALUES (2);
ASSERT VALUES total (people) VALUES (1);

--@test: deduplication forgets a key a time after its first row
CREATE STREAM s WITH (ttl='1 hour') AS SELECT * FROM clicks QUALIFY ROW_NUMBER() OVER (PARTITION BY who ORDER BY ROWTIME) = 1;
INSERT INTO clicks (ROWTIME, id, who) VALUES (0, 1, 'ann');
INSERT INTO clicks (ROWTIME, id, who) VALUES (3599999, 2, 'ann');
INSERT INTO clicks (ROWTIME, id, who) VALUES (3600000, 3, 'ann');
ASSERT VALUES s VALUES (1, 'ann');
ASSERT VALUES s VALUES (3, 'ann');

--@test: a top-N expires by partition
CREATE TABLE t WITH (ttl='1 SECOND') AS SELECT who, id FROM clicks QUALIFY ROW_NUMBER() OVER (PARTITION BY who ORDER BY id) = 1;
INSERT INTO clicks (ROWTIME, id, who) VALUES (0, 1, 'ann');
INSERT INTO clicks (ROWTIME, id, who) VALUES (1000, 2, 'bob');
ASSERT VALUES t VALUES ('ann', 1);
ASSERT VALUES t VALUES ('bob', 2);
ASSERT NULL VALUES t KEY ('ann');

--@test: a declared table's rows expire for aggregates and joins
CREATE TABLE online (who STRING PRIMARY KEY, page STRING) WITH (kafka_topic='online', partitions=2, value_format='JSON', ttl='1 MINUTE');
CREATE TABLE t AS SELECT page, COUNT(*) AS n FROM online GROUP BY page;
CREATE TABLE copy AS SELECT * FROM online;
CREATE STREAM s AS SELECT c.who, o.page FROM clicks c LEFT JOIN online o ON c.who = o.who;
INSERT INTO online (ROWTIME, who, page) VALUES (0, 'ann', 'a');
INSERT INTO clicks (ROWTIME, who) VALUES (1, 'ann');
INSERT INTO online (ROWTIME, who, page) VALUES (60000, 'bob', 'b');
INSERT INTO clicks (ROWTIME, who) VALUES (60001, 'ann');
ASSERT VALUES t VALUES ('a', 1);
ASSERT VALUES t VALUES ('b', 1);
ASSERT NULL VALUES t KEY ('a');
ASSERT VALUES copy VALUES ('ann', 'a');
ASSERT VALUES copy VALUES ('bob', 'b');
ASSERT NULL VALUES copy KEY ('ann');
ASSERT VALUES s VALUES ('ann', 'a');
ASSERT VALUES s VALUES ('ann', NULL);

--@test: windows that are ranked expire with a TTL
CREATE TABLE t WITH (ttl='1 MINUTE') AS SELECT WINDOWSTART AS opens, who FROM clicks WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY who
  QUALIFY ROW_NUMBER() OVER (PARTITION BY WINDOWSTART ORDER BY COUNT(*) DESC) = 1;
INSERT INTO clicks (ROWTIME, who) VALUES (0, 'ann');
INSERT INTO clicks (ROWTIME, who) VALUES (60000, 'bob');
ASSERT VALUES t VALUES (0, 'ann');
ASSERT VALUES t VALUES (60000, 'bob');
ASSERT NULL VALUES t KEY (0);

--@test: only an idle timeout closes the last window
CREATE TABLE t WITH (idle_timeout='10 SECONDS') AS SELECT who, COUNT(*) AS n FROM clicks WINDOW SESSION (30 SECONDS) GROUP BY who EMIT FINAL;
CREATE TABLE never AS SELECT who, COUNT(*) AS n FROM clicks WINDOW SESSION (30 SECONDS) GROUP BY who EMIT FINAL;
INSERT INTO clicks (ROWTIME, who) VALUES (1000, 'ann');
--@clock: +20 SECONDS
--@drained: t
--@clock: +20 SECONDS
ASSERT VALUES t VALUES ('ann', 1);
--@drained: never

--@test: an idle timeout pads an outer join whose other side never had a row
CREATE STREAM s WITH (idle_timeout='1 MINUTE') AS
  SELECT c.who, s.id AS sale FROM clicks c LEFT JOIN sales s WITHIN 5 MINUTES ON c.who = s.who;
INSERT INTO clicks (ROWTIME, who) VALUES (1000, 'ann');
--@clock: +5 MINUTES
--@drained: s
--@clock: +1 MINUTE
ASSERT VALUES s VALUES ('ann', NULL);

--@test: lengths are checked
--@refused: INVALID_PROPERTY
CREATE TABLE t WITH (ttl='soon') AS SELECT who, COUNT(*) AS n FROM clicks GROUP BY who;
--@refused: INVALID_PROPERTY
CREATE STREAM u (id INT) WITH (kafka_topic='u', partitions=1, value_format='JSON', ttl='1 DAY');
--@refused: INVALID_SETTING
SET 'millrace.query.idle.timeout'='5';
