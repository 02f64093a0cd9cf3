// The HTTP API. Paths are relative, so the console also works behind a proxy that adds a prefix.
import { fetchSignedIn } from "./signin.js";

export class Refusal extends Error {
  constructor(body) {
    super(body.reason ?? body.message ?? "The server gave no reason.");
    this.hint = body.hint;
    this.position = body.position;
  }
}

/** A double cannot hold every BIGINT or DECIMAL, so in a row a number keeps its digits, where the browser allows. */
const exactly = (key, value, context) => (typeof value === "number" && context?.source ? JSON.rawJSON(context.source) : value);

export const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const quoted = (name) => "`" + name.replaceAll("`", "``") + "`";

async function post(path, body, accept, signal) {
  const response = await fetchSignedIn(`../${path}`, { method: "POST", body: JSON.stringify(body), headers: { accept }, signal });
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ message: `The server answered ${response.status}.` })));
}

export async function statements(ksql, session = {}, signal) {
  const body = { ksql, streamsProperties: session.properties, sessionVariables: session.variables };
  return (await post("ksql", body, "application/json", signal)).json();
}

/** The last, unfinished line comes too, marked, since a server ends a line only when it has the next. */
async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = (rest + chunk.value).split("\n");
    rest = parts.pop();
    for (const line of parts) yield { line };
    yield { line: rest, taken: () => (rest = "") };
  }
  yield { line: rest };
}

/** The objects of an enveloped reply, or of one with an object on each line. */
async function* messages(response) {
  for await (const { line, taken } of lines(response)) {
    const json = line.replace(/^[[,\s]+|[\],\s]+$/g, "");
    if (!json.endsWith("}")) continue;
    let message;
    try {
      message = JSON.parse(json);
    } catch (error) {
      if (taken) continue;
      throw error;
    }
    taken?.();
    if (message.errorMessage) throw new Refusal(message.errorMessage);
    yield message.row ? JSON.parse(json, exactly) : message;
  }
}

/** Reads text such as `ID` STRING KEY, `AT` STRUCT<`X` DOUBLE>. */
function columnsOf(schema) {
  const columns = [];
  let depth = 0;
  for (const [token] of schema.matchAll(/`(?:[^`]|``)*`|[^`]/g)) {
    if (token[0] === "`" && depth === 0) columns.push({ name: token.slice(1, -1).replaceAll("``", "`"), type: "" });
    else columns.at(-1).type += token;
    depth += token === "<" ? 1 : token === ">" ? -1 : 0;
  }
  return columns.map(({ name, type }) => ({ name, type: type.replace(/( KEY)?,? *$/, "").trim() }));
}

/** Yields {columns, keys}, then {values, deleted} for each row. With `snapshot`, a table's rows come with their key. */
export async function* query(sql, session, signal, snapshot = false) {
  const body = { sql, properties: session.properties, sessionVariables: session.variables };
  const plain = () => post("query-stream", body, "application/vnd.ksql.v1+json", signal);
  const response = await (snapshot ? post("changes", body, "*/*", signal).catch(plain) : plain());
  for await (const { header, row } of messages(response)) {
    if (row) yield { values: row.columns, deleted: row.tombstone };
    else if (header?.schema) yield { columns: columnsOf(header.schema), keys: [] };
    else if (header) {
      const columns = header.columnNames.map((name, at) => ({ name, type: header.columnTypes[at] }));
      yield { columns, keys: (header.keyColumns ?? []).map((name) => header.columnNames.indexOf(name)) };
    }
  }
}

/** As {@link query}, for PRINT. */
export async function* print(sql, session, signal) {
  const response = await post("query-stream", { sql, sessionVariables: session.variables }, "*/*", signal);
  yield { columns: [{ name: "RECORD", type: "STRING" }], keys: [] };
  for await (const { line, taken } of lines(response)) {
    if (taken || !line) continue;
    if (line.startsWith('{"@type"')) throw new Refusal(JSON.parse(line));
    yield { values: [line] };
  }
}

/** The rows of a pull query, as objects with names in lower case. */
export async function select(sql, ...parameters) {
  const [header, ...rows] = await (await post("query-stream", { sql, parameters }, "application/json")).json();
  if (rows.length && !Array.isArray(rows.at(-1))) throw new Refusal(rows.at(-1));
  return rows.map((row) => Object.fromEntries(row.map((value, at) => [header.columnNames[at].toLowerCase(), value])));
}

/** Every stream and table, described. */
export async function sources() {
  const [streams, tables] = await statements("DESCRIBE STREAMS; DESCRIBE TABLES;");
  return [...streams.sourceDescriptions, ...tables.sourceDescriptions].sort((a, b) => a.name.localeCompare(b.name));
}

const samples = new Map();

/** Every persistent query, with the records a second that it has read and written in the last quarter of a minute. */
export async function queries() {
  const rows = await select("SELECT * FROM millrace_queries ORDER BY query_id;");
  const now = performance.now() / 1000;
  return rows.map((row) => {
    const recent = [...(samples.get(row.query_id) ?? []).filter((sample) => now - sample.at < 16), { ...row, at: now }];
    samples.set(row.query_id, recent);
    const rate = (total) => (now - recent[0].at < 1 ? null : Math.max(0, row[total] - recent[0][total]) / (now - recent[0].at));
    return { ...row, rate_in: rate("records_in"), rate_out: rate("records_out") };
  });
}
