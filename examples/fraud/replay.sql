SET 'millrace.sql.semantics'='standard';

CREATE STREAM replayed WITH (START_FROM='2024-03-05') AS SELECT * FROM incidents PARTITION BY card;
