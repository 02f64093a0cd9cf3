CREATE STREAM clicks (user_id STRING KEY, page STRING, clicked TIMESTAMP)
  WITH (kafka_topic='clicks', partitions=2, value_format='JSON', timestamp='clicked');
CREATE TABLE customers (id INT PRIMARY KEY, name STRING, region STRING, since TIMESTAMP)
  WITH (kafka_topic='customers', partitions=2, value_format='JSON', timestamp='since');
CREATE STREAM orders (id INT KEY, customer INT, amount DECIMAL(9, 2), placed TIMESTAMP)
  WITH (kafka_topic='orders', partitions=2, value_format='JSON', timestamp='placed');
CREATE STREAM payments (order_id INT KEY, paid TIMESTAMP)
  WITH (kafka_topic='payments', partitions=2, value_format='JSON', timestamp='paid');
