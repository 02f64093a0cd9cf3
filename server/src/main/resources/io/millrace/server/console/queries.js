// What the persistent queries are doing: all of them, or one in detail.
import * as api from "./api.js";
import { badge, bytes, card, count, empty, h, link, problem, refresh, table } from "./dom.js";

const number = (title, field, format = count) => [title, (row) => format(row[field]), "number"];

async function overview() {
  const queries = await api.queries();
  if (!queries.length) return empty("No persistent query is running. Start one with CREATE ... AS SELECT.");
  return card(null, table([
    ["Query", (query) => link("queries", query.query_id)],
    ["State", (query) => badge(query.state)],
    ["Result", (query) => link("catalog", query.sink_name)],
    number("In a second", "rate_in"),
    number("Out a second", "rate_out"),
    number("Lag", "lag_records"),
    number("State size", "state_bytes", bytes),
  ], queries));
}

function operators(rows) {
  const depth = (row) => (row.parent_id === null ? 0 : 1 + depth(rows.find((each) => each.stage === row.stage && each.operator_id === row.parent_id)));
  return table([
    ["Stage", (row) => (row.parent_id === null ? row.stage : "")],
    ["Operator", (row) => `${"  ".repeat(depth(row))}${row.description}`, "mono plan"],
    number("Rows in", "rows_in"),
    number("Rows out", "rows_out"),
  ], rows);
}

async function details(id) {
  const of = (what, order) => api.select(`SELECT * FROM millrace_${what} WHERE query_id = $1 ORDER BY ${order};`, id);
  const [queries, steps, tasks, skipped] = await Promise.all([
    api.queries(), of("operators", "stage DESC, operator_id"), of("tasks", "stage, partition_id"), of("skipped", "reason")]);
  const query = queries.find((each) => each.query_id === id);
  if (!query) return empty(`No query has the id ${id}.`);
  const figures = [
    ["Read", count(query.records_in), `${count(query.rate_in)} a second`],
    ["Written", count(query.records_out), `${count(query.rate_out)} a second`],
    ["Filtered", count(query.records_filtered)],
    ["Lag", count(query.lag_records), query.lag_seconds ? `${count(query.lag_seconds)} s` : ""],
    ["State size", bytes(query.state_bytes), query.restore_lag_records ? `${count(query.restore_lag_records)} left to restore` : ""],
  ];
  return [
    h("div", { class: "title" }, h("h1", {}, id), badge(query.state), h("span", { class: "muted" }, "writes ", link("catalog", query.sink_name))),
    query.last_error && problem({ message: query.last_error, hint: `${query.state === "ERROR" ? "At" : "It has recovered from this, at"} ${query.last_error_at} UTC.` }),
    h("dl", { class: "card facts figures" }, figures.map(([name, value, note]) => h("div", {}, h("dt", {}, name), h("dd", {}, value, h("small", {}, note))))),
    card("Skipped records", skipped.length
      ? [table([["Reason", (row) => row.reason], number("Logged", "skipped"), number("Dead letters", "dead_letters")], skipped),
        query.last_skipped && h("pre", { class: "skipped" }, `A recent one: ${query.last_skipped}`)]
      : h("p", { class: "muted" }, "None.")),
    card("Operators", operators(steps)),
    card("Tasks", table([
      ["Stage", (task) => task.stage],
      ["Partition", (task) => task.partition_id],
      ["State", (task) => [badge(task.state), " ", task.error]],
      ["Node", (task) => task.node ?? "–"],
      ["Standbys", (task) => task.standbys || "–"],
      number("Lag", "lag_records"),
      number("Left to restore", "restore_lag_records"),
      number("State size", "state_bytes", bytes),
    ], tasks)),
    card("Statement", h("pre", {}, query.statement)),
  ];
}

export const queriesPage = (main, id, signal) =>
  refresh(main.appendChild(h("div", { class: "stack" })), signal, () => (id ? details(id) : overview()));
