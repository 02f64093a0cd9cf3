SET 'auto.offset.reset' = 'earliest';

CREATE TABLE menu (item STRING PRIMARY KEY, price DECIMAL(8, 2))
  WITH (KAFKA_TOPIC = 'menu', VALUE_FORMAT = 'JSON', PARTITIONS = 2);

INSERT INTO menu VALUES ('espresso', 2.40);
INSERT INTO menu VALUES ('latte', 3.80);
INSERT INTO menu VALUES ('tea', 2.10);
INSERT INTO menu VALUES ('croissant', 2.90);
INSERT INTO menu VALUES ('cheesecake', 4.50);

CREATE STREAM orders (item STRING KEY, id BIGINT, city STRING, quantity INT)
  WITH (KAFKA_TOPIC = 'orders', VALUE_FORMAT = 'JSON', PARTITIONS = 2);

CREATE STREAM large_orders AS
  SELECT * FROM orders WHERE quantity >= 6;

CREATE TABLE city_sales AS
  SELECT o.city AS city, COUNT(*) AS orders, SUM(o.quantity * m.price) AS revenue
  FROM orders o JOIN menu m ON o.item = m.item
  GROUP BY o.city;

CREATE TABLE items_per_minute AS
  SELECT item, SUM(quantity) AS sold
  FROM orders WINDOW TUMBLING (SIZE 1 MINUTE)
  GROUP BY item;
