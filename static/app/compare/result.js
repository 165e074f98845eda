// A finished comparison. Every figure is a string from the result, and is shown as it stands.

import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { icon } from "../core/widgets.js";
import { inspector } from "./inspector.js";
import { isZero, placeKey, rowsOf } from "./rows.js";
import { rowTable } from "./table.js";
import { t } from "./text.js";

const TONES = { match: "good", partial: "warn", discrepancies: "bad" };

export const verdictBadge = (verdict) => h(`span.badge.${TONES[verdict]}`, t(verdict));

export function resultView(job, result) {
  const rows = rowsOf(result);
  const chosen = inspector(job, result.invoice);
  const head = [summary(result), findings(result), downloads(job, result)];
  const unused = result.order.ignored_columns;
  return h(
    "div.stack",
    { "data-verdict": result.verdict },
    h(`section.card.stack.compare-verdict.${TONES[result.verdict]}`, head),
    h("div.compare-desk", rowTable(rows, chosen), chosen.element),
    unused.length > 0 && h("p.hint", t("unusedColumns", { names: unused.join(", ") })),
  );
}

function summary({ verdict, summary, invoice, order }) {
  const currency = invoice.currency ?? order.currency;
  function figure(name, label, amount, tone) {
    const shown = amount === null ? t("notKnown") : [amount, currency && h("small", ` ${currency}`)];
    const stands = amount !== null && !isZero(amount);
    return h(stands ? `div.compare-stake.${tone}` : "div", h("dt", label), h("dd", { "data-figure": name }, shown));
  }
  return h(
    "div.compare-summary",
    h("span.compare-seal", icon(verdict === "match" ? "check" : "alert")),
    h("div", h("h2", { tabindex: -1, "data-headline": true }, t(verdict)), h("p", t(`${verdict}Means`))),
    h(
      "dl.compare-money",
      figure("overbilled", t("overbilled"), summary.overbilled, "bad"),
      figure("not_billed", t("notBilled"), summary.not_billed, "warn"),
    ),
  );
}

function findings({ findings, invoice }) {
  const charges = new Map(invoice.charges.map((charge) => [placeKey(charge), charge]));
  const said = findings.map((finding) => {
    const charge = charges.get(placeKey(finding));
    if (charge) return h("li.notice.warn", t("chargeFound", charge));
    return h("li.notice.warn", t.has(finding.code) && h("strong", t(finding.code)), h("p", { lang: "en" }, finding.message));
  });
  said.push(...(invoice.discounts ?? []).map((discount) => h("li.notice.plain", t("discountFound", discount))));
  return said.length > 0 && h("ul.compare-findings", said);
}

function downloads({ id, created_at, details }, { order }) {
  const link = (name, label) =>
    h("a.button", { href: `api/jobs/${id}/outputs/${name}`, download: name }, icon("download"), label);
  const numbers = order.numbers.join(", ");
  const ordered = numbers !== "" && [" · ", t("orderNumber", { numbers })];
  return h(
    "div.row.apart",
    h("p.muted.compare-source", h("strong", details.label), ordered, " · ", moment(created_at)),
    h("div.row", link("report.md", t("report")), link("comparison.csv", t("csv"))),
  );
}
