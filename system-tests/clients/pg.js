// Drives the npm package pg against the server whose URL is the argument.
const assert = require("node:assert/strict");
const { Client } = require("pg");

async function main() {
  const client = new Client({ connectionString: process.argv[2], user: "node" });
  await client.connect();

  await client.query(`CREATE TABLE node_users (id int PRIMARY KEY, "fullName" text, tags text[], seen timestamptz,
    born date, photo bytea) WITH (kafka_topic='node_users', partitions=2, value_format='JSON')`);
  const ana = {
    id: 1,
    fullName: "Ana O'Neill'); --",
    tags: ['a "b"', "c,d", null, "NULL"],
    seen: new Date("2025-03-09T14:05:00.250Z"),
    born: new Date(1990, 4, 17),
    photo: Buffer.from([0, 255]),
  };
  const inserted = await client.query("INSERT INTO node_users VALUES ($1, $2, $3, $4, $5, $6)", Object.values(ana));
  assert.equal(inserted.rowCount, 1);
  assert.equal((await client.query(`INSERT INTO node_users (id, "fullName") VALUES (2, 'Bo'), (3, $1)`, [null])).rowCount, 2);

  for (let run = 0; run < 3; run++) {
    const found = await client.query({ name: "user", text: "SELECT * FROM node_users WHERE id = $1", values: [1] });
    assert.deepEqual(found.rows, [ana]);
  }
  const some = await client.query("SELECT id FROM node_users WHERE id = ANY($1) ORDER BY 1 DESC LIMIT $2", [[1, 2, 9], 5]);
  assert.deepEqual(some.rows, [{ id: 2 }, { id: 1 }]);
  const counted = await client.query("SELECT count(*) FROM node_users WHERE seen > $1", [new Date(0)]);
  assert.deepEqual(counted.rows, [{ count: "1" }]);

  await assert.rejects(client.query("SELECT id, nam FROM node_users WHERE id = $1", [1]), { code: "42703", position: "12" });
  const both = await client.query("SELECT 1 AS one; SELECT 'two' AS two");
  assert.deepEqual(both.map((result) => result.rows), [[{ one: 1 }], [{ two: "two" }]]);
  await client.end();
}

main().then(() => console.log("done"));
