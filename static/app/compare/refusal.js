// A comparison that gave no result: why, what to do, and what was read.

import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { isSaidInFull, sentence } from "../core/problems.js";
import { icon } from "../core/widgets.js";
import { remedy } from "./advice.js";
import { columnForm } from "./columns.js";
import { openWide } from "./dialog.js";
import { invoicePicker, keepingInvoice } from "./invoices.js";
import { orderPicker } from "./orders.js";
import { pager } from "./pager.js";
import { numbered, placeKey, placeName } from "./places.js";
import { attachmentNote } from "./reading.js";
import { why } from "./reasons.js";
import { attemptComparison, choicesOf } from "./sender.js";
import { t } from "./text.js";

export function refusalCard(job, { tone, seal, headline, lead }, ...content) {
  return h(
    `section.card.stack.compare-verdict.${tone}`,
    { "data-code": job.error.code },
    h(
      "div.compare-summary",
      h("span.compare-seal", icon(seal)),
      h("div", h("h2", { tabindex: -1, "data-headline": true }, headline), lead),
    ),
    content,
    job.details.problem?.attachment && h("p.hint.compare-source", attachmentNote(job.details.problem.attachment)),
    h("p.muted.compare-source", h("strong", job.details.label), " · ", moment(job.created_at)),
  );
}

/** `compareAgain(choices)` compares the same files again with those choices changed. */
export function refusalView(job, compareAgain) {
  const { code, invoices, position } = job.details.problem;
  const repeat = keepingInvoice(compareAgain, position);
  if (code === "invoice_not_found" && invoices) return invoiceQuestion(job, repeat);
  return h(
    "div.stack",
    (code === "order_not_found" ? orderQuestion : explanation)(job, repeat),
    invoices && h("section.card.compare-list", h("h2", t("severalInvoices", { count: invoices.length })), invoicePicker(invoices, repeat, position)),
  );
}

function invoiceQuestion(job, repeat) {
  const { reason, invoices } = job.details.problem;
  const head = { tone: "busy", seal: "file", headline: t("whichInvoice"), lead: h("p", why(reason), " ", t("pickInvoice")) };
  return refusalCard(job, head, invoicePicker(invoices, repeat));
}

function explanation(job, repeat) {
  const { problem } = job.details;
  const lines = numbered(problem.unproven_rows ?? []);
  const head = { tone: "warn", seal: "alert", headline: sentence(problem), lead: h("p", { "data-remedy": true }, remedy(problem) ?? t("tryAgain")) };
  const known = { named: choicesOf(job).columns, cell: problem.cell };
  return h(
    "div.stack",
    refusalCard(job, head, flawList(problem, lines), omitted(problem.findings_omitted), job.error.retryable && retryButton(job)),
    problem.headings?.length > 0 && h("section.card.compare-list", h("h2", t("nameColumns")), columnForm(problem.headings, known, repeat)),
    lines.length > 0 && whatWasRead(problem, lines),
  );
}

function flawList(problem, lines) {
  const printed = new Map(lines.map((line) => [placeKey(line), line]));
  const itself = isSaidInFull(problem) ? [] : [{ ...problem, code: problem.reason, message: problem.detail }];
  const flaws = (problem.findings?.length ? problem.findings : itself).map((flaw) => {
    const place = placeName({ ...printed.get(placeKey(flaw)), ...flaw });
    const reason = why(flaw.code, problem.cause);
    return h("li.notice.plain", reason && h("p", place && [h("strong", place), ": "], reason), h("p.hint", { lang: "en" }, flaw.message));
  });
  return flaws.length > 0 && h("ul.compare-findings", { tabindex: flaws.length > 3 && 0 }, flaws);
}

/** The page follows the job, and so shows its new outcome by itself. */
export function retryButton({ id }) {
  const outlet = h("div.outlet");
  const retry = h("button", { onclick: () => attemptComparison(retry, outlet, () => call("POST", `api/jobs/${id}/retry`)) }, t("retry"));
  return [h("div", retry), outlet];
}

const omitted = (more) => more > 0 && h("p.hint", t("omitted", { more }));

function whatWasRead({ unproven_rows_omitted: more, findings = [], cause }, lines) {
  const failing = new Set(findings.map(placeKey));
  const fails = (line) => failing.has(placeKey(line));
  const fault = cause === "invoice" ? { tone: "bad", label: t("doesNotHold") } : { tone: "warn", label: t("notConfirmed") };
  const body = h("tbody");
  const pages = pager((part) => fill(body, part.map((line) => readLine(line, fails(line) && fault))));
  pages.show(lines, Math.max(0, lines.findIndex(fails)));
  const figures = ["qty", "unit_price", "total"].map((name) => h("th.numeric", t(name)));
  return h(
    "section.card.compare-list",
    h("h2", t("whatWasRead")),
    cause === "layout" && h("p.hint", t("mayBeMisread")),
    h(
      "div.compare-scroller",
      { tabindex: 0, role: "group", "aria-label": t("whatWasRead") },
      h("table.compare-read", h("thead", h("tr", h("th", t("item")), figures)), body),
    ),
    pages.element,
    omitted(more),
  );
}

function readLine(line, fault) {
  const name = [line.sku, line.description].filter(Boolean).join(" · ");
  return h(
    fault ? `tr.${fault.tone}` : "tr",
    h("td", h("div", name), h("div.row", h("span.hint", placeName(line)), fault && h("span.badge", fault.label))),
    [line.qty, line.unit_price, line.amount].map((figure) => h("td.numeric", figure ?? "–")),
  );
}

/** Refusals from older versions list the orders' numbers only. */
function orderQuestion(job, repeat) {
  const { problem } = job.details;
  const orders = problem.orders ?? (problem.choices ?? []).map((number) => ({ number }));
  const hasChoice = orders.length > (problem.reason === "cancelled_order" ? 1 : 0);
  if (!hasChoice) return explanation(job, repeat);
  const head = { tone: "busy", seal: "file", headline: t("whichOrder"), lead: h("p", why(problem.reason), " ", t("pickOrder")) };
  const change = () => openWide(t("nameColumns"), columnForm(problem.headings, { named: choicesOf(job).columns }, repeat));
  return refusalCard(job, head, orderPicker(orders, repeat), problem.headings?.length > 0 && h("div", h("button.small", { onclick: change }, t("changeColumns"))));
}
