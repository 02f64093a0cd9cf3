SET 'auto.offset.reset'='earliest';
SET 'millrace.sql.semantics'='standard';

CREATE STREAM accepted WITH (TTL='1 HOUR', DEAD_LETTER_TOPIC='bad_clicks') AS
  SELECT c.eventId, c.userId, c.page AS page, COALESCE(p.section, 'other') AS section, c.status
  FROM (SELECT * FROM clicks QUALIFY ROW_NUMBER() OVER (PARTITION BY eventId) = 1) c
  LEFT JOIN pages p ON c.page = p.page;

CREATE TABLE by_minute AS
  SELECT section, COUNT(*) AS views, COUNT(DISTINCT userId) AS visitors, COUNT(*) FILTER (WHERE status >= 500) AS errors,
         AVG(CASE WHEN status >= 500 THEN 1e0 ELSE 0e0 END) AS error_rate
  FROM accepted WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY section;

-- Distinct visitors do not add up, so an hour has its busiest minute's.
CREATE TABLE by_hour AS
  SELECT section, SUM(views) AS views, MAX(visitors) AS peak_visitors, 1e0 * SUM(errors) / SUM(views) AS error_rate
  FROM by_minute WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY section;

CREATE TABLE top_pages AS SELECT page, COUNT(*) AS views FROM accepted GROUP BY page ORDER BY views DESC LIMIT 10;

CREATE TABLE sessions WITH (IDLE_TIMEOUT='1 MINUTE') AS
  SELECT userId, COUNT(*) AS views FROM accepted WINDOW SESSION (30 MINUTES, GRACE PERIOD 1 MINUTE)
  WHERE userId IS NOT NULL GROUP BY userId EMIT FINAL;
