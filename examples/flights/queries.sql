-- Take in the flights that are already loaded, as well as new ones.
SET 'auto.offset.reset' = 'earliest';

-- A filter: flights three hours late or more.
CREATE STREAM very_late AS
  SELECT date, origin, destination, delay
  FROM flights
  WHERE delay >= 180;

-- Running totals for each airport.
CREATE TABLE by_origin AS
  SELECT origin, COUNT(*) AS n, SUM(delay) AS total_delay, MAX(delay) AS worst
  FROM flights
  GROUP BY origin;

-- A join finds each flight's state. Millrace repartitions for the join, and again for the grouping.
CREATE TABLE by_state AS
  SELECT airport.state, COUNT(*) AS n, SUM(flight.distance) AS miles
  FROM flights flight
  JOIN airports airport ON flight.origin = airport.iata
  GROUP BY airport.state;

-- Tumbling windows: the days on which an airport had more than ten departures.
CREATE TABLE busy_days AS
  SELECT origin, COUNT(*) AS n, MAX(delay) AS worst
  FROM departures
  WINDOW TUMBLING (SIZE 1 DAY, RETENTION 100 DAYS, GRACE PERIOD 0 SECONDS)
  GROUP BY origin
  HAVING COUNT(*) > 10;

-- Hopping windows: a seven-day count, starting each day, for three airports.
CREATE TABLE rolling_week AS
  SELECT origin, COUNT(*) AS n
  FROM departures
  WINDOW HOPPING (SIZE 7 DAYS, ADVANCE BY 1 DAY, RETENTION 110 DAYS, GRACE PERIOD 0 SECONDS)
  WHERE origin IN ('ORD', 'SFO', 'BOI')
  GROUP BY origin;

-- Session windows: runs of flights an hour late or more, which end after six hours without one.
CREATE TABLE bad_spells AS
  SELECT origin, COUNT(*) AS n
  FROM departures
  WINDOW SESSION (6 HOURS, RETENTION 100 DAYS, GRACE PERIOD 0 SECONDS)
  WHERE delay >= 60
  GROUP BY origin;
