// A finding that the invoice's pages and its XML say different things, with both values.

import { h } from "../core/dom.js";
import { day } from "../core/format.js";
import { texts } from "../core/language.js";
import { groupedIban } from "./money.js";

const t = texts({
  differs: [
    ({ what }) => `The pages and the XML differ in ${what}. A program pays what the XML says, so ask the supplier which is right.`,
    ({ what }) => `Sidene og XML-en er ulike når det gjelder ${what}. Et program betaler det som står i XML-en, så spør leverandøren hva som er riktig.`,
  ],
  onPage: ["On the page", "På siden"],
  inXml: ["In the XML", "I XML-en"],
  absent: ["Not there", "Står ikke der"],
});

const members = texts({
  number: ["the invoice number", "fakturanummeret"],
  type: ["the kind of document", "dokumenttypen"],
  date: ["the date", "datoen"],
  currency: ["the currency", "valutaen"],
  amount_due: ["the amount due", "beløpet å betale"],
  gross: ["the total with tax", "totalsummen"],
  tax: ["the tax", "avgiften"],
  iban: ["the IBAN", "IBAN"],
  lines: [({ item }) => (item ? `the line “${item}”` : "a line"), ({ item }) => (item ? `linjen «${item}»` : "en linje")],
});

const types = texts({
  invoice: ["Invoice", "Faktura"],
  credit_note: ["Credit note", "Kreditnota"],
  other: ["Not a bill", "Ikke en regning"],
});

const FORMATS = { date: day, iban: groupedIban, type: (type) => (types.has(type) ? types(type) : type) };

export const hasBothValues = ({ code, member }) => code === "xml_differs" && members.has(member);

/** Only the server's message says which of a line's figures differs, or why a page could not be searched. */
export const needsDetail = ({ member, on_page }, { read_from }) => member === "lines" || (on_page === null && read_from === "xml");

/** `item` names the line that the finding cites, if it cites one. */
export function xmlDifference({ member, on_page, in_xml }, item) {
  const shown = (value) => (value === null ? h("span.compare-plain", t("absent")) : (FORMATS[member]?.(value) ?? value));
  const side = (name, value) => h("div", h("dt", t(name)), h("dd", { "data-side": name }, shown(value)));
  return [h("p", t("differs", { what: members(member, { item }) })), h("dl.compare-payment.compare-both", side("onPage", on_page), side("inXml", in_xml))];
}
