// The chosen row: what each file says, side by side, and its line on the invoice's page.

import { fill, h } from "../core/dom.js";
import { placeName } from "./places.js";
import { statusBadge } from "./rows.js";
import { picturesOf, sheet } from "./sheet.js";
import { t } from "./text.js";

const MOST_PLACES = 4;
const UNSAID = { qty: "lumpSum", unit_price: "severalPrices" };

/** `hint(row)` gives what is said about a row's near miss, if it has one. */
export function inspector(job, result, hint) {
  const facts = h("div.compare-facts", { "aria-live": "polite", "aria-atomic": true });
  const paper = sheet(picturesOf(job), result);
  const element = h("section.card.compare-inspector", { "aria-label": t("chosen") }, facts, paper.element);

  function show(row) {
    fill(
      facts,
      h("div.row.apart", h("h2", row.key, row.description && h("span.muted", ` ${row.description}`)), statusBadge(row)),
      sides(row),
      notes(row).map((note) => h("p.hint", note)),
      hint(row),
    );
    paper.show(row.lines);
  }

  /** Beside the rows it is in sight, and scrolling would move them under the pointer. */
  function reveal() {
    if (element.offsetTop > element.previousElementSibling.offsetTop) element.scrollIntoView({ block: "nearest" });
  }

  return { element, show, reveal };
}

/** How the row was paired, and whatever keeps its figures from speaking for themselves. */
function notes({ matched_by, lines, overbilled, not_billed }) {
  const [pack, taxed, rounded] = ["pack_size", "included_tax", "rounded_price"].map((name) => lines.find((line) => line[name]));
  return [
    overbilled && not_billed && t("bothAtStake", { overbilled, not_billed }),
    t.has(`by_${matched_by}`) && t(`by_${matched_by}`),
    pack && t("inPacks", pack),
    taxed && t("withTax", taxed),
    rounded && t("roundedPrice"),
  ].filter(Boolean);
}

function sides({ invoice, order, differences, lines }) {
  function line(name, say = (side) => (side[name] === null ? t(UNSAID[name]) : side[name])) {
    const cells = [invoice, order].map((side) => {
      const said = (side && say(side)) ?? "–";
      return h("td", differences.includes(name) ? h("mark.bad", said) : said);
    });
    return h("tr", h("th", { scope: "row" }, t(name)), cells);
  }
  // A discount, a price per hundred, several lines or a rounding: the amount is not plainly the product.
  const isWorked = (side) => side?.formula && (side.exact !== side.total || ![`${side.qty} * ${side.unit_price}`, side.total].includes(side.formula));
  return h(
    "table.compare-sides",
    h("thead", h("tr", h("td"), h("th", t("invoice")), h("th", t("order")))),
    h(
      "tbody",
      line("qty"),
      line("unit_price"),
      [invoice, order].some(isWorked) && line("formula", working),
      line("total"),
      line("place", (side) => places(side === invoice ? lines : side.cites)),
    ),
  );
}

function working({ formula, exact, total }) {
  return formula && h("span.compare-formula", formula.replaceAll(" * ", " × "), exact !== total && formula !== exact && ` = ${exact}`);
}

/** Of a repeated code's lines, those that differ come first, so that they are never the ones left out. */
function places(cites) {
  const more = cites.length - MOST_PLACES;
  const sorted = more > 0 ? [...cites.filter((cite) => cite.differs), ...cites.filter((cite) => !cite.differs)] : cites;
  const listed = sorted.slice(0, MOST_PLACES).map((cite) => {
    const figures = cites.length > 1 && cite.qty && `: ${cite.qty}\u00a0×\u00a0${cite.unit_price}`;
    return h("div", cite.differs ? h("mark.bad", placeName(cite), figures, " ", t("thisDiffers")) : [placeName(cite), figures]);
  });
  return [listed, more > 0 && t("andMore", { more })];
}
