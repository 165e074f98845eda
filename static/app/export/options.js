// The export's options as a form, and in the API's terms.

import { h, set } from "../core/dom.js";
import { asFilename } from "../core/file-names.js";
import { optionLabel } from "../core/option-names.js";
import { field } from "../core/widgets.js";
import { t } from "./text.js";

const PAPERS = ["A4", "A3", "A5", "A6", "B5", "Letter", "Legal", "Tabloid"];
const ROLL_WIDTHS = [58, 80];
const OTHER_ROLL = "roll";
const MARGINS = { 0: "noMargin", "10mm": "narrow", "20mm": "normal", "30mm": "wide" };
const PAGE_NUMBERS = '<span class="pageNumber"></span> / <span class="totalPages"></span>';

export function createOptions() {
  const controls = {};
  const control = (tag, name, ...rest) => (controls[name] = set(h(tag, ...rest), { name }));
  const option = (value, label) => h("option", { value }, label);
  const label = (name) => (optionLabel.has(name) ? optionLabel(name) : t(name));
  const choice = (name, ...options) => field(label(name), control("select", name, options));
  const text = (name, attributes = {}) => field(label(name), control("input", name, { autocomplete: "off", ...attributes }));
  const tick = (name, checked) => h("label.export-tick", control("input", name, { type: "checkbox", checked }), label(name));
  const asInDocument = () => option("", t("asInDocument"));
  const rolls = ROLL_WIDTHS.map((width) => option(rollOf(width), t("roll", { width })));
  const zones = h("datalist", { id: "export-zones" }, Intl.supportedValuesOf("timeZone").map((zone) => option(zone)));
  const rollWidth = text("rollWidth", { type: "number", min: 13, max: 5000, step: "any", value: "112" });
  const rollRow = h("div.export-wide", { hidden: true }, rollWidth);

  const common = h(
    "div.export-options",
    choice("paper", asInDocument(), PAPERS.map((paper) => option(paper, paper)), rolls, option(OTHER_ROLL, t("otherRoll"))),
    choice("landscape", asInDocument(), option("true", t("sideways"))),
    rollRow,
    choice("margin", asInDocument(), Object.entries(MARGINS).map(([value, name]) => option(value, t(name)))),
    h(
      "div.export-pair",
      text("scale", { type: "number", min: 10, max: 200, value: "100" }),
      text("page_ranges", { placeholder: t("allPages") }),
    ),
    tick("background", true),
    tick("pageNumbers"),
    h("div.export-wide", tick("fit_width")),
  );
  set(controls.paper, { onchange: () => (rollRow.hidden = controls.paper.value !== OTHER_ROLL) });
  const rest = h(
    "div.export-options",
    text("filename", { maxlength: 120, placeholder: t("automatic") }),
    choice("media", option("", t("forPrint")), option("screen", t("forScreen"))),
    text("header_html", { maxlength: 200 }),
    text("footer_html", { maxlength: 200 }),
    text("header_from", { type: "number", min: 1, placeholder: "1" }),
    text("pixel_ratio", { type: "number", min: 1, max: 8, step: "any", placeholder: t("automatic") }),
    text("locale", { maxlength: 35, placeholder: "de-DE", spellcheck: "false" }),
    text("timezone", { maxlength: 64, placeholder: "Asia/Tokyo", spellcheck: "false", list: zones.id }),
    h("div.export-wide", ["outline", "tagged", "scroll", "strict_assets", "strict"].map((name) => tick(name))),
    text("delay", { type: "number", min: 0, max: 60, step: "any", placeholder: "0" }),
    text("wait_for", { placeholder: "#chart", spellcheck: "false" }),
    h("div.export-wide", text("wait_expression", { placeholder: "window.ready", spellcheck: "false" })),
  );
  const more = h("details.export-more", h("summary", t("more")), rest, zones);

  /** `name` is what the result is called, unless the form says otherwise. */
  function read(name, ending) {
    const values = {};
    for (const [key, input] of Object.entries(controls)) {
      values[key] = input.type === "checkbox" ? input.checked : input.value.trim();
      set(input, { "aria-invalid": null });
    }
    return inApiTerms({ ...values, filename: asFilename(values.filename || name, ending) });
  }

  /** If the server refused one of the options, goes to it and gives what to say. */
  function blame(problem) {
    const refused = problem.errors?.[0]?.field.replace(/^options\./, "");
    const name = refused === "paper" && !rollRow.hidden ? "rollWidth" : refused;
    if (!controls[name]) return null;
    more.open ||= more.contains(controls[name]);
    set(controls[name], { "aria-invalid": true }).focus();
    return t.has(`${name}Rule`) ? t(`${name}Rule`) : null;
  }

  return { element: h("div.stack", common, more), read, blame };
}

const rollOf = (width) => `${width}mmxauto`;

function inApiTerms({ header_html: header, footer_html: footer, pageNumbers, rollWidth, ...values }) {
  const foot = [asHtml(footer), pageNumbers && PAGE_NUMBERS].filter(Boolean).join(" · ");
  const options = {
    ...values,
    paper: values.paper === OTHER_ROLL ? rollOf(rollWidth) : values.paper,
    scale: values.scale && values.scale / 100,
    page_ranges: values.page_ranges.replace(/[–—]/g, "-"),
    // A header and a footer stand in the margin, so they need some.
    margin: values.margin === "0" ? `${header ? "12mm" : 0} 0 ${foot ? "12mm" : 0}` : values.margin,
    header_html: header && runningLine(asHtml(header)),
    footer_html: foot && runningLine(foot),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== ""));
}

const asHtml = (text) => text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const runningLine = (html) => `<div style="width:100%;text-align:center;font:8pt sans-serif;color:#555">${html}</div>`;
