// A result's files, saved under the invoice's name, and the way to its printable report.

import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { attempt, icon } from "../core/widgets.js";
import { t } from "./text.js";

const KEPT_MS = 60_000; // A browser may ask where to save the file before it reads it.

/** `March.pdf` and `report.md` give `March-report.md`. The second invoice of that file gives `March-2-report.md`. */
export function savedName({ details }, output) {
  const position = details.invoice_asked_for?.match(/^#(\d+)$/)?.[1];
  return [details.label.replace(/\.[a-z]\w{1,3}$/i, ""), position, output].filter(Boolean).join("-");
}

/** The server's reply names the output itself, and a browser prefers that name to a link's. A copy has none. */
async function save(href, download) {
  const copy = URL.createObjectURL(await (await request("GET", href)).blob());
  h("a", { href: copy, download }).click();
  setTimeout(() => URL.revokeObjectURL(copy), KEPT_MS);
}

/** A link that saves what is at `href` under the name `download`, or says why it cannot. */
export function downloadLink(href, download, label, selector = "a.button") {
  function onclick(event) {
    event.preventDefault();
    attempt(event.currentTarget, null, () => save(href, download));
  }
  return h(selector, { href, download, onclick }, icon("download"), label);
}

export function downloads(job) {
  const link = (output, label) => downloadLink(`api/jobs/${job.id}/outputs/${output}`, savedName(job, output), label);
  const printable = h("a.button", { href: `compare?job=${job.id}&view=report` }, icon("print"), t("printable"));
  return h("div.row", printable, link("report.md", t("report")), link("comparison.csv", t("csv")));
}
