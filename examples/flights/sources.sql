-- One row per airport, found by its three-letter code.
CREATE TABLE airports (
  iata      STRING PRIMARY KEY,
  name      STRING,
  city      STRING,
  state     STRING,
  country   STRING,
  latitude  DOUBLE,
  longitude DOUBLE
) WITH (KAFKA_TOPIC = 'airports', VALUE_FORMAT = 'JSON', PARTITIONS = 4);

-- One event per flight, timed by when it was loaded. That is after the airports, so a join finds them.
CREATE STREAM flights (
  date        STRING,
  delay       INT,  -- minutes; negative if early
  distance    INT,  -- miles
  origin      STRING,
  destination STRING
) WITH (KAFKA_TOPIC = 'flights', VALUE_FORMAT = 'JSON', PARTITIONS = 4);

-- A second view of that topic, for windows: here the date column is the event time, read as UTC.
CREATE STREAM departures (
  date        STRING,
  delay       INT,
  distance    INT,
  origin      STRING,
  destination STRING
) WITH (KAFKA_TOPIC = 'flights', VALUE_FORMAT = 'JSON', TIMESTAMP = 'date', TIMESTAMP_FORMAT = 'yyyy/MM/dd HH:mm');
