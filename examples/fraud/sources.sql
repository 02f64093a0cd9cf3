CREATE TABLE cards (card INT PRIMARY KEY, tier STRING, ts TIMESTAMP)
  WITH (kafka_topic='cards', partitions=2, value_format='JSON', timestamp='ts');

CREATE TABLE rates (currency STRING PRIMARY KEY, euros DOUBLE, ts TIMESTAMP)
  WITH (kafka_topic='rates', partitions=1, value_format='JSON', timestamp='ts');

CREATE STREAM payments (id INT KEY, card INT, amount BIGINT, currency STRING, lat DOUBLE, lon DOUBLE, ts TIMESTAMP)
  WITH (kafka_topic='payments', partitions=4, value_format='JSON', timestamp='ts');

CREATE STREAM confirmations (payment INT KEY, ts TIMESTAMP)
  WITH (kafka_topic='confirmations', partitions=4, value_format='JSON', timestamp='ts');
