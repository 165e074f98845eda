// A note to each supplier in dispute, to copy into a mail.

import { pager } from "../compare/pager.js";
import { fill, h } from "../core/dom.js";
import { copyButton } from "../core/widgets.js";
import { t } from "./text.js";

export function supplierNotes() {
  const list = h("div.month-notes");
  const pages = pager((part) => fill(list, part.map(note)));
  const element = h("section.card.compare-list", h("div", h("h2", t("supplierNotes")), h("p.hint", t("supplierNotesMean"))), list, pages.element);

  function show({ supplier_notes: notes }) {
    element.hidden = !notes.length;
    pages.show(notes);
  }
  return { element, show };
}

function note({ supplier, text }) {
  const name = supplier ?? t("unnamed");
  const said = h("p.month-note-text", { lang: "en", tabindex: 0 }, text);
  const copy = copyButton(text, () => getSelection().selectAllChildren(said));
  copy.classList.add("small");
  return h("div.month-note", { role: "group", "aria-label": t("noteTo", { supplier: name }) }, h("div.row.apart", h("h3", name), copy), said);
}
