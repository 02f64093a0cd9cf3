-- The 23 queries of Nexmark, for standard semantics.

-- Bids, unchanged.
CREATE STREAM q0 AS SELECT auction, bidder, price, dateTime, extra FROM bid;

-- Bids in another currency.
CREATE STREAM q1 AS SELECT auction, bidder, 0.908 * price AS price, dateTime, extra FROM bid;

-- Bids on some auctions.
CREATE STREAM q2 AS SELECT auction, price FROM bid WHERE auction % 123 = 0;

-- Who sells in category 10 in three states.
CREATE STREAM q3 AS
  SELECT p.name, p.city, p.state, a.id AS auction
  FROM auction a JOIN person p ON a.seller = p.id
  WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- The mean winning price in each category.
CREATE TABLE q4 AS
  SELECT category, AVG(highest) AS mean
  FROM (
    SELECT a.id, a.category, MAX(b.price) AS highest
    FROM auction a JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY a.id, a.category) won
  GROUP BY category;

-- The auctions with the most bids in each hopping window.
CREATE TABLE q5 AS
  SELECT auction, WINDOWSTART AS opens, COUNT(*) AS bids
  FROM bid WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 2 SECONDS)
  GROUP BY auction
  QUALIFY RANK() OVER (PARTITION BY WINDOWSTART ORDER BY COUNT(*) DESC) = 1;

-- A seller's mean winning price over each auction and the ten before it.
CREATE TABLE q6 AS
  SELECT seller, id,
         AVG(highest) OVER (PARTITION BY seller ORDER BY id ROWS BETWEEN 10 PRECEDING AND CURRENT ROW) AS mean
  FROM (
    SELECT a.id, a.seller, MAX(b.price) AS highest
    FROM auction a JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY a.id, a.seller) won;

-- The highest bids of each ten seconds.
CREATE TABLE q7 AS
  SELECT auction, bidder, price, dateTime, extra
  FROM bid
  QUALIFY RANK() OVER (PARTITION BY DATE_BIN(INTERVAL 10 SECONDS, dateTime) ORDER BY price DESC) = 1;

-- People who joined and opened an auction in the same window.
CREATE TABLE q8 AS
  SELECT p.id, p.name, p.opens
  FROM (SELECT id, WINDOWSTART AS opens, MAX(name) AS name
        FROM person WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY id) p
  JOIN (SELECT seller, WINDOWSTART AS opens, COUNT(*) AS auctions
        FROM auction WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY seller) a
    ON p.id = a.seller AND p.opens = a.opens;

-- Each auction's winning bid.
CREATE TABLE q9 AS
  SELECT a.id, a.itemName, a.description, a.initialBid, a.reserve, a.dateTime AS opened, a.expires, a.seller,
         a.category, a.extra AS auctionExtra, b.bidder, b.price, b.dateTime AS placed, b.extra AS bidExtra
  FROM auction a JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
  QUALIFY ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.dateTime) = 1;

-- Bids with their day and minute as text.
CREATE STREAM q10 AS
  SELECT auction, bidder, price, dateTime, extra,
         FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd') AS dt, FORMAT_TIMESTAMP(dateTime, 'HH:mm') AS hm
  FROM bid;

-- Bids in each of a bidder's sessions.
CREATE TABLE q11 AS
  SELECT bidder, COUNT(*) AS bids, WINDOWSTART AS opens, WINDOWEND AS closes
  FROM bid WINDOW SESSION (10 SECONDS)
  GROUP BY bidder;

-- Bids per bidder in windows of processing time.
CREATE TABLE q12 AS
  SELECT bidder, COUNT(*) AS bids, WINDOWSTART AS opens
  FROM bid WINDOW TUMBLING (SIZE 10 SECONDS) BY PROCESSING TIME
  GROUP BY bidder;

-- Bids with a row of a lookup table.
CREATE STREAM q13 AS
  SELECT b.auction, b.bidder, b.price, b.dateTime, s.id AS side, s.label
  FROM bid b JOIN side_input s ON b.auction % 10000 = s.id;

-- Large bids, with the time of day and a count of letters.
CREATE STREAM q14 AS
  SELECT auction, bidder, 0.908 * price AS price,
         CASE WHEN EXTRACT(HOUR FROM dateTime) BETWEEN 8 AND 18 THEN 'dayTime'
              WHEN EXTRACT(HOUR FROM dateTime) <= 6 OR EXTRACT(HOUR FROM dateTime) >= 20 THEN 'nightTime'
              ELSE 'otherTime' END AS timeOfDay,
         dateTime, extra, LEN(extra) - LEN(REPLACE(extra, 'c', '')) AS letters
  FROM bid
  WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- Bids, bidders and auctions per day and price band.
CREATE TABLE q15 AS
  SELECT FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd') AS dt,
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
  FROM bid
  GROUP BY FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd');

-- The same per channel, with the latest minute.
CREATE TABLE q16 AS
  SELECT channel, FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd') AS dt,
         MAX(FORMAT_TIMESTAMP(dateTime, 'HH:mm')) AS latest,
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
  FROM bid
  GROUP BY channel, FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd');

-- Bids and prices per auction and day.
CREATE TABLE q17 AS
  SELECT auction, FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd') AS dt,
         COUNT(*) AS bids,
         COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
         COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
         COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
         MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS mean, SUM(price) AS total
  FROM bid
  GROUP BY auction, FORMAT_TIMESTAMP(dateTime, 'yyyy-MM-dd');

-- The latest bid of each bidder on each auction.
CREATE TABLE q18 AS
  SELECT auction, bidder, price, channel, url, dateTime, extra
  FROM bid
  QUALIFY ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY dateTime DESC) = 1;

-- The ten highest bids of each auction.
CREATE TABLE q19 AS
  SELECT *
  FROM (
    SELECT auction, bidder, price, channel, url, dateTime, extra,
           ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, dateTime) AS place
    FROM bid) ranked
  WHERE place <= 10;

-- Bids in category 10, with their auction.
CREATE STREAM q20 AS
  SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.dateTime AS placed, b.extra AS bidExtra, a.itemName,
         a.description, a.initialBid, a.reserve, a.dateTime AS opened, a.expires, a.seller, a.category,
         a.extra AS auctionExtra
  FROM bid b JOIN auction a ON b.auction = a.id
  WHERE a.category = 10;

-- Bids with the id of their channel.
CREATE STREAM q21 AS
  SELECT *
  FROM (
    SELECT auction, bidder, price, channel,
           CASE LCASE(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2'
                WHEN 'baidu' THEN '3' ELSE URL_EXTRACT_PARAMETER(url, 'channel_id') END AS channelId
    FROM bid) numbered
  WHERE channelId IS NOT NULL;

-- Bids with three directories of their URL.
CREATE STREAM q22 AS
  SELECT auction, bidder, price, channel,
         SPLIT(url, '/')[4] AS dir1, SPLIT(url, '/')[5] AS dir2, SPLIT(url, '/')[6] AS dir3
  FROM bid;
