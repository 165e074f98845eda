// The PDFs that were chosen, in an order that can be changed with buttons or by dragging.

import { fill, h, set } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { size } from "../core/format.js";
import { Unfit } from "../core/unfit.js";
import { icon } from "../core/widgets.js";
import { t } from "./text.js";

const MOST_FILES = 1000;
const MOST_BYTES = 100 * 2 ** 20;
const ROW_TYPE = "application/x-tympan-row";
const byName = new Intl.Collator(undefined, { numeric: true });

/** `onchange(unfit?)` is called whenever PDFs were offered or removed. */
export function createList(onchange) {
  const zone = dropzone({ name: "files", accept: ".pdf,application/pdf", multiple: true, onfiles: offer }, h("strong", t("drop")), h("span.hint", t("dropWhat")));
  const [list, said] = [h("ol.pdf-list.outlet", { "aria-label": t("chosen") }), h("p.visually-hidden", { role: "status" })];
  const clearButton = h("button.quiet.small", { type: "button", onclick: () => remove(...list.children) }, t("removeAll"));
  const total = h("span.hint");
  const foot = h("div.row.apart", { hidden: true }, total, clearButton);
  const entries = new WeakMap(); // By row.
  const chosen = () => [...list.children].map((row) => entries.get(row));
  const focus = () => zone.querySelector("input").focus();
  let dragged = null;

  async function offer(offered) {
    const shown = offered.filter(({ path }) => offered.length === 1 || !/(^|\/)\./.test(path));
    const verdicts = await Promise.all(shown.map(isPdf));
    const pdfs = shown.filter((_, index) => verdicts[index]).sort((a, b) => byName.compare(a.path, b.path));
    const others = shown.filter((_, index) => !verdicts[index]);
    const all = [...chosen(), ...pdfs];
    if (all.length > MOST_FILES) return onchange(new Unfit(t("tooMany", { count: all.length })));
    if (bytesOf(all) > MOST_BYTES) return onchange(new Unfit(t("tooLarge")));
    list.append(...pdfs.map(createRow));
    update(t("count", { count: all.length }));
    onchange(others.length > 0 && new Unfit(t(others.length > 1 ? "notPdfs" : "notPdf", { name: others[0].path, count: others.length })));
  }

  function createRow(entry) {
    const name = entry.file.name;
    const button = (key, image, onclick) =>
      h(`button.quiet.small.pdf-${key}`, { type: "button", onclick, "aria-label": t(key, { name }), title: t(key, { name }) }, icon(image));
    const row = h(
      "li",
      { draggable: "true", ondragstart: (event) => startDrag(event, row), ondragend: () => (dragged = null) },
      h("div", h("strong", name), h("span.hint", size(entry.file.size))),
      button("up", "arrow", () => pass(row, row.previousSibling, "after")),
      button("down", "arrow", () => pass(row, row.nextSibling, "before")),
      button("remove", "close", () => remove(row)),
    );
    entries.set(row, entry);
    return set(row, { ondragover: (event) => dragged && event.preventDefault(), ondrop: () => dropOn(row) });
  }

  /** The neighbour is what moves, as a row that is moved loses the focus. */
  function pass(row, neighbour, side) {
    if (!neighbour) return;
    row[side](neighbour);
    moved(row);
  }

  function startDrag(event, row) {
    dragged = row;
    event.dataTransfer.effectAllowed = "move";
    event.dataTransfer.setData(ROW_TYPE, "");
  }

  function dropOn(row) {
    if (!dragged || dragged === row) return;
    const isLater = dragged.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
    row[isLater ? "after" : "before"](dragged);
    moved(dragged);
  }

  function moved(row) {
    const rows = [...list.children];
    update(t("moved", { name: entries.get(row).file.name, place: rows.indexOf(row) + 1, count: rows.length }));
    row.scrollIntoView({ block: "nearest" });
  }

  function remove(...rows) {
    const heir = rows.at(-1).nextSibling ?? rows[0].previousSibling;
    rows.forEach((row) => row.remove());
    if (heir) heir.lastChild.focus();
    else focus();
    update(t("count", { count: list.children.length }));
    onchange();
  }

  function update(announcement) {
    const all = chosen();
    for (const row of list.children) {
      set(row.querySelector(".pdf-up"), { "aria-disabled": !row.previousSibling, hidden: all.length < 2 });
      set(row.querySelector(".pdf-down"), { "aria-disabled": !row.nextSibling, hidden: all.length < 2 });
    }
    foot.hidden = all.length < 2;
    fill(total, t("count", { count: all.length }), " · ", size(bytesOf(all)));
    fill(said, announcement);
  }

  return { element: h("div.stack.export-source", zone, list, foot, said), chosen, focus };
}

const bytesOf = (entries) => entries.reduce((sum, { file }) => sum + file.size, 0);

/** The content decides, and not the name. Readers allow some bytes before the header. */
async function isPdf({ file }) {
  const start = await file.slice(0, 1024).text().catch(() => "");
  return start.includes("%PDF-");
}
