// The CV's photo: chosen, shown small, and removed.

import { fill, h, set } from "../core/dom.js";
import { takeFiles } from "../core/dropzone.js";
import { fieldName, writeField } from "./fields.js";
import { asText, valueAt } from "./resume.js";
import { PHOTO, keyIn } from "./sections.js";
import { t } from "./text.js";

const PHOTO_PIXELS = 600;
const THUMBNAIL_PIXELS = 256;

export function photoControl(draft) {
  const path = ["basics", keyIn(draft.data.basics, PHOTO)];
  const input = h("input", { type: "file", accept: "image/*", hidden: true, onchange: choose });
  const chooser = h("button", { type: "button", "data-field": fieldName(path), onclick: () => input.click() }, t("choosePhoto"));
  const remover = h("button.quiet", { type: "button", onclick: () => keep(undefined) }, t("removePhoto"));
  const thumbnail = h("div.outlet");
  const note = h("p.hint.cv-photo", { role: "status" });
  const current = () => asText(valueAt(draft.data, path)).trim();

  async function show() {
    const photo = current();
    const base64 = embedded(photo, draft.assets);
    remover.hidden = !photo;
    fill(note, base64 || photo.startsWith("data:") ? t("hasPhoto") : photo);
    const small = base64 && (await thumbnailOf(base64).catch(() => null)); // An SVG, for one, gives none.
    if (photo === current()) fill(thumbnail, small);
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

/** Its base64. A web address has none, and loading that would tell its host who is editing the CV. */
const embedded = (photo, assets) => /^data:image\/[^,]*;base64,(.*)/is.exec(photo)?.[1] ?? assets?.[photo.replace(/^\.?\//, "")];

/** A canvas, since the page's content security policy allows no `data:` address in an image. */
async function thumbnailOf(base64) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  return set(drawn(picture, THUMBNAIL_PIXELS), { class: "cv-thumbnail", role: "img", "aria-label": t("yourPhoto") });
}

/** A camera's picture is many times larger than its place on the page. */
const shrunk = async (file) => drawn(await createImageBitmap(file), PHOTO_PIXELS).toDataURL("image/jpeg", 0.9);

function drawn(picture, mostPixels) {
  const scale = Math.min(1, mostPixels / Math.max(picture.width, picture.height));
  const canvas = h("canvas", { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas;
}
