CREATE STREAM person (
  id BIGINT KEY, name STRING, emailAddress STRING, creditCard STRING, city STRING, state STRING, dateTime TIMESTAMP,
  extra STRING
) WITH (kafka_topic='person', partitions=4, value_format='JSON', timestamp='dateTime');

CREATE STREAM auction (
  id BIGINT KEY, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT, dateTime TIMESTAMP,
  expires TIMESTAMP, seller BIGINT, category BIGINT, extra STRING
) WITH (kafka_topic='auction', partitions=4, value_format='JSON', timestamp='dateTime');

CREATE STREAM bid (
  auction BIGINT KEY, bidder BIGINT, price BIGINT, channel STRING, url STRING, dateTime TIMESTAMP, extra STRING
) WITH (kafka_topic='bid', partitions=4, value_format='JSON', timestamp='dateTime');

CREATE TABLE side_input (id BIGINT PRIMARY KEY, label STRING)
  WITH (kafka_topic='side_input', partitions=4, value_format='JSON');
