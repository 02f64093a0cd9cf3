SET 'auto.offset.reset'='earliest';
SET 'millrace.sql.semantics'='standard';

CREATE TABLE busy_users AS
  SELECT user_id, COUNT(*) AS clicks FROM clicks WINDOW TUMBLING (SIZE 5 MINUTES)
  GROUP BY user_id HAVING COUNT(*) > 10;

CREATE TABLE sessions AS
  SELECT user_id, COUNT(*) AS clicks FROM clicks WINDOW SESSION (30 MINUTES) GROUP BY user_id;

CREATE STREAM enriched AS
  SELECT o.customer, o.id AS order_id, o.amount, c.name, c.region
  FROM orders o LEFT JOIN customers c ON o.customer = c.id;

CREATE TABLE regions AS
  SELECT region, COUNT(*) AS orders, SUM(amount) AS revenue FROM enriched GROUP BY region;

CREATE STREAM unpaid AS
  SELECT o.id, o.customer, o.amount
  FROM orders o LEFT JOIN payments p
    ON p.order_id = o.id AND p.paid BETWEEN o.placed AND o.placed + INTERVAL 1 HOUR
  WHERE p.order_id IS NULL;
