// The PDF of the form as it stands, saved or not.

import { call, request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { optionLabel } from "../core/option-names.js";
import { pdfView } from "../core/pdf.js";
import { emptyState } from "../core/widgets.js";
import { t } from "./text.js";

export function preview(draft) {
  const view = h("div", emptyState(t("noPreview"), h("p", t("noPreviewHint"))));
  const outdated = h("p.notice.warn", t("outdated"));
  const status = h("p.visually-hidden", { role: "status" });
  const accessible = h("input", { type: "checkbox", name: "pdfua", checked: draft.options?.pdfua, onchange: () => compare() });
  const choice = h("label.export-tick", accessible, optionLabel("pdfua"));
  const element = h("section.card.stack.cv-preview", { "aria-label": "PDF" }, choice, outdated, view, status);
  let printed = null;

  const wanted = () => JSON.stringify([draft.data, accessible.checked]);
  const compare = () => (outdated.hidden = !printed || printed === wanted());
  draft.watch(compare);

  async function print() {
    fill(status);
    const sent = wanted();
    const options = { filename: `${draft.title}`, ...draft.options, pdfua: accessible.checked };
    const response = await request("POST", "api/exports", { json: { ...draft.source, options } });
    await response.body.cancel(); // The view fetches it from the job.
    fill(view, pdfView(await call("GET", `api/jobs/${response.headers.get("Tympan-Job")}`)));
    printed = sent;
    compare();
    fill(status, t("ready"));
    if (element.getBoundingClientRect().top > innerHeight * 0.75) element.scrollIntoView();
  }

  return { element, print };
}
