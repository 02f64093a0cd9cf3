// Drives Cube's ksqlDB driver, as a pre-aggregation does, against the server whose URL is the argument.
const assert = require("node:assert/strict");
const { KsqlDriver } = require("@cubejs-backend/ksql-driver");

async function main() {
  const driver = new KsqlDriver({ url: process.argv[2] });
  await driver.testConnection();

  await driver.query(`CREATE STREAM cube_visits (page STRING KEY, ms INT)
    WITH (kafka_topic='cube_visits', partitions=3, value_format='JSON')`);
  await driver.query("INSERT INTO cube_visits (page, ms) VALUES (?, ?)", ["home", 12]);
  await driver.loadPreAggregationIntoTable(
    "pre.visits",
    `CREATE TABLE \`pre.visits\` WITH (KEY_FORMAT='JSON') AS
      SELECT page, COUNT(*) AS n FROM cube_visits WINDOW TUMBLING (SIZE 1 DAY) GROUP BY page`,
    [],
    { streamOffset: "earliest" });

  assert.deepEqual(await driver.getTablesQuery("pre"), [{ table_name: "visits" }]);
  assert.deepEqual((await driver.tablesSchema()).pre.visits, [
    { name: "PAGE", type: "STRING" },
    { name: "N", type: "BIGINT" },
  ]);
  const download = await driver.downloadTable("pre.visits", {});
  assert.equal(download.partitions, 3);
  assert.deepEqual(download.types.map((column) => column.name), ["PAGE", "WINDOWSTART", "WINDOWEND", "N"]);

  await assert.rejects(driver.describeTable("pre.nothing"), /pre-nothing/);
  await driver.dropTable("pre.visits");
  assert.deepEqual(await driver.getTablesQuery("pre"), []);
}

main().then(() => console.log("done"));
