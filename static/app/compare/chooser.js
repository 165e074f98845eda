// The invoice and the order file, each in a box of its own. Two files at once are sorted by kind.

import { Problem } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { size } from "../core/format.js";
import { ACCEPTED, SIDES, sidesOf } from "./sides.js";
import { t } from "./text.js";

/** A file that was saved again cannot be read, and sending it would look like a lost server. */
export const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

export async function sampleFile(path, name = `sample-${path}`) {
  const response = await fetch(`static/samples/${path.split("/").map(encodeURIComponent).join("/")}`).catch(() => null);
  if (!response?.ok) throw new Problem({ code: "unreachable" });
  return new File([await response.blob()], name);
}

export async function samplePair() {
  const [invoice, order] = await Promise.all(["invoice.pdf", "order.csv"].map((path) => sampleFile(path)));
  return { invoice, order };
}

/** `files` are chosen from the start. `onchange` is called whenever the user has chosen another. */
export function chooser(files = {}, onchange = () => {}) {
  const boxes = Object.fromEntries(SIDES.map((side) => [side, box(side)]));
  let sorting = Promise.resolve(); // Files are read before they are placed, and the last choice must come last.

  function box(side) {
    function onfiles(found) {
      const visible = found.map(({ file }) => file).filter(({ name }) => !name.startsWith("."));
      sorting = sorting.then(() => take(visible, side));
    }
    const options = { name: side, accept: ACCEPTED, multiple: true, onfiles };
    const [caption, complaint] = [h("span.compare-caption"), h("span.outlet")];
    const zone = dropzone(options, h("strong", t(side)), caption, complaint);
    return { zone, caption, complaint, input: zone.querySelector("input") };
  }

  async function take(found, zone) {
    const sides = await sidesOf(found, zone);
    if (!sides) return complain(t("oneOfEach"), zone);
    if (found.length === 1 && sides[0] !== zone) return complain(t(`${zone}Refused`, found[0]), zone);
    hold({ ...files, ...Object.fromEntries(sides.map((side, at) => [side, found[at]])) });
    onchange();
  }

  function hold(chosen) {
    files = chosen;
    complain(null);
    for (const side of SIDES) {
      const file = files[side];
      boxes[side].zone.classList.toggle("compare-filled", Boolean(file));
      fill(
        boxes[side].caption,
        file
          ? [h("span.compare-name", file.name), h("span.hint", size(file.size), " · ", t("replace"))]
          : [h("span.muted", t(`${side}Wanted`)), h("span.hint", t(`${side}Forms`))],
      );
    }
  }

  /** Says `message` in the box of `side`, and takes back what was said before. */
  function complain(message, side) {
    for (const [name, { complaint, input }] of Object.entries(boxes)) {
      fill(complaint, name === side && h("span.notice.bad", { role: "alert" }, message));
      set(input, { "aria-invalid": name === side || null });
    }
    boxes[side]?.input.focus();
  }

  /** Both files, or else nothing and a complaint. */
  async function ready() {
    await sorting;
    for (const side of SIDES) {
      if (!files[side]) return complain(t(`${side}Missing`), side);
      if (!(await isReadable(files[side]))) return complain(t("changed", files[side]), side);
    }
    complain(null);
    return files;
  }

  hold(files);
  return {
    element: h("div.compare-zones", { "aria-live": "polite" }, boxes.invoice.zone, boxes.order.zone),
    ready,
    order: () => files.order,
    takeOrder: (order) => hold({ ...files, order }),
    clearInvoice: () => hold({ order: files.order }),
  };
}
