// The PDF of an export that succeeded, with its warnings and a download.

import { h } from "./dom.js";
import { instant } from "./format.js";
import { texts } from "./language.js";
import { warningList } from "./warnings.js";
import { icon } from "./widgets.js";

const t = texts({
  ready: ["Your PDF is ready", "PDF-en er klar"],
  download: ["Download", "Last ned"],
  open: ["Open in a new tab", "Åpne i ny fane"],
  preview: [({ name }) => `Preview of ${name}`, ({ name }) => `Forhåndsvisning av ${name}`],
});

export function pdfName({ details }) {
  const name = details?.filename ?? "document";
  return /\.pdf$/i.test(name) ? name : `${name}.pdf`;
}

/** The job must have its `details`, as `GET api/jobs/ID` gives them. `withheld` is as for `warningList`. */
export function pdfView(job, withheld) {
  const [href, name] = [`api/jobs/${job.id}/outputs/document.pdf`, pdfName(job)];
  const title = h("div.pdf-title", h("h2", name), h("p.hint", instant(job.created_at)));
  const actions = h(
    "div.row",
    h("a.button", { href, target: "_blank" }, t("open")),
    h("a.button.primary", { href, download: name }, icon("download"), t("download")),
  );
  const warnings = warningList(job.details?.warnings, withheld);
  // Without a viewer, a frame would download the file unasked.
  if (!navigator.pdfViewerEnabled) {
    const sheet = h("div.pdf-sheet", { "aria-hidden": true }, "PDF");
    const card = h("div.pdf-card", sheet, h("span.badge.good", t("ready")), title, actions);
    return h("div.stack.pdf", card, warnings);
  }
  const frame = h("iframe.pdf-frame", { src: `${href}#navpanes=0&view=FitH`, title: t("preview", { name }) });
  return h("div.stack.pdf", h("div.row.apart", title, actions), warnings, frame);
}
