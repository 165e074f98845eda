// The PDF of an export that succeeded, with its warnings and a download.

import { h } from "./dom.js";
import { instant } from "./format.js";
import { texts } from "./language.js";
import { icon } from "./widgets.js";

const t = texts({
  ready: ["Your PDF is ready", "PDF-en er klar"],
  download: ["Download", "Last ned"],
  open: ["Open in a new tab", "Åpne i ny fane"],
  preview: [({ name }) => `Preview of ${name}`, ({ name }) => `Forhåndsvisning av ${name}`],
  warnings: [
    ({ count }) => (count === 1 ? "1 warning" : `${count} warnings`),
    ({ count }) => (count === 1 ? "1 advarsel" : `${count} advarsler`),
  ],
  asset_missing: [
    "These files were not found. Include them with the document, for example by dropping its whole folder.",
    "Disse filene ble ikke funnet. Legg dem ved dokumentet, for eksempel ved å slippe hele mappen.",
  ],
  asset_blocked: [
    "These lie outside the document, and the server is not allowed to fetch them.",
    "Disse ligger utenfor dokumentet, og serveren har ikke lov til å hente dem.",
  ],
  asset_unreadable: ["These are not valid images or fonts.", "Disse er ikke gyldige bilder eller skrifter."],
  asset_stalled: ["These had not finished loading in time.", "Disse ble ikke lastet ferdig i tide."],
  more_warnings: ["There were more problems than are listed here.", "Det var flere problemer enn de som vises her."],
});

export function pdfName({ details }) {
  const name = details?.filename ?? "document";
  return /\.pdf$/i.test(name) ? name : `${name}.pdf`;
}

/** The job must have its `details`, as `GET api/jobs/ID` gives them. */
export function pdfView(job) {
  const [href, name] = [`api/jobs/${job.id}/outputs/document.pdf`, pdfName(job)];
  const title = h("div.pdf-title", h("h2", name), h("p.hint", instant(job.created_at)));
  const actions = h(
    "div.row",
    h("a.button", { href, target: "_blank" }, t("open")),
    h("a.button.primary", { href, download: name }, icon("download"), t("download")),
  );
  const warnings = warningList(job.details?.warnings);
  // Without a viewer, a frame would download the file unasked.
  if (!navigator.pdfViewerEnabled) {
    const sheet = h("div.pdf-sheet", { "aria-hidden": true }, "PDF");
    const card = h("div.pdf-card", sheet, h("span.badge.good", t("ready")), title, actions);
    return h("div.stack.pdf", card, warnings);
  }
  const frame = h("iframe.pdf-frame", { src: `${href}#navpanes=0&view=FitH`, title: t("preview", { name }) });
  return h("div.stack.pdf", h("div.row.apart", title, actions), warnings, frame);
}

/** Null if there are none. */
export function warningList(warnings = []) {
  if (!warnings.length) return null;
  const groups = [...new Set(warnings.map(({ code }) => code))].map((code) => {
    const group = warnings.filter((warning) => warning.code === code);
    const items = group.filter(({ url }) => url).map(({ url, message }) => h("li.mono", { title: message }, url));
    return [h("p", t.has(code) ? t(code) : group[0].message), items.length > 0 && h("ul", items)];
  });
  const summary = h("summary", t("warnings", { count: warnings.length }));
  return h("details.notice.warn.pdf-warnings", { open: warnings.length <= 5 }, summary, groups);
}
