// Controls that write straight into the CV's data, and the marking of those that the server refuses.

import { h, set } from "../core/dom.js";
import { field } from "../core/widgets.js";
import { label } from "./labels.js";
import { asText, isBlank, isObject, valueAt } from "./resume.js";
import { asObject, keyIn, synonymsOf } from "./sections.js";
import { t } from "./text.js";

/** Makes the objects on the way. */
export function write(data, path, value) {
  const holder = path.slice(0, -1).reduce((parent, key, depth) => {
    const isList = typeof path[depth + 1] === "number";
    if (!isList && !isObject(parent[key])) parent[key] = {};
    return parent[key];
  }, data);
  if (value === undefined) delete holder[path.at(-1)];
  else holder[path.at(-1)] = value;
}

/** What is emptied goes under all its names, as the template would otherwise print an older one. */
export function writeField(data, path, value) {
  if (isBlank(value)) for (const key of synonymsOf(path.at(-1))) write(data, path.with(-1, key), undefined);
  if (value?.length) write(data, path, value);
}

/** As the server names it in a refusal. */
export const fieldName = (path) => ["data", ...path].join(".");

/** A control for each of `fields`, in the object at `path`. */
export function controls(draft, path, fields) {
  const holder = () => asObject(valueAt(draft.data, path), fields);
  return fields.map((described) => {
    const key = keyIn(holder(), described);
    const { name, kind } = described;
    const given = holder()[key];
    const isLong = kind === "prose" || kind === "lines";
    const isList = kind === "lines" || (isLong && Array.isArray(given));
    const control = h(isLong ? "textarea" : "input", {
      value: asText(given, isLong ? "\n" : ", "),
      dir: "auto",
      autocomplete: "off",
      "data-field": fieldName([...path, key]),
      oninput() {
        if (!isObject(valueAt(draft.data, path))) write(draft.data, path, holder());
        const typed = isList ? control.value.split("\n").filter((line) => line.trim()) : control.value;
        writeField(draft.data, [...path, key], typed);
        draft.change();
      },
    });
    const hint = { lines: t("lines"), date: t(name === "endDate" ? "ongoing" : "dateHint") }[kind];
    const whole = field(label(name), control, hint);
    whole.classList.toggle("cv-wide", isLong);
    return whole;
  });
}

/** Marks what a refusal names, or else the nearest part of the form, and goes to the first. Gives their labels. */
export function markMistakes(form, errors = []) {
  form.querySelectorAll("[aria-invalid]").forEach(unmark);
  const parts = [...form.querySelectorAll("[data-field]")];
  const nearest = ({ field }) =>
    parts.findLast((part) => `${field}.`.startsWith(`${part.dataset.field}.`)) ??
    parts.find((part) => part.dataset.field.startsWith(`${field}.`));
  const faulty = [...new Set(errors.map(nearest).filter(Boolean))];
  faulty.forEach((part, index) => {
    const id = `cv-mistake-${index}`;
    const entry = part.closest("details");
    if (entry) entry.open = true;
    const message = h("p.cv-mistake", { id }, t(part.dataset.field === "name" ? "badName" : "mistake"));
    (part.closest(".field") ?? part).append(message);
    set(part, { "aria-invalid": true, "aria-describedby": [id, ...descriptions(part)].join(" ") });
    part.addEventListener("input", () => unmark(part), { once: true });
  });
  faulty[0]?.focus({ preventScroll: true });
  faulty[0]?.scrollIntoView({ block: "center" });
  return faulty.map((part) => (part.labels?.[0] ?? part.closest(".cv-section")?.querySelector("h2"))?.textContent).filter(Boolean);
}

const descriptions = (part) => part.getAttribute("aria-describedby")?.split(" ") ?? [];

function unmark(part) {
  if (!part.ariaInvalid) return;
  const [mistake, ...hints] = descriptions(part);
  document.getElementById(mistake)?.remove();
  set(part, { "aria-invalid": null, "aria-describedby": hints.join(" ") || null });
}
