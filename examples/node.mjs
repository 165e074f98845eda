// Writes hello.pdf, and prints what differs. Usage: node node.mjs INVOICE.pdf ORDER.csv
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const server = process.env.TYMPAN_SERVER ?? "http://127.0.0.1:8700";
const BUSY = ["pdf_capacity_exceeded", "compare_quota_exceeded"];

async function post(path, body, headers = {}) {
  for (let tries = 1; ; tries++) {
    const response = await fetch(`${server}/api/${path}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${process.env.TYMPAN_TOKEN}`, ...headers },
      body,
      signal: AbortSignal.timeout(180_000),
    });
    if (response.ok) return response;
    // A proxy's error page is not JSON.
    const problem = await response.json().catch(() => ({ code: response.status, detail: "" }));
    if (!BUSY.includes(problem.code) || tries === 10) {
      throw new Error(`${problem.code}: ${problem.detail}`);
    }
    await sleep(1000 * problem.retry_after);
  }
}

const source = { html: "<h1>Hello from Node</h1>", options: { paper: "A5" } };
const pdf = await post("exports", JSON.stringify(source), { "Content-Type": "application/json" });
await writeFile("hello.pdf", Buffer.from(await pdf.arrayBuffer()));

const form = new FormData();
form.append("invoice", new Blob([await readFile(process.argv[2])]), "invoice.pdf");
form.append("order", new Blob([await readFile(process.argv[3])]), "order.csv");
const result = await (await post("comparisons", form)).json();

// Figures are decimal strings. As a Number, they could be rounded.
console.log(`${result.verdict}, overbilled by ${result.summary.overbilled}`);
for (const row of result.rows) {
  if (row.status !== "match") console.log(row.key, row.status, row.delta);
}
