// A query's rows as they arrive, as a table or a chart.
import { text } from "./api.js";
import { count, empty, h } from "./dom.js";

const MOST_ROWS = 1000;
const MOST_CHARACTERS = 500;
const NUMBER = /^(INTEGER|BIGINT|DOUBLE|DECIMAL)/;
const EPOCH_MILLIS = /^(ROWTIME|WINDOWSTART|WINDOWEND)$/;

function cell(value, column) {
  if (value === null) return h("td", { class: "null" }, "NULL");
  const whole = text(value);
  const shown = whole.length > MOST_CHARACTERS ? `${whole.slice(0, MOST_CHARACTERS)}…` : whole;
  return h("td", { class: NUMBER.test(column.type) && "number" }, shown);
}

export class Results {
  status = h("span", { class: "muted" });
  #view = h("div", { class: "scroll rows", tabindex: 0, role: "region", "aria-label": "Rows" });
  #toggle = h("button", { type: "button", "aria-pressed": "false", click: () => this.#switch() }, "Chart");
  element = h("section", { class: "card results" }, h("div", { class: "bar" }, this.status, this.#toggle), this.#view);
  #columns = [];
  #keys = [];
  #rows = new Map();
  #received = 0;
  #state = "running";
  #charting = false;
  #plot;
  #themes = new MutationObserver(() => this.#plot?.redraw(false, true));
  #frame;

  /** A push query keeps its newest rows, and any other is stopped once it has filled the table. */
  async read(feed, live) {
    const started = performance.now();
    this.#state = live ? "live" : "running";
    try {
      for await (const message of feed) {
        if (message.columns) [this.#columns, this.#keys] = [message.columns, message.keys];
        else if (!live && this.#received === MOST_ROWS) return void (this.#state = "more are left out");
        else this.#add(message);
        this.#redraw();
      }
      this.#state = `${count(performance.now() - started)} ms`;
    } catch (error) {
      this.#state = "stopped";
      if (error.name !== "AbortError") throw error;
    } finally {
      this.#redraw();
    }
  }

  #add({ values, deleted }) {
    const key = this.#keys.length ? text(this.#keys.map((at) => values[at])) : this.#received;
    this.#received++;
    if (deleted && this.#keys.length) this.#rows.delete(key);
    else this.#rows.set(key, { values, deleted });
    if (this.#rows.size > MOST_ROWS) this.#rows.delete(this.#rows.keys().next().value);
  }

  #switch() {
    this.#charting = !this.#charting;
    this.#toggle.setAttribute("aria-pressed", this.#charting);
    this.#redraw();
  }

  #redraw() {
    this.#frame ??= setTimeout(() => {
      this.#frame = undefined;
      const total = `${count(this.#received)} ${this.#keys.length ? "change" : "row"}${this.#received === 1 ? "" : "s"}`;
      const shown = this.#rows.size === MOST_ROWS && this.#received > MOST_ROWS ? ` · the latest ${count(MOST_ROWS)} are shown` : "";
      this.status.textContent = `${total} · ${this.#state}${shown}`;
      this.status.classList.toggle("live", this.#state === "live");
      if (this.#charting) this.#drawChart();
      else this.#drawTable();
    }, 100);
  }

  #drawTable() {
    this.#plot = this.#plot?.destroy();
    const view = this.#view;
    const follows = this.#state === "live" && !this.#keys.length && view.scrollTop + view.clientHeight >= view.scrollHeight - 4;
    const head = this.#columns.map(({ name, type }) =>
      h("th", { scope: "col", class: NUMBER.test(type) && "number" }, name, h("small", {}, type.split("<")[0])));
    const body = [...this.#rows.values()].map((row) =>
      (row.element ??= h("tr", { class: row.deleted && "deleted" }, row.values.map((value, at) => cell(value, this.#columns[at])))));
    view.replaceChildren(h("table", { class: "data" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
    if (follows) view.scrollTop = view.scrollHeight;
  }

  /** Lines over the first column that is a time; without one, bars named by the first that is no number. */
  #drawChart() {
    const columns = this.#columns.map((column, at) => ({ ...column, at }));
    const time = columns.find(({ name, type }) => /^(TIMESTAMP|DATE)$/.test(type) || EPOCH_MILLIS.test(name));
    const label = columns.find(({ type }) => !NUMBER.test(type));
    const series = columns.filter(({ name, type }) => NUMBER.test(type) && !EPOCH_MILLIS.test(name)).slice(0, 5);
    if (!series.length) return this.#view.replaceChildren(empty("A chart needs a column of numbers."));
    const seconds = (value) => (typeof value === "string" ? Date.parse(value.includes("T") ? `${value}Z` : value) : Number(text(value))) / 1000;
    let rows = [...this.#rows.values()].filter((row) => !row.deleted).map((row) => row.values);
    if (time) rows = rows.filter((row) => row[time.at] !== null).sort((a, b) => seconds(a[time.at]) - seconds(b[time.at]));
    const data = [
      rows.map((row, at) => (time ? seconds(row[time.at]) : at)),
      ...series.map(({ at }) => rows.map((row) => (row[at] === null ? null : Number(text(row[at]))))),
    ];
    this.names = rows.map((row, at) => (label ? text(row[label.at]).slice(0, 24) : at + 1));
    if (this.#plot) return this.#plot.setData(data);
    const color = (name) => () => getComputedStyle(this.element).getPropertyValue(name);
    const axis = { stroke: color("--muted"), grid: { stroke: color("--line"), width: 1 }, ticks: { show: false } };
    const named = { incrs: [1, 2, 5, 10, 20, 50, 100, 200], values: (plot, ticks) => ticks.map((at) => this.names[at] ?? "") };
    const bars = !time && label && series.length === 1;
    this.#view.replaceChildren();
    this.#themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    this.#plot = new uPlot({
      width: this.#view.clientWidth - 16,
      height: 300,
      tzDate: (at) => uPlot.tzDate(new Date(at * 1000), "Etc/UTC"),
      scales: time ? {} : {
        x: { time: false, range: (plot, least, most) => [least - 0.5, most + 0.5] },
        y: { range: (plot, least, most) => uPlot.rangeNum(Math.min(0, least), most, 0.1, true) },
      },
      axes: [time ? axis : { ...axis, ...named }, { ...axis, size: 80 }],
      series: [
        time ? { label: `${time.name} (UTC)` } : { label: label?.name ?? "Row", value: (plot, at) => this.names[at] ?? "–" },
        ...series.map(({ name }, at) => ({
          label: name,
          width: 2,
          stroke: color(`--series${at}`),
          ...(bars && { fill: color("--series0"), paths: uPlot.paths.bars({ size: [0.7, 80] }), points: { show: false } }),
        })),
      ],
    }, data, this.#view);
  }
}
