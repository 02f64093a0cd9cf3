-- The core benchmarks and Nexmark in Flink SQL.
--
-- A job's sources declare only the columns that its query names, so Flink decodes no others. Naming ts adds that column,
-- which is dateTime as event time, and its watermark. The line above a query says how its sink is written, and by what key.

CREATE TABLE person (
  `id` BIGINT, `name` STRING, `emailAddress` STRING, `creditCard` STRING, `city` STRING, `state` STRING,
  `dateTime` BIGINT, `extra` STRING);
CREATE TABLE auction (
  `id` BIGINT, `itemName` STRING, `description` STRING, `initialBid` BIGINT, `reserve` BIGINT, `dateTime` BIGINT,
  `expires` BIGINT, `seller` BIGINT, `category` BIGINT, `extra` STRING);
CREATE TABLE bid (
  `auction` BIGINT, `bidder` BIGINT, `price` BIGINT, `channel` STRING, `url` STRING, `dateTime` BIGINT, `extra` STRING);
CREATE TABLE side_input (`id` BIGINT, `label` STRING);

-- filter: append by auction
SELECT auction, bidder AS BIDDER, price AS PRICE FROM bid WHERE price > 25118864;

-- The key is the 16 bytes that the other engines write.
-- window: append by windowed
SELECT UNHEX(LPAD(HEX(auction), 16, '0') || LPAD(HEX(
         1000 * CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', window_start) AS BIGINT)), 16, '0')) AS windowed,
       COUNT(*) AS N, SUM(price) AS TOTAL, MAX(price) AS HIGHEST
FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY auction, window_start, window_end;

-- regroup: upsert by bidder
SELECT bidder, COUNT(*) AS N, SUM(price) AS TOTAL FROM bid GROUP BY bidder;

-- enrich: append by auction
SELECT b.auction, b.bidder AS BIDDER, b.price AS PRICE, a.itemName AS ITEM, a.seller AS SELLER, a.category AS CATEGORY
FROM bid b JOIN auction a ON b.auction = a.id;

-- q0: append by auction
SELECT auction, bidder, price, `dateTime`, extra FROM bid;

-- q1: append by auction
SELECT auction, bidder, 0.908 * price AS price, `dateTime`, extra FROM bid;

-- q2: append by auction
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0;

-- q3: append by auction
SELECT p.name, p.city, p.state, a.id AS auction
FROM auction a JOIN person p ON a.seller = p.id
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- q4: upsert by category
SELECT category, AVG(CAST(highest AS DOUBLE)) AS mean
FROM (
  SELECT a.id, a.category, MAX(b.price) AS highest
  FROM auction a JOIN bid b ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
  GROUP BY a.id, a.category)
GROUP BY category;

-- Flink's top-N has no RANK, so ties take a join.
-- q5: append by auction
WITH counts AS (
  SELECT auction, window_start, window_end, COUNT(*) AS bids
  FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY auction, window_start, window_end)
SELECT c.auction, c.bids,
       1000 * CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', c.window_start) AS BIGINT) AS opens
FROM counts c
JOIN (SELECT window_start, window_end, MAX(bids) AS most FROM counts GROUP BY window_start, window_end) m
  ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.bids >= m.most;

-- There is no q6: Flink has no bounded OVER frame on a table that changes.

-- This would lose a tie for the highest price, which the check would notice. A join that keeps ties stores every bid.
-- q7: append by auction
SELECT auction, bidder, price, `dateTime`, extra
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY price DESC) AS place
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND)))
WHERE place <= 1;

-- q8: append by id
SELECT p.id, p.name,
       1000 * CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', p.window_start) AS BIGINT) AS opens
FROM (SELECT id, name, window_start, window_end
      FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(ts), INTERVAL '10' SECOND))
      GROUP BY id, name, window_start, window_end) p
JOIN (SELECT seller, window_start, window_end
      FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(ts), INTERVAL '10' SECOND))
      GROUP BY seller, window_start, window_end) a
  ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;

-- q9: upsert by id
SELECT id, itemName, description, initialBid, reserve, opened, expires, seller, category, auctionExtra, bidder, price,
       placed, bidExtra
FROM (
  SELECT a.id, a.itemName, a.description, a.initialBid, a.reserve, a.`dateTime` AS opened, a.expires, a.seller,
         a.category, a.extra AS auctionExtra, b.bidder, b.price, b.`dateTime` AS placed, b.extra AS bidExtra,
         ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`) AS place
  FROM auction a JOIN bid b ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires)
WHERE place <= 1;

-- q10: append by auction
SELECT auction, bidder, price, `dateTime`, extra,
       DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'yyyy-MM-dd') AS dt,
       DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'HH:mm') AS hm
FROM bid;

-- q11: append by bidder
SELECT bidder, COUNT(*) AS bids, MIN(`dateTime`) AS opens, MAX(`dateTime`) AS closes
FROM bid
GROUP BY bidder, SESSION(ts, INTERVAL '10' SECOND);

-- A window of processing time would still be open when the input ends, and its rows would never be written.
-- q12: upsert by bidder, opens
SELECT bidder, COUNT(*) AS bids, opens
FROM (SELECT bidder, UNIX_TIMESTAMP() / 10 * 10000 AS opens FROM bid)
GROUP BY bidder, opens;

-- q13: append by side
SELECT b.auction, b.bidder, b.price, b.`dateTime`, s.id AS side, s.label
FROM bid b JOIN side_input s ON b.auction % 10000 = s.id;

-- q14: append by auction
SELECT auction, bidder, 0.908 * price AS price,
       CASE WHEN h BETWEEN 8 AND 18 THEN 'dayTime' WHEN h <= 6 OR h >= 20 THEN 'nightTime' ELSE 'otherTime' END AS timeOfDay,
       `dateTime`, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS letters
FROM (SELECT *, HOUR(TO_TIMESTAMP_LTZ(`dateTime`, 3)) AS h FROM bid)
WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- q15: upsert by dt
SELECT dt,
       COUNT(*) AS bids,
       COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
       COUNT(DISTINCT bidder) AS bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS highBidders,
       COUNT(DISTINCT auction) AS auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleAuctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS highAuctions
FROM (SELECT *, DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'yyyy-MM-dd') AS dt FROM bid)
GROUP BY dt;

-- q16: upsert by channel, dt
SELECT channel, dt, MAX(DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'HH:mm')) AS latest,
       COUNT(*) AS bids,
       COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
       COUNT(DISTINCT bidder) AS bidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBidders,
       COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS highBidders,
       COUNT(DISTINCT auction) AS auctions,
       COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleAuctions,
       COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS highAuctions
FROM (SELECT *, DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'yyyy-MM-dd') AS dt FROM bid)
GROUP BY channel, dt;

-- q17: upsert by auction, dt
SELECT auction, dt,
       COUNT(*) AS bids,
       COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
       COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
       COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
       MIN(price) AS lowest, MAX(price) AS highest, AVG(CAST(price AS DOUBLE)) AS mean, SUM(price) AS total
FROM (SELECT *, DATE_FORMAT(TO_TIMESTAMP_LTZ(`dateTime`, 3), 'yyyy-MM-dd') AS dt FROM bid)
GROUP BY auction, dt;

-- q18: upsert by bidder, auction
SELECT auction, bidder, price, channel, url, `dateTime`, extra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place FROM bid)
WHERE place <= 1;

-- q19: upsert by auction, place
SELECT auction, bidder, price, channel, url, `dateTime`, extra, place
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, `dateTime`) AS place FROM bid)
WHERE place <= 10;

-- q20: append by auction
SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.`dateTime` AS placed, b.extra AS bidExtra, a.itemName,
       a.description, a.initialBid, a.reserve, a.`dateTime` AS opened, a.expires, a.seller, a.category,
       a.extra AS auctionExtra
FROM bid b JOIN auction a ON b.auction = a.id
WHERE a.category = 10;

-- q21: append by auction
SELECT *
FROM (
  SELECT auction, bidder, price, channel,
         CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2'
              WHEN 'baidu' THEN '3' ELSE REGEXP_EXTRACT(url, '[?&]channel_id=([^&]*)', 1) END AS channelId
  FROM bid)
WHERE channelId IS NOT NULL;

-- q22: append by auction
SELECT auction, bidder, price, channel,
       SPLIT_INDEX(url, '/', 3) AS dir1, SPLIT_INDEX(url, '/', 4) AS dir2, SPLIT_INDEX(url, '/', 5) AS dir3
FROM bid;
