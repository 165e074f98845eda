// The invoices of a file that holds several, to choose one from.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { withCurrency } from "./money.js";
import { attemptComparison } from "./sender.js";

const t = texts({
  invoice: ["Invoice", "Faktura"],
  supplier: ["Supplier and order", "Leverandør og ordre"],
  due: ["Amount due", "Å betale"],
  unnumbered: [({ position }) => `No. ${position} in the file`, ({ position }) => `Nr. ${position} i filen`],
  page: [({ first }) => `Page ${first}`, ({ first }) => `Side ${first}`],
  pages: [({ first, last }) => `Pages ${first}–${last}`, ({ first, last }) => `Side ${first}–${last}`],
  current: ["Compared now", "Brukt nå"],
  unreadable: ["Cannot be read", "Kan ikke leses"],
});

/** Given only an order, the server takes the invoice that names it. A choice of order must not change the invoice. */
export function keepingInvoice(repeat, position) {
  return (changes) => repeat({ ...(position && "order_number" in changes && { invoice_number: `#${position}` }), ...changes });
}

/** `repeat(choices)` compares again, and `current` is the position of the invoice in use. */
export function invoicePicker(invoices, repeat, current) {
  const outlet = h("div.outlet");

  /** An order and a confirmed pair of items belong to the invoice that they were chosen for. */
  function pick(button, position) {
    const others = position !== current && { order_number: null, same_items: {} };
    attemptComparison(button, outlet, () => repeat({ invoice_number: `#${position}`, ...others }));
  }

  function line(invoice) {
    const { position, number, supplier, amount_due, currency, order_numbers, readable } = invoice;
    const button = h("button.small", number ?? t("unnumbered", invoice));
    const badges = [position === current && h("span.badge.busy", t("current")), !readable && h("span.badge.warn", t("unreadable"))];
    return h(
      "tr",
      { onclick: () => pick(button, position) },
      h("th", { scope: "row" }, h("div.row", button, badges), h("div.hint", whereabouts(invoice))),
      h("td", supplier ?? "–", h("div.hint", order_numbers.join(", "))),
      h("td.numeric", amount_due ? withCurrency(amount_due, currency) : "–"),
    );
  }

  const headings = h("tr", h("th", t("invoice")), h("th", t("supplier")), h("th.numeric", t("due")));
  return [h("div.compare-scroller.compare-choices.compare-invoices", h("table", h("thead", headings), h("tbody", invoices.map(line)))), outlet];
}

function whereabouts({ attachment, pages }) {
  const range = pages.length > 0 && t(pages.length > 1 ? "pages" : "page", { first: pages[0], last: pages.at(-1) });
  return [attachment, attachment && range && " · ", range];
}
