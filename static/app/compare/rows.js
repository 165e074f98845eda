// The result's rows as the page lists them: with the invoice's own lines, and differences first.

import { h } from "../core/dom.js";
import { currencyOf, rounding, signed } from "./money.js";
import { locator, placeKey } from "./places.js";
import { t } from "./text.js";

const LONGEST_FORMULA = 20; // Characters. A longer one is shown only for the chosen row.
const MOST_POSITIONS = 6;

/**
 * A charge that was not ordered counts as overbilled, so it is listed like an item.
 * Each side's `total` is rounded to whole cents, and `exact` keeps what it was.
 */
export function rowsOf(result) {
  const { rows, findings, invoice } = result;
  const [locate, round] = [locator(invoice), rounding(currencyOf(result))];
  const unordered = new Set(findings.filter(({ code }) => code === "unordered_charge").map(placeKey));
  const charges = invoice.charges.filter((charge) => unordered.has(placeKey(charge))).map(chargeRow);
  const rounded = (side) => side && { ...side, total: round(side.total), exact: side.total };
  return [...rows, ...charges]
    .map((row) => ({
      ...row,
      invoice: rounded(row.invoice),
      order: rounded(row.order),
      delta: row.delta && round(row.delta),
      lines: (row.invoice?.cites ?? []).map(locate),
    }))
    .sort((a, b) => weight(b) - weight(a));
}

function chargeRow(charge) {
  const invoice = { total: charge.amount, cites: [charge] };
  return { key: charge.description, status: "only_in_invoice", differences: [], invoice, order: null, delta: null };
}

/** The largest sum comes first. This float only sorts, and is never shown. */
function weight({ status, delta, invoice, order, overbilled = 0, not_billed = 0 }) {
  if (status === "match") return -1;
  return Math.max(Math.abs(delta ?? (invoice ?? order).total), overbilled, not_billed);
}

export function statusBadge({ status, differences, order }) {
  if (status === "match") return h("span.badge.good", t("rowMatches"));
  if (status === "only_in_order" && order.total.startsWith("-")) return h("span.badge.bad", t("notDeducted"));
  if (status !== "different") return h(`span.badge.${status === "only_in_order" ? "warn" : "bad"}`, t(status));
  const causes = differences.filter((name) => name !== "total");
  return h("span.badge.bad", t(causes.length > 1 ? "bothDiffer" : `${causes[0] ?? "total"}Differs`));
}

/** Fewer items at a higher price can cost less in all, so what is overbilled is said beside a lower amount. */
export function difference({ status, delta, overbilled }) {
  if (status !== "different" || delta === null) return null;
  return [h("strong", signed(delta)), overbilled && overbilled !== delta && h("span.hint", t("ofWhichOverbilled", { overbilled }))];
}

/** One side of a row: its amount, and under that what gives it. */
export function figures(side) {
  if (!side) return h("span.muted", "–");
  const { qty, unit_price, total, formula } = side;
  const isProduct = qty && unit_price && Math.abs(qty * unit_price - total) < 0.01;
  const isShort = formula?.includes("*") && formula.length <= LONGEST_FORMULA;
  const working = isProduct ? `${qty} × ${unit_price}` : isShort && formula.replaceAll("*", "×");
  return h("div.compare-pile", total, working && h("span.hint", working));
}

/** Which of the invoice's items a row stands for, and which of them differ. */
export function positions({ lines }) {
  const items = lines.filter((line) => line.position);
  const differing = items.filter((line) => line.differs);
  const listed = (some) => ({
    count: some.length,
    list: some.slice(0, MOST_POSITIONS).map((line) => line.position).join(", ") + (some.length > MOST_POSITIONS ? ", …" : ""),
  });
  if (!items.length) return null;
  return [t("items", listed(items)), differing.length > 0 && [" · ", h("mark.bad", t("itemsDiffer", listed(differing)))]];
}
