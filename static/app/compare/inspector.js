// The chosen row: what each file says, side by side, and its line on the invoice's page.

import { fill, h } from "../core/dom.js";
import { statusBadge } from "./rows.js";
import { sheet } from "./sheet.js";
import { t } from "./text.js";

const MOST_PLACES = 3;
const UNSAID = { qty: "lumpSum", unit_price: "severalPrices" };

export function inspector(job, invoice) {
  const facts = h("div.compare-facts", { "aria-live": "polite", "aria-atomic": true });
  const paper = sheet(job, invoice.pages);
  const element = h("section.card.compare-inspector", { "aria-label": t("chosen") }, facts, paper.element);

  function show(row) {
    const pairing = `by_${row.matched_by}`;
    fill(
      facts,
      h("div.row.apart", h("h2", row.key, row.description && h("span.muted", ` ${row.description}`)), statusBadge(row)),
      sides(row),
      t.has(pairing) && h("p.hint", t(pairing)),
      row.hint && h("div.notice.plain", h("strong", t("nearMiss")), h("p", { lang: "en" }, row.hint)),
    );
    paper.show(row.lines);
  }

  /** Beside the rows it is in sight, and scrolling would move them under the pointer. */
  function reveal() {
    if (element.offsetTop > element.previousElementSibling.offsetTop) element.scrollIntoView({ block: "nearest" });
  }

  return { element, show, reveal };
}

function sides({ invoice, order, differences }) {
  function line(name, say = (side) => (side[name] === null ? t(UNSAID[name]) : side[name])) {
    const cells = [invoice, order].map((side) => {
      const said = (side && say(side)) ?? "–";
      return h("td", differences.includes(name) ? h("mark.bad", said) : said);
    });
    return h("tr", h("th", { scope: "row" }, t(name)), cells);
  }
  // A discount, a price per hundred or several lines: the amount is not plainly the product.
  const isWorked = (side) => side?.formula && ![`${side.qty} * ${side.unit_price}`, side.total].includes(side.formula);
  return h(
    "table.compare-sides",
    h("thead", h("tr", h("td"), h("th", t("invoice")), h("th", t("order")))),
    h(
      "tbody",
      line("qty"),
      line("unit_price"),
      [invoice, order].some(isWorked) && line("formula", working),
      line("total"),
      line("place", places),
    ),
  );
}

const working = ({ formula }) => h("span.compare-formula", formula.replaceAll(" * ", " × "));

function places({ cites }) {
  const more = cites.length - MOST_PLACES;
  const listed = cites.slice(0, MOST_PLACES).map((cite) => h("div", t(cite.row ? "row" : "line", cite)));
  return [listed, more > 0 && t("andMore", { more })];
}
