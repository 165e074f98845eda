// The result's rows as the page lists them: with the invoice's own lines, and differences first.

import { h } from "../core/dom.js";
import { currencyOf, rounding, signed } from "./money.js";
import { locator, placeKey } from "./places.js";
import { t } from "./text.js";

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
      round,
      lines: (row.invoice?.cites ?? []).map(locate),
    }))
    .sort((a, b) => weight(b) - weight(a));
}

function chargeRow(charge) {
  const invoice = { total: charge.amount, cites: [charge] };
  return { key: charge.description, status: "only_in_invoice", differences: [], invoice, order: null, delta: null };
}

/** The largest sum comes first. This float only sorts, and is never shown. */
const weight = ({ status, delta, invoice, order }) =>
  status === "match" ? -1 : Math.abs(Number(delta ?? (invoice ?? order).total));

export function statusBadge({ status, differences }) {
  if (status === "match") return h("span.badge.good", t("rowMatches"));
  if (status !== "different") return h(`span.badge.${status === "only_in_order" ? "warn" : "bad"}`, t(status));
  const causes = differences.filter((name) => name !== "total");
  return h("span.badge.bad", t(causes.length > 1 ? "bothDiffer" : `${causes[0] ?? "total"}Differs`));
}

export const difference = ({ status, delta }) => status === "different" && delta !== null && h("strong", signed(delta));

/** One side of a row: its amount, and under that its quantity and price. */
export function figures(side) {
  if (!side) return h("span.muted", "–");
  return h("div.compare-pile", side.total, side.qty && side.unit_price && h("span.hint", `${side.qty} × ${side.unit_price}`));
}

const MOST_POSITIONS = 6;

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
