// Drives the npm package ksqldb-client against the server whose URL is the argument.
const assert = require("node:assert/strict");
const KsqldbClient = require("ksqldb-client");

const BURST = 5000;
const url = new URL(process.argv[2]);

async function succeeds(request) {
  const { data, error } = await request;
  assert.ifError(error);
  return data;
}

async function main() {
  const client = new KsqldbClient({ host: `http://${url.hostname}`, port: url.port });
  await client.connect();

  await succeeds(client.executeStatement(`CREATE STREAM npm_sales (shop STRING KEY, n INT, note STRING)
    WITH (kafka_topic='npm_sales', partitions=1, value_format='JSON');`));
  await succeeds(client.executeStatement(
    "CREATE TABLE npm_totals AS SELECT shop, COUNT(*) AS sales FROM npm_sales GROUP BY shop;"));
  assert.ok((await client.listStreams()).some((stream) => stream.name === "NPM_SALES"));
  assert.equal((await client.listTables()).find((table) => table.name === "NPM_TOTALS").isWindowed, false);
  assert.ok((await client.listTopics()).some((topic) => topic.name === "npm_sales"));
  assert.ok((await client.listQueries()).some((query) => query.sinks[0] === "NPM_TOTALS"));
  assert.match(JSON.stringify(await client.describeSource("npm_sales")), /"name":"SHOP"/);

  const pushed = [];
  let started, finished;
  const header = new Promise((resolve) => (started = resolve));
  const all = new Promise((resolve) => (finished = resolve));
  const stream = client.streamQuery("SELECT n, note FROM npm_sales EMIT CHANGES;", ({ metadata, rows = [] }) => {
    started(metadata.queryId);
    if (pushed.push(...rows) === BURST + 1) finished();
  });
  const queryId = await header;

  const note = "é".repeat(100);
  // ASCII, since the client gives a row's length in characters as its Content-Length.
  const acks = await succeeds(client.insertInto("npm_sales", { shop: "a", n: 0, note: "first" }));
  assert.deepEqual(acks.rows, [{ status: "ok", seq: 0 }]);

  // The client takes each chunk for one row, which is hardest to keep to when many rows come at once.
  const burst = Array.from({ length: BURST }, (_, n) => JSON.stringify({ shop: "b", n: n + 1, note }));
  const body = ['{"target":"npm_sales"}', ...burst].join("\n");
  await (await fetch(new URL("/inserts-stream", url), { method: "POST", body })).text();
  await all;
  assert.deepEqual(pushed, Array.from({ length: BURST + 1 }, (_, n) => ({ N: n, NOTE: n === 0 ? "first" : note })));
  await succeeds(client.terminatePushQuery(queryId));
  await succeeds(stream);

  let rows = [];
  while (rows[0]?.SALES !== BURST) {
    ({ rows } = await succeeds(client.query("SELECT * FROM npm_totals WHERE shop = 'b';")));
  }
  assert.deepEqual(rows, [{ SHOP: "b", SALES: BURST }]);

  const refused = await client.query("SELECT * FROM npm_nothing;").catch((reply) => reply);
  assert.equal(refused.status, 400);
  assert.match(refused.error.message, /NPM_NOTHING/);
  await client.disconnect();
}

main().then(() => console.log("done"));
