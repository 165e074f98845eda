// The two files. Whichever zone they land on, each goes where its kind belongs.

import { Problem } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { size } from "../core/format.js";
import { t } from "./text.js";

const ACCEPT = { invoice: ".pdf,application/pdf", order: ".csv,.tsv,.txt,text/csv" };
const SIDES = Object.keys(ACCEPT);

function kindOf({ name, type }) {
  if (type === "application/pdf" || /\.pdf$/i.test(name)) return "invoice";
  return /\.(csv|tsv|txt|xlsx?|ods)$/i.test(name) ? "order" : null;
}

/** A file of no known kind takes the side that its companion leaves, or else the zone's. */
function sidesOf(files, zone) {
  const kinds = files.map(kindOf);
  const free = [zone, ...SIDES].find((side) => !kinds.includes(side));
  return kinds.map((kind) => kind ?? free);
}

async function sampleFile(name) {
  const response = await fetch(`static/samples/${name}`).catch(() => null);
  if (!response?.ok) throw new Problem({ code: "unreachable" });
  return new File([await response.blob()], `sample-${name}`);
}

/** What is wrong with the choice is said in `outlet`. */
export function chooser(outlet) {
  let files = {};
  const captions = { invoice: h("span.compare-caption"), order: h("span.compare-caption") };
  const zones = Object.fromEntries(SIDES.map((side) => [side, zone(side)]));

  function zone(side) {
    const onfiles = (found) => take(found.map(({ file }) => file).filter(({ name }) => !name.startsWith(".")), side);
    const options = { name: side, accept: `${ACCEPT.invoice},${ACCEPT.order}`, multiple: true, onfiles };
    return dropzone(options, h("strong", t(side)), captions[side]);
  }

  function take(found, zone) {
    const sides = sidesOf(found, zone);
    if (found.length > SIDES.length || new Set(sides).size < sides.length) return complain(t("oneOfEach"));
    fill(outlet);
    hold({ ...files, ...Object.fromEntries(sides.map((side, at) => [side, found[at]])) });
  }

  function hold(chosen) {
    files = chosen;
    for (const side of SIDES) {
      const file = files[side];
      zones[side].classList.toggle("compare-filled", Boolean(file));
      fill(
        captions[side],
        file
          ? [h("span.compare-name", file.name), h("span.hint", size(file.size), " · ", t("replace"))]
          : h("span.muted", t(`${side}Wanted`)),
      );
    }
  }

  function complain(message, side) {
    fill(outlet, h("div.notice.warn", { role: "alert" }, h("strong", message)));
    zones[side]?.querySelector("input").focus();
  }

  /** Both files, or else nothing and a complaint. */
  async function ready() {
    for (const side of SIDES) {
      if (!files[side]) return complain(t(`${side}Missing`), side);
      // A file that was saved again cannot be read, and sending it would look like a lost server.
      const readable = await files[side].slice(0, 1).arrayBuffer().catch(() => null);
      if (!readable) return complain(t("changed", files[side]), side);
    }
    return files;
  }

  async function takeSample() {
    const [invoice, order] = await Promise.all(["invoice.pdf", "order.csv"].map(sampleFile));
    hold({ invoice, order });
  }

  hold({});
  return {
    element: h("div.compare-zones", { "aria-live": "polite" }, zones.invoice, zones.order),
    ready,
    takeSample,
    clear: () => hold({}),
    holds: (pair) => pair === files,
  };
}
