// A result as a document to print or to save as PDF, in the page's language.

import { fill, h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { icon } from "../core/widgets.js";
import { checksInFull } from "./checks.js";
import { savedName } from "./downloads.js";
import { findingList, remarks } from "./findings.js";
import { paymentDetails } from "./payment.js";
import { readingNotes } from "./reading.js";
import { difference, figures, positions, rowsOf, statusBadge } from "./rows.js";
import { confirmations } from "./same-items.js";
import { t } from "./text.js";
import { summary, TONES } from "./verdict.js";

const MOST_ROWS_NAMED = 6;
const printable = new WeakMap(); // For each view of a result, its job, and what makes it ready for paper.

/** The report on the screen, as it will be printed. */
export function reportView(job, result) {
  const back = h("a.button", { href: `compare?job=${job.id}` }, t("backToResult"));
  const go = h("button.primary", { onclick: () => print() }, icon("print"), t("print"));
  const view = h("div.stack.compare-preview", { "data-printable": true }, h("div.row.apart.compare-screen", back, go), report(job, result));
  printable.set(view, { job });
  return view;
}

/** Has the browser's own Print command give the report in place of `screen`, whose lists scroll and are cut. */
export function printedAs(screen, job, result) {
  const paper = h("div.compare-printed");
  const view = h("div", { "data-printable": true }, h("div.compare-screen", screen), paper);
  printable.set(view, { job, prepare: () => fill(paper, report(job, result)), clear: () => fill(paper) });
  return view;
}

addEventListener("beforeprint", () => {
  const { job, prepare, clear } = printable.get(document.querySelector("[data-printable]")) ?? {};
  if (!job) return;
  const title = document.querySelector("title");
  const usual = [...title.childNodes];
  fill(title, savedName(job, "report")); // A browser names the PDF after the title.
  prepare?.();
  addEventListener("afterprint", () => [fill(title, usual), clear?.()], { once: true });
});

function report(job, result) {
  const rows = rowsOf(result);
  const section = (...content) => h("section", content);
  const [findings, payment] = [findingList(result), paymentDetails(result)];
  const numbers = result.order.numbers.join(", ");
  const unused = result.order.ignored_columns.join(", ");
  const digest = (side) => [h("dt", t(side), " (SHA-256)"), h("dd.mono", result[side].sha256)];
  return h(
    "article.compare-report",
    h("header", h("h1", t("reportTitle")), h("p.muted", h("strong", job.details.label), " · ", moment(job.created_at), numbers && [" · ", t("orderNumber", { numbers })])),
    h(`section.${TONES[result.verdict]}`, summary(result), findings, readingNotes(result)),
    payment && section(payment),
    section(checksInFull(result)),
    section(
      h("div.row", h("h2", t("rows")), h("span.muted", t("tally", { differing: rows.filter((row) => row.status !== "match").length, all: rows.length }))),
      h("table", h("thead", h("tr", h("th", t("item")), ["billed", "ordered", "difference"].map((name) => h("th.numeric", t(name))))), h("tbody", rows.map(line))),
      remarks(result),
      confirmations(result),
    ),
    h("footer.hint", unused && h("p", t("unusedColumns", { names: unused })), h("dl", digest("invoice"), digest("order"))),
  );
}

/** The rows of the order file that a row stands for, sheet by sheet. */
function orderRows({ order }) {
  return [...Map.groupBy(order?.cites ?? [], (cite) => cite.sheet)].map(([sheet, cites]) => {
    const list = cites.slice(0, MOST_ROWS_NAMED).map((cite) => cite.row).join(", ") + (cites.length > MOST_ROWS_NAMED ? ", …" : "");
    return t(sheet ? "sheetRows" : "orderRows", { list, sheet, count: cites.length });
  });
}

function line(row) {
  const [first] = row.lines;
  const places = [first && t(first.path ? "xml" : "page", first), positions(row), ...orderRows(row)];
  return h(
    "tr",
    h("th", { scope: "row" }, h("strong", row.key), row.description && ` ${row.description}`, h("div.hint", places.filter(Boolean).map((place, at) => [at > 0 && " · ", place]))),
    h("td.numeric", figures(row.invoice)),
    h("td.numeric", figures(row.order)),
    h("td.numeric", h("div.compare-pile", difference(row), statusBadge(row))),
  );
}
