// Controls that write straight into the CV's data, and the marking of those that the server refuses.

import { fill, h, set } from "../core/dom.js";
import { takeFiles } from "../core/dropzone.js";
import { field } from "../core/widgets.js";
import { label } from "./labels.js";
import { asText, isObject, valueAt } from "./resume.js";
import { PHOTO, asObject, keyIn } from "./sections.js";
import { t } from "./text.js";

const PHOTO_PIXELS = 600;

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
        write(draft.data, [...path, key], typed.length ? typed : undefined);
        draft.change();
      },
    });
    const hint = { lines: t("lines"), date: t(name === "endDate" ? "ongoing" : "dateHint") }[kind];
    const whole = field(label(name), control, hint);
    whole.classList.toggle("cv-wide", isLong);
    return whole;
  });
}

export function photoControl(draft) {
  const path = ["basics", keyIn(draft.data.basics, PHOTO)];
  const input = h("input", { type: "file", accept: "image/*", hidden: true, onchange: choose });
  const chooser = h("button", { type: "button", "data-field": fieldName(path), onclick: () => input.click() }, t("choosePhoto"));
  const remover = h("button.quiet", { type: "button", onclick: () => keep(undefined) }, t("removePhoto"));
  const note = h("p.hint.cv-photo", { role: "status" });

  function show() {
    const photo = asText(valueAt(draft.data, path));
    remover.hidden = !photo;
    fill(note, photo.startsWith("data:") ? t("hasPhoto") : photo);
  }

  function keep(photo) {
    write(draft.data, path, photo);
    draft.change();
    show();
    chooser.focus();
  }

  function choose() {
    shrunk(takeFiles(input)[0].file).then(keep, () => fill(note, t("badPhoto")));
  }

  show();
  return h("div.field.cv-wide", h("div.row", input, chooser, remover, note));
}

/** A camera's picture is many times larger than its place on the page. */
async function shrunk(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, PHOTO_PIXELS / Math.max(picture.width, picture.height));
  const canvas = h("canvas", { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", 0.9);
}

/** Marks what a refusal names, or else the nearest part of the form, and goes to the first. */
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
}

const descriptions = (part) => part.getAttribute("aria-describedby")?.split(" ") ?? [];

function unmark(part) {
  if (!part.ariaInvalid) return;
  const [mistake, ...hints] = descriptions(part);
  document.getElementById(mistake)?.remove();
  set(part, { "aria-invalid": null, "aria-describedby": hints.join(" ") || null });
}
