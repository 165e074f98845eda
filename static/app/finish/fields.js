// The control for each type of field that a step has. Each gives `{element, input, read()}`.

import { fill, h, set } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { field } from "../core/widgets.js";
import { t } from "./text.js";

/** A step's own wording for one of its fields, or else the common one, if there is any. */
export function wording(op, name, suffix = "") {
  const key = [`${op}_${name}${suffix}`, `field_${name}${suffix}`].find(t.has);
  return key && t(key);
}

/** A value of undefined means that nothing was entered. */
export function createField(op, name, spec) {
  const [label, hint, placeholder] = ["", "_hint", "_example"].map((suffix) => wording(op, name, suffix));
  const made = TYPES[spec.type]({ ...spec, label, placeholder, optionLabel: (value) => wording(op, name, `_${value}`) });
  // Without a name, no submission of the form could ever put a password in an address.
  if (spec.type !== "password") set(made.input, { name: `${op}_${name}` });
  return { ...made, element: made.element ?? withExtra(field(label, made.input, hint), made.extra) };
}

const withExtra = (element, extra) => (extra ? h("div.finish-password", element, extra) : element);
const line = (attributes) => h("input", { autocomplete: "off", ...attributes });

const TYPES = {
  text({ placeholder }) {
    const input = line({ maxlength: 1000, placeholder });
    return { input, read: () => input.value.trim() || undefined };
  },

  pages({ placeholder }) {
    const input = line({ maxlength: 2000, placeholder, spellcheck: "false" });
    const inEnglish = (text) => text.replace(/siste/gi, "last").replace(/oddetall/gi, "odd").replace(/partall/gi, "even");
    return { input, read: () => inEnglish(input.value.trim().replaceAll("—", "-")) || undefined };
  },

  count() {
    const input = line({ type: "number", min: 1, value: "2" });
    return { input, read: () => (input.value ? Number(input.value) : undefined) };
  },

  lines({ placeholder }) {
    const input = h("textarea", { rows: 4, placeholder });
    return { input, read: () => (input.value.trim() ? input.value : undefined) };
  },

  choice({ options, initial = options[0], optionLabel }) {
    const input = h("select", { value: initial }, options.map((value) => h("option", { value }, optionLabel(value))));
    return { input, read: () => input.value };
  },

  tick({ label, checked }) {
    const input = h("input", { type: "checkbox", checked });
    return { element: h("label.export-tick", input, label), input, read: () => input.checked };
  },

  password() {
    // "new-password" keeps a browser from filling in the one that signs in here.
    const input = line({ type: "password", autocomplete: "new-password", spellcheck: "false", autocapitalize: "off" });
    const show = h("input", { type: "checkbox", onchange: () => (input.type = show.checked ? "text" : "password") });
    return { input, extra: h("label.export-tick.hint", show, t("showPassword")), read: () => input.value || undefined };
  },

  file({ label, accept, multiple }) {
    let files;
    const names = h("span.hint", t(multiple ? "dropFiles" : "dropFile"));
    function onfiles(chosen) {
      files = chosen.slice(0, multiple ? undefined : 1).map(({ file }) => file);
      fill(names, files.map(({ name }) => name).join(", "));
    }
    const element = dropzone({ accept, multiple, onfiles }, h("strong", label), names);
    return { element, input: element.querySelector("input"), read: () => files };
  },
};
