// The month in short: how much needs attention, the control totals, and the run's notes.

import { isZero } from "../compare/money.js";
import { fill, h, set } from "../core/dom.js";
import { number } from "../core/format.js";
import { icon } from "../core/widgets.js";
import { cents, joined } from "./cells.js";
import { attentionCount, noteTitle } from "./decisions.js";
import { t } from "./text.js";

const FIGURES = ["billed", "payable", "withheld", "at_stake"];
const MOST_SKIPPED = 50;

/** `footer` stays as it is when `show(result)` is given a newer result. */
export function summary(...footer) {
  const headline = h("h2", { tabindex: -1, "data-headline": true });
  const [seal, lead, body] = [h("span.compare-seal"), h("p"), h("div.stack")];
  const element = h("section", h("div.compare-summary", seal, h("div", headline, lead)), body, footer);

  function show({ counts, tolerance, totals, notes, skipped }) {
    const count = attentionCount(counts);
    set(element, { class: `card stack compare-verdict ${count ? "warn" : "good"}` });
    fill(seal, icon(count ? "alert" : "check"));
    fill(headline, count ? t("attention", { count, all: counts.documents }) : t("allClear"));
    const tolerated = tolerance.percent && !isZero(tolerance.percent) && t("tolerated", tolerance);
    fill(lead, joined([t("accounted", counts), tolerated, tolerance.limit && t("limited", tolerance)], " "));
    fill(body, totalTable(totals), notes.length > 0 && h("ul.notice.warn.month-remarks", notes.map(note)), skippedList(skipped));
  }
  return { element, show };
}

function totalTable(totals) {
  function row([currency, sums]) {
    const cell = (name, shown) => h("td.numeric", { "data-total": name, "data-label": t(name) }, shown);
    return h(
      "tr",
      { "data-currency": currency },
      h("th", { scope: "row" }, currency === "unknown" ? t("unknownCurrency") : currency),
      cell("documents", number(sums.documents)),
      FIGURES.map((name) => cell(name, cents(sums[name], currency))),
    );
  }
  const headings = h("tr", h("th", t("currency")), ["documents", ...FIGURES].map((name) => h("th.numeric", t(name))));
  const table = h("table.month-totals", h("caption.visually-hidden", t("totals")), h("thead", headings), h("tbody", Object.entries(totals).map(row)));
  return Object.keys(totals).length > 0 && h("div", table, h("p.hint", t("totalsMean")));
}

function note({ code, message }) {
  return h("li", { "data-note": code }, noteTitle(code) && h("strong", noteTitle(code), " "), h("span", { lang: "en" }, message));
}

function skippedList(names) {
  const listed = h("p.compare-source", names.slice(0, MOST_SKIPPED).join(", "), names.length > MOST_SKIPPED && " …");
  return names.length > 0 && h("details.hint", h("summary", t("skipped", { count: names.length })), listed);
}
