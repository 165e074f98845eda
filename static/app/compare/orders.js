// The orders of a file that holds several, to choose one from.

import { fill, h } from "../core/dom.js";
import { number as count } from "../core/format.js";
import { texts } from "../core/language.js";
import { field } from "../core/widgets.js";
import { rounding, withCurrency } from "./money.js";
import { attemptComparison } from "./sender.js";

const t = texts({
  order: ["Order", "Ordre"],
  supplier: ["Supplier", "Leverandør"],
  lines: ["Lines", "Linjer"],
  total: ["Total", "Sum"],
  current: ["Compared now", "Brukt nå"],
  search: ["Find an order by number, supplier or total", "Finn en ordre på nummer, leverandør eller sum"],
  noneFound: ["No order in the list has those words.", "Ingen ordre i listen har de ordene."],
  other: ["Or type the order number", "Eller skriv inn ordrenummeret"],
  compare: ["Compare", "Sammenlign"],
});

const SEARCH_FROM = 9;
const MOST_LISTED = 100; // The server cuts a long list, so from here on the wanted order may be missing.

/** `orders` may have their numbers only. `repeat(choices)` compares again, and `current` are the numbers in use. */
export function orderPicker(orders, repeat, current = []) {
  const [body, outlet] = [h("tbody"), h("div.outlet")];
  const columns = ["supplier", "lines", "total"].filter((name) => orders.some((order) => order[name]));
  // A confirmed pair of items belongs to the order that it was confirmed for.
  const pick = (button, order_number) => attemptComparison(button, outlet, () => repeat({ order_number, same_items: {} }));

  function line({ number, supplier, lines, total, currency }) {
    const button = h("button.small", number);
    const cells = { supplier, lines: lines && count(lines), total: total && withCurrency(rounding(currency)(total), currency) };
    return h(
      "tr",
      { onclick: () => pick(button, number) },
      h("th", { scope: "row" }, h("div.row", button, current.includes(number) && h("span.badge.busy", t("current")))),
      columns.map((name) => h(name === "supplier" ? "td" : "td.numeric", cells[name] ?? "–")),
    );
  }

  function find(text) {
    const words = text.toLowerCase().split(/\s+/);
    const found = orders.filter(({ number, supplier, total }) => words.every((word) => [number, supplier, total].join(" ").toLowerCase().includes(word)));
    fill(body, found.length ? found.map(line) : h("tr", h("td.muted", { colspan: columns.length + 1 }, t("noneFound"))));
  }

  const typed = h("input", { required: true });
  function onsubmit(event) {
    event.preventDefault();
    pick(event.target.querySelector("button"), typed.value);
  }

  find("");
  const headings = [h("th", t("order")), columns.map((name) => h(name === "supplier" ? "th" : "th.numeric", t(name)))];
  return [
    orders.length >= SEARCH_FROM && field(t("search"), h("input", { type: "search", oninput: ({ target }) => find(target.value) })),
    orders.length > 0 && h("div.compare-scroller.compare-choices", h("table", h("thead", h("tr", headings)), body)),
    orders.length >= MOST_LISTED && h("form.row.compare-other", { onsubmit }, field(t("other"), typed), h("button", t("compare"))),
    outlet,
  ];
}
