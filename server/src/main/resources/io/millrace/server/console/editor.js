// The SQL editor. It outlives its page, so a push query goes on while you look elsewhere.
import * as api from "./api.js";
import { card, h, problem, table } from "./dom.js";
import { Results } from "./results.js";

const TOKEN = /--.*|\/\*[^]*?(?:\*\/|$)|'(?:[^']|'')*'?|`[^`]*`?|"[^"]*"?|[^]/g;
const STRING = "'((?:[^']|'')*)'";
const session = { properties: { "millrace.query.pull.wait.ms": "30000" }, variables: {} };
const output = h("div", { class: "stack" });
const beginning = h("input", { type: "checkbox", checked: true });
const stop = h("button", { type: "button", disabled: true, click: () => running.abort() }, "Stop");
const frame = h("div", { class: "code" });
let running;
let editor;
let vocabulary = { keywords: [], functions: [], sources: [] };

const page = h("div", { class: "stack" },
  card(null, frame, h("div", { class: "bar" },
    h("button", { type: "button", class: "primary", click: run }, "Run"), stop,
    h("label", {}, beginning, "From the beginning"),
    h("span", { class: "muted keys" }, "Ctrl+Enter runs the selection, or all · Ctrl+Space completes"))),
  output);

/** The statements of a script, each with where it starts and its text without comments. */
function split(script, offset) {
  const statements = [];
  let [start, bare] = [0, ""];
  for (const { 0: token, index } of `${script}\n;`.matchAll(TOKEN)) {
    if (token !== ";") {
      bare += /^(--|\/\*)/.test(token) ? " " : token;
      continue;
    }
    if (bare.trim()) statements.push({ sql: `${script.slice(start, index)}\n;`, bare: bare.trim(), offset: offset + start });
    [start, bare] = [index + 1, ""];
  }
  return bare.trim() ? [...statements, { sql: script.slice(start), bare: bare.trim(), offset: offset + start }] : statements;
}

/** The server checks SET and DEFINE, but remembers neither. */
function remember(bare) {
  const plain = (literal) => literal.replaceAll("''", "'");
  const [, verb, setting, variable, value] = bare.match(new RegExp(`^(\\w+)\\s*(?:${STRING}|(\\w+))\\s*(?:=\\s*${STRING})?$`)) ?? [];
  const store = { SET: session.properties, UNSET: session.properties, DEFINE: session.variables, UNDEFINE: session.variables }[verb?.toUpperCase()];
  if (store && value === undefined) delete store[variable ?? plain(setting)];
  else if (store) store[variable ?? plain(setting)] = plain(value);
}

function entity(reply) {
  const message = reply.commandStatus?.message ?? reply.message;
  const plan = reply.queryDescription?.executionPlan;
  const described = reply.sourceDescription?.fields.map(({ name, type, schema }) => ({ name, type: schema.type, role: type ?? "" }));
  const list = described ?? Object.entries(reply).find(([name, value]) => name !== "warnings" && Array.isArray(value))?.[1];
  const warnings = (reply.warnings ?? []).map((warning) => h("p", { class: "muted" }, warning.message));
  if (message) return card(null, h("p", { class: "done" }, message), warnings);
  if (plan || !list) return card(null, h("pre", {}, plan ?? JSON.stringify(reply, null, 2)));
  if (!list.length) return card(null, h("p", { class: "muted" }, "There are none."));
  return card(null, table(Object.keys(list[0]).map((name) => [name, (row) => api.text(row[name] ?? "")]), list));
}

async function runOne({ sql, bare }, signal) {
  const settings = { ...session, properties: { ...(beginning.checked && { "auto.offset.reset": "earliest" }), ...session.properties } };
  const printing = /^PRINT\b/i.test(bare);
  if (!printing && !/^(SELECT\b|WITH\b|\()/i.test(bare)) {
    const replies = await api.statements(sql, settings, signal);
    remember(bare);
    return output.append(...(replies.length ? replies : [{ message: "Done." }]).map(entity));
  }
  const live = printing || /\bEMIT\s+(CHANGES|FINAL)\b/i.test(bare.replace(new RegExp(STRING, "g"), ""));
  const results = new Results();
  const own = new AbortController();
  const either = AbortSignal.any([signal, own.signal]);
  output.append(results.element);
  await results
    .read(printing ? api.print(sql, settings, either) : api.query(sql, settings, either, live && beginning.checked), live)
    .catch((error) => {
      if (error.position) results.element.remove();
      throw error;
    })
    .finally(() => own.abort());
}

function mark(error, offset) {
  if (!error.position) return;
  const end = Math.min(offset + Math.max(error.position.end, error.position.start + 1), editor.getValue().trimEnd().length);
  const from = editor.posFromIndex(Math.min(offset + error.position.start, end - 1));
  editor.markText(from, editor.posFromIndex(end), { className: "mistake", attributes: { title: error.message } });
  editor.scrollIntoView(from);
}

const unmark = () => editor.getAllMarks().forEach((each) => each.clear());

async function run() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const selected = editor.somethingSelected();
  const script = split(selected ? editor.getSelection() : editor.getValue(), selected ? editor.indexFromPos(editor.getCursor("from")) : 0);
  unmark();
  output.replaceChildren();
  stop.disabled = false;
  for (const statement of script) {
    try {
      if (!signal.aborted) await runOne(statement, signal);
    } catch (error) {
      if (signal.aborted) break;
      output.append(problem(error));
      mark(error, statement.offset);
      break;
    }
  }
  if (running.signal === signal) stop.disabled = true;
  await learn();
}

/** Completion is a convenience, so it does without what it cannot have. */
async function learn() {
  const [sources, functions] = await Promise.allSettled([api.sources(), api.statements("SHOW FUNCTIONS;")]);
  vocabulary = { ...vocabulary, sources: sources.value ?? [], functions: functions.value?.[0].functions.map(({ name }) => name) ?? [] };
}

/** Offers first the columns of whatever the script mentions. */
function complete() {
  const cursor = editor.getCursor();
  const typed = editor.getLine(cursor.line).slice(0, cursor.ch).match(/\w*$/)[0];
  const script = editor.getValue().toUpperCase();
  const written = (name) => (/^[A-Z_]\w*$/.test(name) && name === name.toUpperCase() && !vocabulary.keywords.includes(name) ? name.toLowerCase() : api.quoted(name));
  const offers = (names, kind, spell = (name) => name) =>
    [...new Set(names)].filter((name) => name.toUpperCase().startsWith(typed.toUpperCase()))
      .map((name) => ({ text: spell(name), displayText: name, className: `offer-${kind}` }));
  const mentioned = vocabulary.sources.filter(({ name }) => script.includes(name.toUpperCase()));
  return {
    from: CodeMirror.Pos(cursor.line, cursor.ch - typed.length),
    to: cursor,
    list: [
      ...offers(mentioned.flatMap(({ fields }) => fields.map(({ name }) => name)), "column", written),
      ...offers(vocabulary.sources.map(({ name }) => name), "source", written),
      ...offers(vocabulary.keywords, "keyword"),
      ...offers(vocabulary.functions, "function", (name) => `${name}(`),
    ],
  };
}

async function create() {
  vocabulary.keywords = await (await fetch("keywords.json")).json();
  const set = (words) => Object.fromEntries(words.map((word) => [word.toLowerCase(), true]));
  editor ??= CodeMirror(frame, {
    value: sessionStorage.getItem("sql") ?? "SHOW STREAMS;\n",
    mode: { name: "sql", keywords: set(vocabulary.keywords), atoms: set(["TRUE", "FALSE", "NULL"]), builtin: {}, support: { decimallessFloat: true }, backslashStringEscapes: false },
    theme: "millrace",
    lineNumbers: true,
    lineWrapping: true,
    screenReaderLabel: "SQL",
    extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run, "Ctrl-Space": () => editor.showHint({ hint: complete }), Tab: false, "Shift-Tab": false },
  });
  editor.on("change", () => {
    unmark();
    sessionStorage.setItem("sql", editor.getValue());
  });
}

/** A link can bring SQL along, which is shown but never run. */
export async function editorPage(main, sql) {
  main.append(page);
  if (!editor) await create();
  if (sql) {
    editor.setValue(sql);
    history.replaceState(null, "", "#/editor");
  }
  editor.refresh();
  editor.focus();
  await learn();
}
