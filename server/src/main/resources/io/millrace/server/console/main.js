// Shows the page that the address names, the node's health and the chosen theme.
import { catalogPage } from "./catalog.js";
import { badge, h, problem, refresh } from "./dom.js";
import { editorPage } from "./editor.js";
import { lineagePage } from "./lineage.js";
import { queriesPage } from "./queries.js";

const PAGES = new Map([["editor", editorPage], ["catalog", catalogPage], ["lineage", lineagePage], ["queries", queriesPage]]);
const main = document.querySelector("main");
let current;

async function route() {
  const [, asked, argument = ""] = location.hash.split("/");
  const name = PAGES.has(asked) ? asked : "editor";
  current?.abort();
  const { signal } = (current = new AbortController());
  for (const tab of document.querySelectorAll("header nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
    if (tab.ariaCurrent) document.title = `${tab.textContent} · Millrace`;
  }
  main.replaceChildren();
  main.focus();
  try {
    await PAGES.get(name)(main, decodeURIComponent(argument), signal);
  } catch (error) {
    if (!signal.aborted) main.append(problem(error));
  }
}

function applyTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.querySelector("#theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
}

applyTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
document.querySelector("#theme").addEventListener("click", () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme(localStorage.getItem("theme"));
});

refresh(document.querySelector("#health"), new AbortController().signal, async () => {
  const health = await fetch("../healthcheck").then((reply) => reply.json(), () => null);
  const problems = Object.values(health?.details ?? {}).flatMap((part) => part.problem ?? []);
  return h("span", { title: problems.join("\n") }, badge(!health ? "unreachable" : health.isHealthy ? "healthy" : "unhealthy"));
});

addEventListener("hashchange", route);
route();
