// The result's rows as the page lists them: with the invoice's own lines, and differences first.

import { h } from "../core/dom.js";
import { t } from "./text.js";

export const placeKey = ({ page, ordinal }) => `${page}:${ordinal}`;
export const isZero = (figure) => !/[1-9]/.test(figure);
export const signed = (figure) => (isZero(figure) || figure.startsWith("-") ? figure : `+${figure}`);

/** A charge that was not ordered counts as overbilled, so it is listed like an item. */
export function rowsOf({ rows, findings, invoice }) {
  const printed = new Map([...(invoice.discounts ?? []), ...invoice.charges, ...invoice.lines].map((line) => [placeKey(line), line]));
  const unordered = new Set(findings.map(placeKey));
  const charges = invoice.charges.filter((charge) => unordered.has(placeKey(charge))).map(chargeRow);
  return [...rows, ...charges]
    .map((row) => ({ ...row, lines: (row.invoice?.cites ?? []).map((cite) => printed.get(placeKey(cite)) ?? cite) }))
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
