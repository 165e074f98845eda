// Where on the invoice something stands, said so that it can be found on the paper.

import { h } from "../core/dom.js";
import { openWide } from "./dialog.js";
import { sheet } from "./sheet.js";
import { t } from "./text.js";

export const placeKey = ({ page, ordinal }) => `${page}:${ordinal}`;

/** Results from older versions do not number their items, but list them in order. */
export const numbered = (lines) => lines.map((line, at) => ({ position: at + 1, ...line }));

/** Gives a function that adds to a cite all that is known of the line there, such as its box. */
export function locator({ lines, charges = [], discounts = [], cites = {} }) {
  const known = [...Object.values(cites).flat(), ...discounts, ...charges, ...numbered(lines)];
  const printed = new Map(known.map((line) => [placeKey(line), line]));
  return (cite) => ({ ...printed.get(placeKey(cite)), ...cite });
}

/** An ordinal counts lines in the order of extraction, which nobody can see, so it is never said. */
export function placeName(place) {
  const key = (place.cell && "cell") || (place.row && "row") || (place.position && "itemOnPage") || (place.page && "page");
  return key ? t(key, place) : null;
}

/** Opens the invoice's page with `places` marked. `title` and `about` say what stands there. */
export function showPlaces(job, invoice, title, places, about) {
  const paper = sheet(job, invoice.pages);
  const unmarked = !places.some((place) => place.box) && h("p.hint", t("unmarked"));
  openWide(title, about, unmarked, paper.element).classList.add("compare-place");
  paper.show(places);
}
