// The rows of a result. One is always chosen, and the arrow keys move the choice.

import { fill, h, set } from "../core/dom.js";
import { pager } from "./pager.js";
import { difference, figures, positions, statusBadge } from "./rows.js";
import { t } from "./text.js";

const SEARCH_FROM = 15; // Rows. Fewer are taken in at a glance.
export const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

/** `remarks` stand under the rows. */
export function rowTable(rows, inspector, remarks) {
  let [found, chosen, buttons] = [rows, null, new Map()];
  const body = h("tbody", { onkeydown });
  const headings = ["billed", "ordered", "difference"].map((name) => h(`th.numeric.compare-${name}`, t(name)));
  const scroller = h("div.compare-scroller", h("table.compare-rows", h("thead", h("tr", h("th", t("item")), headings)), body));
  const pages = pager(draw);

  function draw(part) {
    buttons = new Map(part.map((row) => [row, h("button.compare-key", { tabindex: -1 }, row.key)]));
    fill(body, part.length ? part.map(line) : h("tr", h("td.muted", { colspan: 4 }, t("noneFound"))));
    scroller.scrollTop = 0;
    if (part.length) choose(buttons.has(chosen) ? chosen : part[0]);
  }

  function line(row) {
    function onclick() {
      choose(row).focus({ preventScroll: true });
      inspector.reveal();
    }
    const place = positions(row);
    const about = h("span.hint.compare-about", place, place && row.description && " · ", row.description);
    const alone = !(row.invoice && row.order) && h("span.compare-alone", (row.invoice ?? row.order).total);
    return h(
      "tr",
      { onclick, "data-status": row.status },
      h("th", { scope: "row" }, buttons.get(row), about),
      h("td.numeric.compare-billed", figures(row.invoice)),
      h("td.numeric.compare-ordered", figures(row.order)),
      h("td.numeric", h("div.compare-pile", difference(row), alone, statusBadge(row))),
    );
  }

  function choose(row) {
    if (buttons.has(chosen)) set(buttons.get(chosen), { tabindex: -1, "aria-current": null });
    if (row !== chosen) inspector.show((chosen = row));
    return set(buttons.get(row), { tabindex: 0, "aria-current": true });
  }

  function onkeydown(event) {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const at = Math.max(0, Math.min(found.indexOf(chosen) + STEPS[event.key], found.length - 1));
    if (!buttons.has(found[at])) pages.show(found, at);
    choose(found[at]).focus({ preventScroll: true });
    buttons.get(chosen).closest("tr").scrollIntoView({ block: "nearest" });
  }

  function oninput({ target }) {
    const wanted = target.value.trim().toLowerCase();
    const names = (row) => [row.key, row.description, ...row.lines.flatMap((each) => [each.sku, each.description])];
    found = rows.filter((row) => names(row).some((name) => name?.toLowerCase().includes(wanted)));
    pages.show(found);
  }

  pages.show(rows);
  const differing = rows.filter((row) => row.status !== "match").length;
  return h(
    "section.card.compare-list",
    h(
      "div.row.apart",
      h("div.row", h("h2", t("rows")), h("span.muted", t("tally", { differing, all: rows.length }))),
      rows.length >= SEARCH_FROM && h("input", { type: "search", "aria-label": t("search"), placeholder: t("search"), oninput }),
    ),
    scroller,
    pages.element,
    remarks,
  );
}
