// Builds the page from nodes. Text only ever becomes a text node, so markup in data or names stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const href = (page, name) => `#/${page}/${encodeURIComponent(name)}`;

export const link = (page, name) => h("a", { href: href(page, name) }, name);

export const badge = (word) => h("span", { class: `badge ${word.toLowerCase()}` }, word.toLowerCase());

export const empty = (text) => h("p", { class: "empty" }, text);

export const card = (title, ...content) => h("section", { class: "card" }, title && h("h2", {}, title), content);

export const problem = (error) =>
  h("div", { class: "problem", role: "alert" }, h("strong", {}, error.message), error.hint && h("p", {}, error.hint));

/** Each column is a title, a function that gives a row's cell, and optionally a class. */
export function table(columns, rows) {
  const head = columns.map(([title, , style]) => h("th", { scope: "col", class: style }, title));
  const body = rows.map((row) => h("tr", {}, columns.map(([, cell, style]) => h("td", { class: style }, cell(row)))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/** Replaces the content if it differs, and keeps the focus on the link that had it. */
export function show(parent, ...content) {
  const next = fill(parent.cloneNode(false), {}, content);
  if (next.isEqualNode(parent)) return;
  const focused = parent.contains(document.activeElement) && document.activeElement.getAttribute("href");
  parent.replaceChildren(...next.childNodes);
  [...parent.querySelectorAll("a")].find((each) => each.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

export const count = (value) => (value == null ? "–" : Math.round(value).toLocaleString("en"));

export function bytes(value) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, value ?? 0)) / 10));
  return `${((value ?? 0) / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** Draws into the parent every two seconds until the signal, except while the tab is hidden or text is selected. */
export async function refresh(parent, signal, draw) {
  while (!signal.aborted) {
    const selection = getSelection();
    if (!document.hidden && (selection.isCollapsed || !parent.contains(selection.anchorNode))) {
      show(parent, await draw().catch(problem));
    }
    await new Promise((done) => setTimeout(done, 2000));
  }
}
