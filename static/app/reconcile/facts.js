// What is known of one document. `point(cite)` marks a place on its page.

import { isZero } from "../compare/money.js";
import { paymentDetails } from "../compare/payment.js";
import { t as compareText } from "../compare/text.js";
import { h } from "../core/dom.js";
import { joined, sum } from "./cells.js";
import { TONES, needsAttention, reasonTitle, reasonsOf } from "./decisions.js";
import { t } from "./text.js";

const MOST_DIFFERENCES = 200; // The workbook has all.

const hasPlace = (cite) => Boolean(cite?.page || cite?.path);

function showButton(cite, point) {
  return hasPlace(cite) && h("button.compare-link", { onclick: () => point(cite) }, t("show"));
}

export function sums(shown) {
  const figure = (name) => shown[name] && (name === "payable" || !isZero(shown[name])) && h("div", h("dt", t(name)), h("dd", { "data-figure": name }, sum(shown[name], shown.currency)));
  const figures = ["payable", "withheld", "at_stake"].map(figure).filter(Boolean);
  return figures.length > 0 && h("dl.compare-payment.compare-main", figures);
}

export function reasonList(shown, point) {
  function entry({ code, message, decision, amount, cite }) {
    const stake = amount && !isZero(amount) && h("strong", sum(amount, shown.currency));
    return h(
      `li.notice.${needsAttention(decision) ? (TONES[decision] ?? "warn") : "plain"}`,
      { "data-reason": code },
      h("p.row.apart", h("strong", reasonTitle(code)), stake),
      h("p", { lang: "en" }, message),
      shown.read_from && hasPlace(cite) && h("p", showButton(cite, point)),
    );
  }
  const reasons = reasonsOf(shown);
  return reasons.length > 0 && h("ul.compare-findings", { "aria-label": t("reasons") }, reasons.map(entry));
}

export function differenceList({ differences: all, currency }, point) {
  // Wrong tax and the like are no line, and their reasons have said all.
  const differences = all.filter((line) => line.billed_total || line.billed_qty || line.ordered_qty);
  function entry(line) {
    const product = (qty, price) => (qty && price ? `${qty}\u00a0×\u00a0${price}` : (qty ?? price));
    const figures = [
      [t("billed"), product(line.billed_qty, line.billed_price) ?? line.billed_total],
      [compareText("ordered"), product(line.ordered_qty, line.ordered_price) ?? "–"],
      [t("left"), line.left_qty],
      [t("received"), line.received_qty],
      [t("at_stake"), line.at_stake && !isZero(line.at_stake) && sum(line.at_stake, currency)],
    ];
    const rows = line.order_rows.length > 0 && [compareText("order"), ": ", h("span", { lang: "en" }, line.order_rows.join(", "))];
    return h(
      "li",
      h("p", h("strong", line.item), line.description !== line.item && [" ", line.description]),
      h("dl.compare-payment", figures.map(([name, value]) => value && h("div", h("dt", name), h("dd", value)))),
      h("p.hint", joined([...line.codes.map(reasonTitle), rows, showButton(line.cite, point)])),
    );
  }
  const more = differences.length - MOST_DIFFERENCES;
  return (
    differences.length > 0 &&
    h("section.compare-list", h("h2", t("differences")), h("ul.month-lines", differences.slice(0, MOST_DIFFERENCES).map(entry)), more > 0 && h("p.hint", compareText("omitted", { more })))
  );
}

/** The row has all that a payment needs, so this does not wait for the invoice to be fetched. */
export function payment(shown, point) {
  if (!shown.read_from) return null;
  const { supplier: name, iban, orders, read_from, checks } = shown;
  const invoice = { ...shown, supplier: { name, iban }, order_numbers: orders, xml: read_from === "xml", not_proved: read_from === "scan" ? ["sku", "number", "iban"] : [] };
  return h("section.compare-list", paymentDetails({ invoice, checks, findings: [] }, (_, [cite]) => point(cite), { isInPlace: true }));
}
