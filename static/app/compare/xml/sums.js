// The sums of an XML invoice, from its lines down to the amount due.

import { h } from "../../core/dom.js";
import { withCurrency } from "../money.js";
import { t } from "./text.js";

// The XML also states these totals. They are not in the result, but a finding may cite one.
const TOTALS = { allowance: "AllowanceTotalAmount", charge: "ChargeTotalAmount" };

/** `shows(element, ...paths)` notes which part of the XML an element stands for. */
export function sumTable(invoice, shows) {
  const sums = withStatedTotals(invoice);
  const totalsAt = sums.findLast(({ kind }) => ["lines", "net", "gross", "amount_due"].includes(kind))?.path;
  const hasAllTax = sums.some(({ kind }) => kind === "allTax");

  function row(sum) {
    const { kind, amount, path } = sum;
    const isDue = kind === "amount_due";
    const label = isDue && invoice.type === "credit_note" ? t("credited") : labelOf(sum);
    const element = h("tr", { "data-sum": kind }, h("th", { scope: "row" }, label), h("td.numeric", isDue ? withCurrency(amount, invoice.currency) : amount));
    return shows(element, path, TOTALS[kind] && totalsAt?.replace(/[^/]+$/, TOTALS[kind]), kind === "tax" && !hasAllTax && invoice.cites.tax?.path);
  }

  return sums.length > 0 && h("table.compare-xml-sums", h("tbody", sums.map(row)));
}

/** The result's `sums` hold only what counts towards the amount due. The page shows the stated totals too. */
function withStatedTotals({ xml, cites, tax, amount_due }) {
  const sums = [...xml.sums];
  const taxes = sums.filter(({ kind }) => kind === "tax");
  if (tax && (taxes.length > 1 || taxes[0]?.amount !== tax)) {
    const last = sums.findLastIndex(({ kind }) => ["lines", "net", "tax"].includes(kind));
    sums.splice(last + 1, 0, { kind: taxes.length ? "allTax" : "tax", amount: tax, path: cites.tax?.path });
  }
  if (amount_due && !sums.some(({ kind }) => kind === "amount_due")) sums.push({ kind: "amount_due", amount: amount_due, path: cites.amount_due?.path });
  return sums;
}

function labelOf({ kind, description, rate, base }) {
  const name = t.has(kind) ? t(kind) : kind;
  // For a discount or a charge that gives no reason, the server has these English words.
  if (kind !== "tax") return description && !["Discount", "Charge"].includes(description) ? description : name;
  return [description && description !== "VAT" ? description : name, rate && [" ", t("rate", { rate })], base && [" ", h("span.muted", t("onBase", { base }))]];
}
