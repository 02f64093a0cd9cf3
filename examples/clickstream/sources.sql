CREATE STREAM clicks (eventId STRING, userId STRING, page STRING, status INT, ts TIMESTAMP)
  WITH (kafka_topic='clicks', partitions=2, value_format='JSON', timestamp='ts');

-- The same topic as plain text, so that garbage can be loaded into it too.
CREATE STREAM raw_clicks (line STRING) WITH (kafka_topic='clicks', value_format='KAFKA');

CREATE GLOBAL TABLE pages (page STRING PRIMARY KEY, section STRING)
  WITH (kafka_topic='pages', partitions=1, value_format='JSON');
INSERT INTO pages VALUES ('/p0', 'home');
INSERT INTO pages VALUES ('/p1', 'shop');
INSERT INTO pages VALUES ('/p2', 'shop');
