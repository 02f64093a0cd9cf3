// Drives the web console in Chromium, as a user would: node console.js URL
const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

const url = process.argv[2];
const MARKUP = "<img src=x onerror=alert(1)>";

async function insert(rows) {
  const headers = { authorization: `Basic ${Buffer.from("ann:pässword").toString("base64")}` };
  const body = [{ target: "orders" }, ...rows].map((row) => JSON.stringify(row)).join("\n");
  assert.doesNotMatch(await (await fetch(`${url}/inserts-stream`, { method: "POST", body, headers })).text(), /error/);
}

async function visit(page) {
  const see = (text, within = "main") => page.locator(within).getByText(text).first().waitFor();
  const shoot = (name) => page.screenshot({ path: `../target/console/${name}.png` });
  const type = async (sql) => {
    await page.getByLabel("SQL").focus();
    await page.keyboard.press("Control+A");
    await page.keyboard.insertText(sql);
  };
  const run = (sql) => type(sql).then(() => page.keyboard.press("Control+Enter"));
  await page.goto(`${url}/ui`);
  for (const [password, reason] of [["wrong", "needs a user"], ["pässword", "not accepted"]]) {
    await see(reason, "dialog");
    await page.getByLabel("User").fill("ann");
    await page.getByLabel("Password").fill(password);
    await shoot("sign-in");
    await page.keyboard.press("Enter");
  }
  await page.locator("dialog").waitFor({ state: "detached" });

  await run("SET 'auto.offset.reset'='earliest'; -- a note; with a semicolon\nSELECT amont FROM orders;");
  await see("Did you mean AMOUNT?");
  assert.equal(await page.locator(".mistake").innerText(), "amont");
  await type("SELECT * FROM orders WHERE am");
  await page.keyboard.press("Control+Space");
  await see("WHERE amount", ".CodeMirror");

  await run(`CREATE TABLE sales AS SELECT shop, COUNT(*) AS orders, SUM(amount) AS total FROM orders GROUP BY shop;
    CREATE STREAM large AS SELECT shop, item AS \`${MARKUP}\` FROM orders WHERE amount > 100`);
  await see("CSAS_LARGE");
  await run("SELECT shop, orders, total\nFROM sales\nEMIT CHANGES;");
  const shops = ["Aberdeen", "Bristol", "Cardiff", "Derby", "Exeter", "Falkirk", "Glasgow"];
  await insert(Array.from({ length: 700 }, (_, n) => ({ shop: shops[(n * n + (n >> 3)) % 7], item: "flour", amount: (n * 37) % 95 + 0.5 })));
  await see("Glasgow");
  await insert([{ shop: "Harwich", item: "rye", amount: 12.5 }]);
  await see("12.50");
  await insert([{ shop: "Harwich", item: "rye", amount: 30 }]);
  await see("42.50");
  assert.equal(await page.getByRole("cell", { name: "Harwich" }).count(), 1, "a table's row is updated in place");
  await shoot("editor");
  await page.getByRole("button", { name: "Stop" }).click();
  await see("stopped");

  await run("SELECT shop, total FROM sales ORDER BY total DESC;");
  await see("8 rows");
  await page.getByRole("button", { name: "Chart" }).click();
  await page.locator("canvas").waitFor();
  await page.getByRole("button", { name: "Dark theme" }).click();
  await shoot("chart");

  await insert([{ shop: MARKUP, item: MARKUP, amount: "123456789012345678.91" }]);
  await run("SELECT shop, amount FROM orders WHERE amount > 1000;");
  await see("123456789012345678.91");
  await see(MARKUP, "table");

  await page.getByRole("link", { name: "Lineage" }).focus();
  await page.keyboard.press("Enter");
  await see(/\d\/s · lag/);
  await shoot("lineage");
  await page.getByRole("button", { name: "Light theme" }).click();
  await page.getByRole("link", { name: "stream LARGE" }).focus();
  await page.keyboard.press("Enter");
  await see(MARKUP, ".results tbody");
  await see(MARKUP, ".results thead");
  await shoot("catalog");

  await page.getByRole("link", { name: "Lineage" }).click();
  await page.getByRole("link", { name: /CTAS_SALES/ }).click();
  await see("UNREADABLE at topic orders, partition 1, offset 0: field AMOUNT");
  await shoot("query");
  assert.equal(await page.locator("main img").count(), 0);
  await page.getByRole("button", { name: "Sign out" }).click();
  await see("needs a user", "dialog");
}

(async () => {
  const browser = await chromium.launch({
    executablePath: execSync("command -v chromium").toString().trim(),
    args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
  });
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, colorScheme: "light" });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", () => faults.push("markup was run"));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  try {
    await visit(page);
  } finally {
    await page.screenshot({ path: "../target/console/last.png" });
    await browser.close();
    assert.deepEqual(faults, []);
  }
  console.log("done");
})();
