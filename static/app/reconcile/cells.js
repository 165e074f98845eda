// How a document is named and summed up, while it is read and afterwards.

import { rounding, withCurrency } from "../compare/money.js";
import { h } from "../core/dom.js";
import { day } from "../core/format.js";
import { baseName } from "./selection.js";
import { t } from "./text.js";

const rounders = new Map(); // Making one costs far more than using it.

export function cents(figure, currency) {
  if (!rounders.has(currency)) rounders.set(currency, rounding(currency));
  return rounders.get(currency)(figure);
}

export const sum = (figure, currency) => (figure == null ? "–" : withCurrency(cents(figure, currency), currency));

export const joined = (parts, between = " · ") => parts.filter(Boolean).map((part, at) => [at > 0 && between, part]);

/** The file's own name, and the place in it of any document but its first. */
export const nameOf = ({ file, position }) => [baseName(file), position > 1 && [", ", t("nthInFile", { position })]];

/** `wrap(name)` gives the element that holds the name. The folder stands under it. */
export function fileCell(document, wrap) {
  const folder = document.file.slice(0, -baseName(document.file).length);
  return [wrap(nameOf(document)), h("span.hint.compare-about", joined([folder, document.attachment]))];
}

export function supplierCell({ supplier, number, date }) {
  return [h("span.compare-about", supplier ?? "–"), h("span.hint.compare-about", joined([number, date && day(date)]))];
}
