// What an export is saved as, and the options that apply to that and to its source.

import { fill, h, set } from "../core/dom.js";
import { asFilename } from "../core/file-names.js";
import { createOfficeOptions } from "./office-options.js";
import { createPageOptions } from "./page-options.js";
import { t } from "./text.js";

const FORMATS = { pdf: "PDF", png: "PNG", jpeg: "JPEG", webp: "WebP" };

/** `onchange()` is called when another format is chosen. `last` ends the further options. */
export function createOptions(onchange, last) {
  const [ofPages, ofOffice] = [createPageOptions(), createOfficeOptions()];
  const radio = ([value, name]) => h("label", h("input.visually-hidden", { type: "radio", name: "output", value, checked: value === "pdf" }), name);
  const formats = h(
    "div.row.export-formats",
    { role: "radiogroup", "aria-label": t("saveAs"), onchange },
    h("span", { "aria-hidden": true }, t("saveAs")),
    h("div.export-tabs", Object.entries(FORMATS).map(radio)),
  );
  const [common, rest] = [h("div"), h("div")];
  const more = h("details.export-more", h("summary", t("more")), h("div.stack.export-source", rest, last));
  const format = () => (formats.hidden ? "pdf" : formats.querySelector(":checked").value);
  let shown;

  /** `officePaths` are those of the office files, if such are chosen. With `isPdfOnly`, no picture is offered. */
  function showFor({ officePaths, isPdfOnly } = {}) {
    set(formats, { hidden: Boolean(officePaths || isPdfOnly) });
    const wanted = officePaths ? ofOffice : ofPages;
    wanted.showFor(officePaths ?? format());
    if (wanted === shown) return;
    shown = wanted;
    fill(common, shown.common);
    fill(rest, shown.rest);
  }

  /** `name` is what the result is called, unless the form says otherwise. Throws Unfit. */
  function read(name, ending = format()) {
    const options = shown.read();
    return { ...options, filename: asFilename(options.filename ?? name, ending) };
  }

  /** If the server refused one of the options, goes to it and gives what to say. */
  const blame = (problem) => shown.blame(problem.errors?.[0]?.field.replace(/^options\./, ""));

  return { element: h("div.stack", formats, common, more), format, showFor, read, blame };
}
