// A box for the invoices and one for each sheet. Under each stands what it holds, to move or remove.

import { sidesOf } from "../compare/sides.js";
import { fill, h, set } from "../core/dom.js";
import { dropzone, takeFiles } from "../core/dropzone.js";
import { size } from "../core/format.js";
import { icon } from "../core/widgets.js";
import { t } from "./form-text.js";
import { ROLES, SHEETS, Selection, TABLE_ENDINGS, baseName, bySource, isTable } from "./selection.js";
import { countOf, tooMany } from "./sender.js";

const MOST_LISTED = 5;
const OPTIONAL = SHEETS.slice(1);

const bytesOf = (entries) => entries.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

/** `onchange` is called whenever the user has changed the choice. */
export function chooser(onchange) {
  const selection = new Selection();
  const boxes = Object.fromEntries(ROLES.map((role) => [role, box(role)]));
  let sorting = Promise.resolve(); // Files are read before they are placed, and the last choice must come last.

  const folder = h("input", { type: "file", name: "folder", webkitdirectory: true, hidden: true });
  set(folder, { onchange: () => folder.files.length && offer(takeFiles(folder), "documents") });
  const clear = h("button.quiet.small", { type: "button", hidden: true, onclick: () => remove(selection.documents) }, t("removeAll"));
  boxes.documents.zone.after(h("div.row.apart", h("button.small", { type: "button", onclick: () => folder.click() }, t("chooseFolder")), clear, folder));

  function box(role) {
    const accept = role === "documents" ? null : [...TABLE_ENDINGS, ".txt"].join(",");
    const options = { name: role, accept, multiple: role === "documents", listsUnopened: true, onfiles: (found) => offer(found, role) };
    const wanted = t.has(`${role}Wanted`) && h("span.muted", t(`${role}Wanted`));
    const zone = dropzone(options, h("strong", t(role)), wanted, h("span.hint", t(`${role}Mean`)));
    const [held, complaint] = [h("div.month-held", { "aria-live": "polite" }), h("div.outlet")];
    return { element: h("div.month-box", { "data-role": role }, zone, complaint, held), zone, held, complaint, input: zone.querySelector("input") };
  }

  function offer(found, role) {
    sorting = sorting.then(async () => {
      const isForSheet = role !== "documents" && found.length === 1 && !found[0].path.includes("/");
      if (isForSheet && !(await canBeSheet(found[0]))) return complain(role, t("notATable", { name: found[0].path }));
      await selection.add(found, role);
      changed();
    });
  }

  function changed() {
    for (const role of ROLES) {
      const entries = role === "documents" ? selection.documents : [selection.sheet(role)].filter(Boolean);
      boxes[role].zone.classList.toggle("compare-filled", entries.length > 0);
      fill(boxes[role].held, role === "documents" ? [sources(entries), tablesAmong(entries)] : entries.map(tableLine));
    }
    clear.hidden = bySource(selection.documents).size < 2;
    const excess = tooMany(selection.documents);
    complain(excess && "documents", excess);
    onchange();
  }

  function remove(entries) {
    selection.remove(entries);
    changed();
    boxes[entries[0].role].input.focus();
  }

  function line(name, entries, ...more) {
    const count = entries.length > 1 || entries[0].path !== name ? countOf(entries) : null;
    const bin = h("button.quiet.small", { type: "button", "aria-label": t("remove", { name }), title: t("remove", { name }), onclick: () => remove(entries) }, icon("close"));
    const facts = h("span.hint", count !== null && !more.length && [t("files", { count }), " · "], size(bytesOf(entries)));
    return h("div.month-chosen", h("span.month-chosen-name", h("span.compare-name", name), " ", facts), more, bin);
  }

  function sources(documents) {
    const all = [...bySource(documents)];
    const listed = all.length > MOST_LISTED ? all.slice(0, MOST_LISTED - 1) : all;
    const rest = all.slice(listed.length).flatMap(([, entries]) => entries);
    return [listed.map(([name, entries]) => line(name, entries)), rest.length > 0 && line(t("theRest"), rest)];
  }

  function tablesAmong(documents) {
    const tables = documents.filter(isTable).slice(0, MOST_LISTED);
    return tables.length > 0 && [h("p.hint", t("tablesAmong")), tables.map(tableLine)];
  }

  /** The arrow keys pass several roles on their way to one, so nothing moves until the button is pressed. */
  function tableLine(entry) {
    const name = baseName(entry.path);
    const onchange = () => (move.hidden = select.value === entry.role);
    const options = ROLES.map((role) => h("option", { value: role }, t(role)));
    const select = h("select", { "aria-label": t("useAs", { name }), value: entry.role, onchange }, options);
    const move = h("button.small", { type: "button", hidden: true, "aria-label": t("moveNamed", { name }), onclick }, t("move"));
    function onclick() {
      selection.assign(entry, select.value);
      changed();
      boxes[entry.role].input.focus();
    }
    return line(name, [entry], select, move);
  }

  /** Says `message` at the box of `role`, and takes back what was said before. */
  function complain(role, message) {
    for (const [name, { complaint, input }] of Object.entries(boxes)) {
      fill(complaint, name === role && h("p.notice.bad", { role: "alert" }, message));
      set(input, { "aria-invalid": name === role || null });
    }
    boxes[role]?.input.focus();
  }

  return {
    element: [
      h("div.month-boxes", boxes.documents.element, boxes.orders.element),
      h("h2.month-optional-title", t("optional")),
      h("div.month-boxes.month-optional", OPTIONAL.map((role) => boxes[role].element)),
    ],
    entries: () => sorting.then(() => selection.entries),
    orders: () => selection.sheet("orders")?.file,
    complain,
  };
}

const canBeSheet = async ({ file }) => file && (await sidesOf([file], "order"))[0] === "order";
