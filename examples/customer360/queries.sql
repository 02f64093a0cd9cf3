SET 'millrace.sql.semantics'='standard';

CREATE TABLE customer360 WITH (kafka_topic='customer360') AS
  WITH totals AS (
    SELECT order_id, SUM(quantity * price) AS total FROM order_lines GROUP BY order_id
  ), history AS (
    SELECT o.customer_id, SUM(t.total) AS spend, MAX(t.total) AS largest, TOPK(o.placed, o.id, t.total, 5) AS latest
    FROM orders o LEFT JOIN totals t ON t.order_id = o.id
    GROUP BY o.customer_id
  )
  SELECT c.id AS id, c.email, STRUCT(street := a.street, city := a.city) AS address,
         COALESCE(h.spend, 0) AS spend, h.largest,
         TRANSFORM(h.latest, x => STRUCT(id := x->`col0`, total := x->`col1`)) AS last_orders
  FROM customers c
  LEFT JOIN addresses a ON a.id = c.address_id
  LEFT JOIN history h ON h.customer_id = c.id;

-- Keyed by the address, so that finding a customer by it is a lookup too.
CREATE TABLE by_email AS SELECT email, MIN(id) AS id FROM customers GROUP BY email;
