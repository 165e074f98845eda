// Where in the two files something stands, said so that it can be found there.

import { t } from "./text.js";

/** All of an XML invoice that is no item has the same page and ordinal. */
export const placeKey = ({ page, ordinal, path }) => path ?? `${page}:${ordinal}`;

/** XML that was only held against the pages is not in the result, so it cannot be drawn. */
export const canBeShown = (invoice, place) => Boolean(place?.path ? invoice.xml : place?.page);

/** Results from older versions do not number their items, but list them in order. */
export const numbered = (lines) => lines.map((line, at) => ({ position: at + 1, ...line }));

/** Gives a function that adds to a cite all that is known of the line there, such as its box. */
export function locator({ lines, charges = [], discounts = [], cites = {} }) {
  const known = [...Object.values(cites).flat(), ...discounts, ...charges, ...numbered(lines)];
  const printed = new Map(known.map((line) => [placeKey(line), line]));
  return (cite) => ({ ...printed.get(placeKey(cite)), ...cite });
}

/** On a page, an ordinal counts lines in the order of extraction, which nobody can see, so it is never said. */
export function placeName(place) {
  if (place.path) return t(place.ordinal ? "itemInXml" : "inXml", place);
  const inOrder = (place.cell && "cell") || (place.row && "row");
  if (inOrder) return t(place.sheet ? `${inOrder}OfSheet` : inOrder, place);
  const key = (place.sheet && "sheet") || (place.page && (place.position ? "itemOnPage" : "page"));
  return key ? t(key, place) : null;
}
