SET 'auto.offset.reset'='earliest';
SET 'millrace.sql.semantics'='standard';

-- Each payment with the card's profile and the exchange rate as they stood at its time.
CREATE VIEW priced AS
  SELECT p.id, p.card, c.tier, p.amount * r.euros AS euros, p.lat, p.lon, p.ts AS ts
  FROM payments p
  JOIN rates FOR SYSTEM_TIME AS OF p.ts r ON p.currency = r.currency
  JOIN cards FOR SYSTEM_TIME AS OF p.ts c ON p.card = c.card;

-- And how it compares with the card's earlier payments.
CREATE VIEW compared AS
  SELECT id, card, tier, euros,
         COUNT(*) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL 10 MINUTES PRECEDING) AS attempts,
         AVG(euros) OVER (PARTITION BY card ORDER BY ts ROWS BETWEEN 10 PRECEDING AND 1 PRECEDING) AS usual,
         GEO_DISTANCE(lat, lon, LAG(lat) OVER (PARTITION BY card ORDER BY ts),
                      LAG(lon) OVER (PARTITION BY card ORDER BY ts)) AS km,
         DATE_DIFF('second', LAG(ts) OVER (PARTITION BY card ORDER BY ts), ts) / 3600e0 AS hours_since
  FROM priced;

CREATE VIEW incidents AS
  SELECT id AS payment, card, tier,
         EXPLODE(FILTER(ARRAY[CASE WHEN attempts = 5 THEN 'burst' END,
                              CASE WHEN km > 50 + 900 * hours_since THEN 'travel' END,
                              CASE WHEN euros > 5 * usual THEN 'amount' END], name => name IS NOT NULL)) AS rule
  FROM compared
  UNION ALL
  SELECT p.id, p.card, p.tier, 'unconfirmed'
  FROM priced p LEFT JOIN confirmations k ON p.id = k.payment AND k.ts BETWEEN p.ts AND p.ts + INTERVAL 5 MINUTES
  WHERE k.payment IS NULL;

CREATE STREAM alerts WITH (TTL='30 DAYS') AS SELECT * FROM incidents PARTITION BY card;

-- What checkout reads.
CREATE TABLE risk AS
  SELECT card, COUNT(*) AS alerts, COLLECT_SET(rule) AS rules, FROM_UNIXTIME(MAX(ROWTIME)) AS latest
  FROM alerts GROUP BY card;
