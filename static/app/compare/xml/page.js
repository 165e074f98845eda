// An XML invoice as a page that a person can read, drawn from the result.

import { h } from "../../core/dom.js";
import { day } from "../../core/format.js";
import { groupedIban } from "../money.js";
import { lineTable } from "./lines.js";
import { marks } from "./marks.js";
import { sumTable } from "./sums.js";
import { t } from "./text.js";

/** `mark(places)` marks what stands for those cites, and nothing else. */
export function xmlPage(result) {
  const { invoice } = result;
  const { xml, cites, supplier } = invoice;
  const { shows, markOnly } = marks();
  let cited = [];
  const lines = lineTable(result, shows, () => markOnly(cited.filter(({ ordinal }) => !ordinal || lines.isOnShow(ordinal))));
  const fact = (name, value) => value && shows(h("div", h("dt", t(name)), h("dd", value)), cites[name]?.path);
  const list = (...facts) => facts.some(Boolean) && h("dl", facts);

  function party(role, [name, ...address], cite, more) {
    return (name || more) && h("div", h("p.compare-xml-label", t(role)), shows(h("strong", name), cite?.path), address.map((line) => h("p", line)), more);
  }

  function mark(places) {
    cited = places;
    lines.turnTo((places.find((place) => place.differs) ?? places[0])?.ordinal || 1);
  }

  // A finding about the whole document cites its root, for which the title stands.
  const root = [...Object.values(cites), ...xml.sums][0]?.path?.match(/^\/[^/]+/)[0];
  const title = shows(h("h3", t(invoice.type ?? "invoice")), cites.type?.path, root);
  const element = h(
    "article.compare-xml",
    h(
      "div.compare-xml-pair",
      h("div", title, invoice.type === "other" && xml.type_code && h("p.muted", t("typeCode", xml))),
      list(
        fact("number", invoice.number),
        fact("date", invoice.date && day(invoice.date)),
        fact("due_date", invoice.due_date && day(invoice.due_date)),
        fact("order_numbers", invoice.order_numbers.join(", ") || null),
        fact("currency", invoice.currency),
      ),
    ),
    h("div.compare-xml-pair", party("seller", xml.seller, cites.supplier, list(fact("tax_id", supplier.tax_id))), party("buyer", xml.buyer)),
    lines.element,
    sumTable(invoice, shows),
    list(fact("iban", supplier.iban && groupedIban(supplier.iban)), fact("payment_terms", xml.payment_terms)),
    xml.notes.length > 0 && h("div.compare-xml-notes", h("p.compare-xml-label", t("notes")), xml.notes.map((note) => h("p", note))),
    h("p.compare-xml-origin", t("drawn", xml)),
  );
  return { element, mark };
}
