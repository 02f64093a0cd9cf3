CREATE TABLE customers (id INT PRIMARY KEY, email STRING, address_id INT)
  WITH (kafka_topic='shop.customers', partitions=3, format='DEBEZIUM_JSON');
CREATE TABLE addresses (id INT PRIMARY KEY, street STRING, city STRING)
  WITH (kafka_topic='shop.addresses', partitions=1, format='DEBEZIUM_JSON');
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, placed BIGINT)
  WITH (kafka_topic='shop.orders', partitions=4, format='DEBEZIUM_JSON');
CREATE TABLE order_lines (order_id INT PRIMARY KEY, line INT PRIMARY KEY, quantity INT, price DECIMAL(8, 2))
  WITH (kafka_topic='shop.order_lines', partitions=2, format='DEBEZIUM_JSON');
