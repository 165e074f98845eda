// Shows a long list a part at a time, so that the page stays small however many rows there are.

import { fill, h, set } from "../core/dom.js";
import { t } from "./text.js";

const AT_A_TIME = 100;

/** `draw` gets the items that are to be shown. */
export function pager(draw) {
  let [items, first] = [[], 0];
  const range = h("span.hint", { role: "status" });
  const previous = h("button.small", { onclick: () => turnTo(first - AT_A_TIME) }, t("previous"));
  const next = h("button.small", { onclick: () => turnTo(first + AT_A_TIME) }, t("next"));
  const element = h("div.row.end.compare-pager", range, previous, next);

  function turnTo(at) {
    if (at >= 0 && at < items.length) show(items, at);
  }

  /** Shows the part of `all` that holds the item at `at`. */
  function show(all, at = 0) {
    [items, first] = [all, at - (at % AT_A_TIME)];
    const last = Math.min(first + AT_A_TIME, items.length);
    element.hidden = items.length <= AT_A_TIME;
    fill(range, t("range", { first: first + 1, last, all: items.length }));
    set(previous, { "aria-disabled": first === 0 });
    set(next, { "aria-disabled": last === items.length });
    draw(items.slice(first, last));
  }

  return { element, show };
}
