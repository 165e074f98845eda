// The CV's photo: chosen, shown small, and removed.

import { fill, h, set } from "../core/dom.js";
import { takeFiles } from "../core/dropzone.js";
import { fieldName, writeField } from "./fields.js";
import { asText, valueAt } from "./resume.js";
import { PHOTO, keyIn } from "./sections.js";
import { t } from "./text.js";

const PHOTO_PIXELS = 600;

export function photoControl(draft) {
  const path = ["basics", keyIn(draft.data.basics, PHOTO)];
  const input = h("input", { type: "file", accept: "image/*", hidden: true, onchange: choose });
  const chooser = h("button", { type: "button", "data-field": fieldName(path), onclick: () => input.click() }, t("choosePhoto"));
  const remover = h("button.quiet", { type: "button", onclick: () => keep(undefined) }, t("removePhoto"));
  const thumbnail = h("img.cv-thumbnail", { alt: t("yourPhoto"), onerror: () => (thumbnail.hidden = true) });
  const note = h("p.hint.cv-photo", { role: "status" });

  function show() {
    const photo = asText(valueAt(draft.data, path)).trim();
    const src = embedded(photo, draft.assets);
    remover.hidden = !photo;
    set(thumbnail, { src, hidden: !src });
    fill(note, src ? t("hasPhoto") : photo);
  }

  function keep(photo) {
    writeField(draft.data, path, photo);
    draft.change();
    show();
    chooser.focus();
  }

  function choose() {
    shrunk(takeFiles(input)[0].file).then(keep, () => fill(note, t("badPhoto")));
  }

  show();
  return h("div.field.cv-wide", h("div.row", thumbnail, input, chooser, remover, note));
}

/** Null for a web address, since loading that would tell its host who is editing the CV. */
function embedded(photo, assets) {
  if (/^data:image\//i.test(photo)) return photo;
  const asset = assets?.[photo.replace(/^\.?\//, "")];
  return typeof asset === "string" ? `data:image/${/\.svg$/i.test(photo) ? "svg+xml" : "png"};base64,${asset}` : null;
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
