// The table of an XML invoice's lines. A long one is shown a part at a time.

import { fill, h } from "../../core/dom.js";
import { pager } from "../pager.js";
import { t } from "./text.js";
import { unitName } from "./units.js";

/** `shows(element, path)` notes which line a row stands for. `onturn` is called when other lines are on show. */
export function lineTable({ invoice: { lines }, rows }, shows, onturn) {
  const worked = workings(rows);
  const made = new Map(); // For each position that has been on show, its row.
  const body = h("tbody");
  const pages = pager(draw);

  function draw(part) {
    for (const line of part) if (!made.has(line.position)) made.set(line.position, shows(row(line, worked.get(line.path)), line.path));
    fill(body, part.map(({ position }) => made.get(position)));
    onturn();
  }

  const headings = [["position", "item"].map((name) => h("th", t(name))), ["qty", "unit_price", "amount"].map((name) => h("th.numeric", t(name)))];
  const table = h("table.compare-xml-lines", h("thead", h("tr", headings)), body);
  return {
    element: lines.length ? [table, pages.element] : h("p.muted", t("noLines")),
    turnTo: (position) => pages.show(lines, position - 1),
    isOnShow: (position) => made.get(position)?.parentNode === body,
  };
}

/** By path, how each line's amount comes about. Only the rows tell, and one of several lines adds up theirs. */
function workings(rows) {
  const ofRow = ({ invoice: { cites, formula } }) => {
    const terms = formula.split(/ \+ (?=\S+ \* )/);
    return terms.length === cites.length ? cites.map(({ path }, at) => [path, terms[at]]) : [];
  };
  return new Map(rows.filter((each) => each.invoice).flatMap(ofRow));
}

function row({ position, sku, description, qty, unit, unit_price, amount }, formula) {
  // A price for a hundred, or a discount, would otherwise make the amount look wrong.
  const working = formula?.startsWith(`${qty} * ${unit_price} `) && formula.replaceAll(" * ", " × ");
  return h(
    "tr",
    h("td.muted", position),
    h("th", { scope: "row" }, description ?? sku ?? "–", description && sku && h("div.muted", sku), working && h("div.muted", working)),
    h("td.numeric", qty, qty && unit && [" ", unitName(unit, qty)]),
    h("td.numeric", qty && unit_price),
    h("td.numeric", amount),
  );
}
