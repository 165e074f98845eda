// The PDF of the form as it stands, saved or not.

import { call, request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { pdfView } from "../core/pdf.js";
import { emptyState } from "../core/widgets.js";
import { t } from "./text.js";

export function preview(draft) {
  const view = h("div", emptyState(t("noPreview"), h("p", t("noPreviewHint"))));
  const outdated = h("p.notice.warn", t("outdated"));
  const status = h("p.visually-hidden", { role: "status" });
  const element = h("section.card.stack.cv-preview", { "aria-label": "PDF" }, outdated, view, status);
  let printed = null;

  const compare = () => (outdated.hidden = !printed || printed === JSON.stringify(draft.data));
  draft.watch(compare);

  async function print() {
    fill(status);
    const sent = JSON.stringify(draft.data);
    const options = { filename: `${draft.title}`, ...draft.options };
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
