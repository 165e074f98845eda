// How the invoice was read, and what was left unread or unproved.

import { h } from "../core/dom.js";
import { Phrase, locale, texts } from "../core/language.js";

const t = texts({
  text: ["The invoice was read from the text of its PDF.", "Fakturaen er lest fra teksten i PDF-en."],
  xml: ["The invoice was read from its XML.", "Fakturaen er lest fra XML."],
  "text+xml": [
    "The invoice was read from its pages, and compared with its XML.",
    "Fakturaen er lest fra sidene, og sammenlignet med XML-en som følger med.",
  ],
  scan: ["The invoice was read from a scan or a photo.", "Fakturaen er lest fra en skanning eller et bilde."],
  xmlForPages: [
    "The items on the pages could not be read, so those of the XML were used. Only its number, amount due and IBAN were looked for on the pages.",
    "Varelinjene på sidene kunne ikke leses, så linjene i XML-en er brukt. Bare nummeret, beløpet å betale og IBAN er søkt etter på sidene.",
  ],
  oneOfSeveral: [
    ({ position, count }) => `This is invoice ${position} of the ${count} in the file.`,
    ({ position, count }) => `Dette er faktura ${position} av ${count} i filen.`,
  ],
  attachment: [({ name }) => `The invoice is the mail's attachment “${name}”.`, ({ name }) => `Fakturaen er vedlegget «${name}» i e-posten.`],
  no_invoice: [
    ({ name }) => `The attachment “${name}” was passed over, as it is no invoice.`,
    ({ name }) => `Vedlegget «${name}» er hoppet over, fordi det ikke er en faktura.`,
  ],
  picture: [
    ({ name }) => `The attachment “${name}” was passed over, as it is a picture.`,
    ({ name }) => `Vedlegget «${name}» er hoppet over, fordi det er et bilde.`,
  ],
  other_format: [
    ({ name }) => `The attachment “${name}” was passed over, as it is no PDF, XML or picture.`,
    ({ name }) => `Vedlegget «${name}» er hoppet over, fordi det verken er PDF, XML eller bilde.`,
  ],
  unreadable: [
    ({ name }) => `The attachment “${name}” could not be read. Check that it is no invoice.`,
    ({ name }) => `Vedlegget «${name}» kunne ikke leses. Kontroller at det ikke er en faktura.`,
  ],
  passedOver: [({ count }) => `${count} attachments were passed over.`, ({ count }) => `${count} vedlegg er hoppet over.`],

  notProved: [
    ({ names }) => `The invoice's arithmetic checks the figures of a scan, but ${names} are not proved. Check those by eye.`,
    ({ names }) => `Regnestykkene på fakturaen kontrollerer tallene i en skanning, men ${names} er ikke bekreftet. Kontroller dem selv.`,
  ],
  sku: ["the item codes", "varenumrene"],
  number: ["the invoice number", "fakturanummeret"],
  iban: ["the IBAN", "IBAN"],
});

const MOST_IN_SIGHT = 3; // A mail may have dozens of logos.

export const attachmentNote = (name) => t("attachment", { name });

/** `controls` are the buttons that go with two of the notes. A printed report has none, and folds nothing away. */
export function readingNotes({ invoice, checks }, controls) {
  const { read_from, available, position, attachment, passed_over = [] } = invoice;
  if (!read_from) return null;
  const how = read_from === "xml" && checks.xml !== "not_checked" ? "xmlForPages" : read_from;
  const note = (said, control) => h("p", said, control && [" ", control]);
  const doubted = passed_over.filter(({ reason }) => reason === "unreadable");
  const harmless = passed_over.filter((each) => !doubted.includes(each)).map((each) => note(t(each.reason, each)));
  const isFolded = controls && harmless.length > MOST_IN_SIGHT;
  return h(
    "div.compare-reading",
    { "data-read-from": read_from },
    available && h("p.row", h("strong", t("oneOfSeveral", { position, count: available.length })), controls?.change),
    note(t(how), controls?.view),
    attachment && note(attachmentNote(attachment)),
    isFolded ? h("details", h("summary", t("passedOver", { count: harmless.length })), harmless) : harmless,
    doubted.map((each) => h("p.notice.warn", t("unreadable", each))),
  );
}

export function notProvedNotice({ not_proved = [] }) {
  const names = new Phrase(() => new Intl.ListFormat(locale()).format(not_proved.map((name) => `${t.has(name) ? t(name) : name}`)));
  return not_proved.length > 0 && h("p.notice.warn", { "data-not-proved": true }, t("notProved", { names }));
}
