// A section of the form, whose entries are added, removed and reordered.

import { fill, h, set } from "../core/dom.js";
import { confirm, icon } from "../core/widgets.js";
import { controls, fieldName, write } from "./fields.js";
import { addLabel } from "./labels.js";
import { isBlank } from "./resume.js";
import { entriesOf, extraSectionsFor, fieldsOf, headingOf, sectionTitle } from "./sections.js";
import { t } from "./text.js";

export function sectionForm(draft, section) {
  const entries = () => entriesOf(draft.data, section);
  const list = h("ol.cv-entries");
  const status = h("p.visually-hidden", { role: "status" });
  const adder = h("button.small", { type: "button", onclick: add }, icon("plus"), addLabel(section.name));

  /** Controls know their entry by its number, so all are made anew when the order changes. */
  function show(opened) {
    fill(list, entries().map((_, index) => entryForm(index, opened[index])));
    list.hidden = !entries().length;
  }

  /** `edit` is done to the entries, and to the record of which are open. */
  function rearrange(edit) {
    const rows = entries().map((entry, index) => ({ entry, open: list.children[index].firstChild.open }));
    edit(rows);
    write(draft.data, section.path, rows.map(({ entry }) => entry));
    show(rows.map(({ open }) => open));
    draft.change();
  }

  function add() {
    rearrange((rows) => rows.push({ entry: {}, open: true }));
    list.lastChild.querySelector("input").focus();
  }

  function move(index, direction) {
    const to = index + (direction === "up" ? -1 : 1);
    if (to < 0 || to >= entries().length) return;
    rearrange((rows) => rows.splice(to, 0, ...rows.splice(index, 1)));
    list.children[to].querySelector(`.cv-${direction}`).focus();
    fill(status, t("moved", { to: to + 1, of: entries().length }));
  }

  async function remove(index) {
    const entry = entries()[index];
    if (!isBlank(entry) && !(await confirm(t("removeTitle"), headingOf(entry, section).title, t("remove")))) return;
    rearrange((rows) => rows.splice(index, 1));
    adder.focus();
  }

  function entryForm(index, open) {
    const path = [...section.path, index];
    const summary = h("summary");
    const tool = (name, picture, onclick, isIdle = false) =>
      h(`button.quiet.small.cv-${name}`, { type: "button", onclick, "aria-disabled": isIdle }, icon(picture));
    const tools = {
      up: tool("up", "arrow", () => move(index, "up"), index === 0),
      down: tool("down", "arrow", () => move(index, "down"), index === entries().length - 1),
      removeNamed: tool("remove", "trash", () => remove(index)),
    };
    function head() {
      const { title: name, when } = headingOf(entries()[index], section);
      fill(summary, h("strong", name), " ", h("span.hint", when));
      for (const [key, button] of Object.entries(tools)) set(button, { "aria-label": t(key, { name }), title: t(key, { name }) });
    }
    head();
    const body = h(
      "div.cv-fields",
      { "data-field": fieldName(path), tabindex: -1, oninput: head },
      controls(draft, path, fieldsOf(entries()[index], section)),
    );
    return h("li", h("details", { open }, summary, body), h("div.cv-tools", Object.values(tools)));
  }

  draft.watch(() => {
    const extraSections = section.name === "own" && extraSectionsFor(draft.data, [section]);
    if (extraSections) write(draft.data, ["meta", "extraSections"], extraSections);
  });
  show([]);
  const heading = h("div.row.apart", h("h2", sectionTitle(section)), adder);
  return h("section.stack.cv-section", { "data-field": fieldName(section.path), tabindex: -1 }, heading, list, status);
}
