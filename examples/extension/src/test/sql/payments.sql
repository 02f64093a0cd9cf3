--@test: a burst ends when its card has been quiet for a minute
CREATE STREAM payments (card STRING KEY, amount BIGINT) WITH (kafka_topic='payments', value_format='JSON');
CREATE STREAM bursts AS SELECT * FROM bursts(TABLE payments PARTITION BY card, 60000);
INSERT INTO payments (rowtime, card, amount) VALUES (0, 'a', 5);
INSERT INTO payments (rowtime, card, amount) VALUES (50000, 'a', 7);
INSERT INTO payments (rowtime, card, amount) VALUES (100000, 'b', 1);
--@drained: bursts
INSERT INTO payments (rowtime, card, amount) VALUES (120000, 'b', 1);
ASSERT VALUES bursts (rowtime, card, payments, total) VALUES (110000, 'a', 2, 12);

--@test: the share of large payments, among those with a valid card
CREATE STREAM payments (shop STRING KEY, card STRING, amount BIGINT) WITH (kafka_topic='payments', value_format='JSON');
CREATE TABLE large AS SELECT shop, SHARE_ABOVE(amount, 100) AS share FROM payments WHERE LUHN_VALID(card) GROUP BY shop;
INSERT INTO payments VALUES ('mill', '4111 1111 1111 1111', 500);
INSERT INTO payments VALUES ('mill', '1234', 500);
INSERT INTO payments VALUES ('mill', '4111 1111 1111 1111', 5);
ASSERT VALUES large VALUES ('mill', 1e0);
ASSERT VALUES large VALUES ('mill', 5e-1);
