// Streams and tables, with their columns and some of their rows.
import * as api from "./api.js";
import { badge, card, empty, h, href, link, problem, table } from "./dom.js";
import { Results } from "./results.js";

function typeOf({ type, fields, memberSchema, parameters }) {
  if (fields) return `STRUCT<${fields.map((field) => `${field.name} ${typeOf(field.schema)}`).join(", ")}>`;
  if (memberSchema) return `${type}<${type === "MAP" ? "…, " : ""}${typeOf(memberSchema)}>`;
  return parameters ? `DECIMAL(${parameters.precision}, ${parameters.scale})` : type;
}

function details(source, signal) {
  const select = `SELECT * FROM ${api.quoted(source.name)}`;
  const queries = (list) => (list.length ? list.map(({ id }) => [link("queries", id), " "]) : "–");
  const facts = [
    ["Topic", source.topic],
    ["Partitions", source.partitions],
    ["Formats", `${source.keyFormat} keys, ${source.valueFormat} values`],
    ["Written by", queries(source.writeQueries)],
    ["Read by", queries(source.readQueries)],
  ];
  const sample = h("div");
  const fetchSample = () => {
    const results = new Results();
    sample.replaceChildren(results.element);
    results.read(api.query(`${select} LIMIT 20;`, {}, signal), false).catch((error) => sample.replaceChildren(problem(error)));
  };
  // The first read of a table that no query keeps makes the cluster keep a copy of it, so that takes a click.
  if (source.type === "STREAM" || source.writeQueries.length) fetchSample();
  else sample.append(h("button", { type: "button", click: fetchSample }, "Keep this table readable, and show some rows"));
  return h("div", { class: "stack" },
    h("div", { class: "title" }, h("h1", {}, source.name), badge(source.type),
      h("a", { class: "button", href: href("editor", `${select} EMIT CHANGES;`) }, "Open in the editor")),
    h("dl", { class: "card facts" }, facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    sample,
    card("Columns", table([["Name", (field) => field.name], ["Type", (field) => typeOf(field.schema), "mono"], ["Role", (field) => field.type && badge(field.type)]], source.fields)),
    card("Statement", h("pre", {}, source.statement)));
}

export async function catalogPage(main, name, signal) {
  const sources = await api.sources();
  if (signal.aborted) return;
  if (!sources.length) return main.append(empty("There are no streams or tables yet. Create one in the editor."));
  const chosen = name ? sources.find((source) => source.name === name) : sources[0];
  const items = sources.map((source) =>
    h("a", { href: href("catalog", source.name), "aria-current": source === chosen && "page" }, h("span", {}, source.name), badge(source.type)));
  const filter = (event) => items.forEach((item, at) => (item.hidden = !sources[at].name.toUpperCase().includes(event.target.value.toUpperCase())));
  main.append(h("div", { class: "split" },
    h("nav", { class: "card list", "aria-label": "Streams and tables" }, h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", input: filter }), items),
    chosen ? details(chosen, signal) : empty(`${name} does not exist.`)));
}
