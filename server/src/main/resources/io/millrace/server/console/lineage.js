// Topics, streams, tables and queries as a graph that flows from left to right.
import * as api from "./api.js";
import { count, empty, h, href, refresh, svg } from "./dom.js";

const [WIDTH, HEIGHT, COLUMN, ROW] = [172, 62, 212, 84];

function graph(sources, queries) {
  const nodes = new Map();
  const node = (kind, name) => nodes.get(`${kind} ${name}`) ?? nodes.set(`${kind} ${name}`, { kind, name, inputs: [] }).get(`${kind} ${name}`);
  const query = (id) => Object.assign(node("query", id), { status: queries.find((each) => each.query_id === id) });
  for (const source of sources) {
    const own = Object.assign(node(source.type.toLowerCase(), source.name), { source });
    own.inputs.push(...source.writeQueries.map(({ id }) => query(id)));
    if (!source.writeQueries.some(({ id }) => !id.startsWith("INSERTQUERY"))) own.inputs.push(node("topic", source.topic));
    source.readQueries.forEach(({ id }) => query(id).inputs.push(own));
  }
  return [...nodes.values()];
}

/** Each node stands right of all its inputs, and as level with them as there is room for. INSERT INTO can make a cycle. */
function arrange(nodes) {
  const column = (node) => {
    if (node.column === undefined) {
      node.column = 0;
      node.column = Math.max(-1, ...node.inputs.map(column)) + 1;
    }
    return node.column;
  };
  for (const group of Map.groupBy(nodes.toSorted((a, b) => column(a) - column(b)), column).values()) {
    const wanted = (node) => Math.min(...node.inputs.map((input) => input.row ?? Infinity), node.inputs.length ? nodes.length : 0);
    let free = 0;
    for (const node of group.sort((a, b) => wanted(a) - wanted(b))) free = (node.row = Math.max(free, wanted(node))) + 1;
  }
  nodes.forEach((node) => Object.assign(node, { x: 8 + node.column * COLUMN, y: 8 + node.row * ROW }));
}

function box({ kind, name, source, status, x, y }) {
  const figures = status ? `${count(status.rate_in)}/s · lag ${count(status.lag_records)}` : source ? `${source.valueFormat} · ${source.partitions} partition${source.partitions === 1 ? "" : "s"}` : "";
  const state = status && status.state !== "RUNNING" ? status.state.toLowerCase() : "";
  const target = kind !== "topic" && href(source ? "catalog" : "queries", name);
  return svg(target ? "a" : "g", { href: target, class: `node ${kind} ${state}`, transform: `translate(${x} ${y})` },
    svg("title", {}, `${kind} ${name}`),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: kind === "query" ? 20 : 6 }),
    svg("text", { x: 14, y: 18, class: "kind" }, state ? `${kind} · ${state}` : kind),
    svg("text", { x: 14, y: 35, class: "name" }, name.length > 19 ? `${name.slice(0, 18)}…` : name),
    svg("text", { x: 14, y: 51, class: "figures" }, figures));
}

function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const flowing = to.status?.rate_in > 0 || from.status?.rate_out > 0;
  return svg("path", { class: flowing ? "edge flowing" : "edge", d: `M${x1} ${y1}H${Math.max(x1, x2 - 40)}C${x2 - 16} ${y1} ${x2 - 24} ${y2} ${x2} ${y2}` });
}

export function lineagePage(main, name, signal) {
  const view = main.appendChild(h("section", { class: "card scroll lineage", "aria-label": "Lineage" }));
  return refresh(view, signal, async () => {
    const nodes = graph(...(await Promise.all([api.sources(), api.queries()])));
    if (!nodes.length) return empty("There are no streams or tables yet. Create one in the editor.");
    arrange(nodes);
    const size = { width: Math.max(...nodes.map(({ x }) => x)) + WIDTH + 8, height: Math.max(...nodes.map(({ y }) => y)) + HEIGHT + 8 };
    return svg("svg", size, nodes.map((node) => node.inputs.map((input) => edge(input, node))), nodes.map(box));
  });
}
