// What an export or the PDF tools made, with its warnings and a download. Mostly it is a PDF.

import { fill, h, set } from "./dom.js";
import { outputName } from "./file-names.js";
import { instant } from "./format.js";
import { texts } from "./language.js";
import { warningList } from "./warnings.js";
import { icon } from "./widgets.js";

const t = texts({
  pdf: ["Your PDF is ready", "PDF-en er klar"],
  zip: ["Your PDFs are ready", "PDF-ene er klare"],
  json: ["The list is ready", "Listen er klar"],
  inZip: ["They are packed in one ZIP file.", "De er pakket i én ZIP-fil."],
  lockedZip: ["Each of them asks for the password.", "Hver av dem ber om passordet."],
  locked: [
    "It has a password, so it cannot be shown here. Download it, and give the password when you open it.",
    "Den har passord, så den kan ikke vises her. Last den ned, og oppgi passordet når du åpner den.",
  ],
  pixels: [({ width, height }) => `${width} × ${height} pixels`, ({ width, height }) => `${width} × ${height} piksler`],
  unshown: [
    "The picture cannot be shown here. Try to download it.",
    "Bildet kan ikke vises her. Prøv å laste det ned.",
  ],
  download: ["Download", "Last ned"],
  open: ["Open in a new tab", "Åpne i ny fane"],
  preview: [({ name }) => `Preview of ${name}`, ({ name }) => `Forhåndsvisning av ${name}`],
});

const PICTURES = ["png", "jpeg", "webp"];

/** The job must have its `details`, as `GET api/jobs/ID` gives them. `withheld` is as for `warningList`. */
export function pdfView(job, withheld) {
  const [[output], name, isLocked] = [job.outputs, outputName(job), job.details?.encrypted];
  const [href, type] = [`api/jobs/${job.id}/outputs/${output}`, output.split(".").at(-1)];
  const measures = h("span");
  const title = h("div.pdf-title", h("h2", name), h("p.hint", instant(job.created_at), measures));
  const note = type === "zip" ? [t("inZip"), isLocked && [" ", t("lockedZip")]] : isLocked && t("locked");
  const actions = h(
    "div.row",
    !note && h("a.button", { href, target: "_blank" }, t("open")),
    h("a.button.primary", { href, download: name }, icon("download"), t("download")),
  );
  const warnings = warningList(job.details?.warnings, withheld, job.kind);
  if (PICTURES.includes(type)) return h("div.stack.pdf", h("div.row.apart", title, actions), warnings, picture(href, name, measures));
  // Without a viewer, a frame would download the file unasked.
  if (type !== "pdf" || isLocked || !navigator.pdfViewerEnabled) {
    const sheet = h("div.pdf-sheet", { "aria-hidden": true }, h("span.row", isLocked && icon("lock"), type.toUpperCase()));
    const card = h("div.pdf-card", sheet, h("span.badge.good", t(type)), title, note && h("p.muted", note), actions);
    return h("div.stack.pdf", card, warnings);
  }
  const frame = h("iframe.pdf-frame", { src: `${href}#navpanes=0&view=FitH`, title: t("preview", { name }) });
  return h("div.stack.pdf", h("div.row.apart", title, actions), warnings, frame);
}

/** A whole page can be very tall, so it scrolls in its frame. Its size is put in `measures` once it is known. */
function picture(href, name, measures) {
  const image = h("img", { src: href, alt: t("preview", { name }) });
  const frame = h("div.pdf-picture", { role: "group", tabindex: 0, "aria-label": name }, image);
  set(image, {
    onload: () => fill(measures, " · ", t("pixels", { width: image.naturalWidth, height: image.naturalHeight })),
    onerror: () => fill(frame, h("p.muted", t("unshown"))),
  });
  return frame;
}
