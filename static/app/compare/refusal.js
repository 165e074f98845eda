// A comparison that gave no result: why, what to do, and what was read.

import { fill, h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { isSaidInFull, sentence } from "../core/problems.js";
import { attempt, field, icon } from "../core/widgets.js";
import { pager } from "./pager.js";
import { cause, remedy } from "./reasons.js";
import { placeKey } from "./rows.js";
import { t } from "./text.js";

const MOST_CHOICES = 100; // The server lists no more, so there may be others.

function card(job, { tone, seal, headline, lead }, ...content) {
  return h(
    `section.card.stack.compare-verdict.${tone}`,
    { "data-code": job.error.code },
    h(
      "div.compare-summary",
      h("span.compare-seal", icon(seal)),
      h("div", h("h2", { tabindex: -1, "data-headline": true }, headline), lead),
    ),
    content,
    h("p.muted.compare-source", h("strong", job.details.label), " · ", moment(job.created_at)),
  );
}

const why = (reason) => cause.has(reason) && cause(reason);
const inEnglish = (detail) => h("p.hint", { lang: "en" }, detail);

function where(place) {
  const key = (place.cell && "cell") || (place.row && "row") || (place.ordinal && "line") || (place.page && "page");
  return key && h("strong", t(key, place), ": ");
}

export function refusalView(job) {
  const { problem } = job.details;
  const advice = remedy(problem);
  const itself = isSaidInFull(problem) ? [] : [{ ...problem, code: problem.reason, message: problem.detail }];
  const flaws = (problem.findings ?? itself).map((flaw) =>
    h("li.notice.plain", why(flaw.code) && h("p", where(flaw), why(flaw.code)), inEnglish(flaw.message)),
  );
  return h(
    "div.stack",
    card(
      job,
      { tone: "warn", seal: "alert", headline: sentence(problem), lead: advice && h("p", advice) },
      flaws.length > 0 && h("ul.compare-findings", { tabindex: flaws.length > 3 && 0 }, flaws),
      omitted(problem.findings_omitted),
    ),
    problem.unproven_rows?.length > 0 && whatWasRead(problem),
  );
}

const omitted = (more) => more > 0 && h("p.hint", t("omitted", { more }));

function whatWasRead({ unproven_rows: lines, unproven_rows_omitted: more, findings }) {
  const failing = new Set(findings.map(placeKey));
  const fails = (line) => failing.has(placeKey(line));
  const body = h("tbody");
  const pages = pager((part) => fill(body, part.map((line) => readLine(line, fails(line)))));
  pages.show(lines, Math.max(0, lines.findIndex(fails)));
  const figures = ["qty", "unit_price", "total"].map((name) => h("th.numeric", t(name)));
  return h(
    "section.card.compare-list",
    h("h2", t("whatWasRead")),
    h(
      "div.compare-scroller",
      { tabindex: 0, role: "group", "aria-label": t("whatWasRead") },
      h("table.compare-read", h("thead", h("tr", h("th", t("item")), figures)), body),
    ),
    pages.element,
    omitted(more),
  );
}

function readLine(line, fails) {
  const name = [line.sku, line.description].filter(Boolean).join(" · ");
  return h(
    fails ? "tr.bad" : "tr",
    h("td", h("div", name), h("div.row", h("span.hint", t("line", line)), fails && h("span.badge", t("doesNotHold")))),
    [line.qty, line.unit_price, line.amount].map((figure) => h("td.numeric", figure ?? "–")),
  );
}

/** `compare` takes an order's number. It is false when the page no longer holds the job's files. */
export function orderQuestion(job, compare) {
  const { reason, choices } = job.details.problem;
  const head = { tone: "busy", seal: "file", headline: t("whichOrder"), lead: h("p", why(reason)) };
  if (!compare) return card(job, head, h("p.hint", choices.join(", ")), h("p", t("filesAgain")));

  const outlet = h("div.outlet");
  const pick = (button, number) => attempt(button, outlet, () => compare(number));
  const buttons = choices.map((number) => h("button", { onclick: (event) => pick(event.currentTarget, number) }, number));
  const typed = h("input", { required: true });
  function onsubmit(event) {
    event.preventDefault();
    pick(event.target.querySelector("button"), typed.value);
  }
  const other = h("form.row.compare-other", { onsubmit }, field(t("otherOrder"), typed), h("button", t("compare")));
  return card(job, head, h("div.row.compare-choices", buttons), choices.length >= MOST_CHOICES && other, outlet);
}
