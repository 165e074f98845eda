// An export's warnings, grouped by what to do about them.

import { h } from "./dom.js";
import { texts } from "./language.js";
import { quotedLabel as option, withLabels } from "./option-names.js";

const t = texts({
  warnings: [
    ({ count }) => (count === 1 ? "1 warning" : `${count} warnings`),
    ({ count }) => (count === 1 ? "1 advarsel" : `${count} advarsler`),
  ],
  asset_missing: [
    "These files were not found. Include them with the document, for example by dropping its whole folder.",
    "Disse filene ble ikke funnet. Legg dem ved dokumentet, for eksempel ved å slippe hele mappen.",
  ],
  not_on_site: [
    "These could not be fetched from their site. Check that they are there, and that they need no sign-in.",
    "Disse kunne ikke hentes fra nettstedet sitt. Kontroller at de finnes, og at de ikke krever innlogging.",
  ],
  other_case: [
    "These files were not found, because capital and small letters count in a name. Rename the file, or correct the page.",
    "Disse filene ble ikke funnet, fordi store og små bokstaver teller i et navn. Gi filen nytt navn, eller rett siden.",
  ],
  similar: [({ similar }) => `The file is named ${similar}`, ({ similar }) => `Filen heter ${similar}`],
  withheld: [
    "These files are hidden, and were not sent. Of hidden files, only the pictures, styles, scripts and fonts that the page names are sent. Give them paths in which no name begins with a dot.",
    "Disse filene er skjulte og ble ikke sendt. Av skjulte filer sendes bare bilder, stilark, skript og skrifter som siden nevner. Gi dem stier der ingen navn begynner med punktum.",
  ],
  asset_blocked: [
    "These lie outside the document, and the server is not allowed to fetch them.",
    "Disse ligger utenfor dokumentet, og serveren har ikke lov til å hente dem.",
  ],
  allowHosts: [
    ({ hosts }) => `Ask whoever runs the server to add this to the setting export_allow_hosts: ${hosts}`,
    ({ hosts }) => `Be den som drifter serveren, om å legge dette til i innstillingen export_allow_hosts: ${hosts}`,
  ],
  websocket: [
    "The page tried to open a live connection (WebSocket), which the server never allows. What it would have brought is missing.",
    "Siden prøvde å åpne en direkteforbindelse (WebSocket), og det tillater serveren aldri. Det den skulle ha hentet, mangler.",
  ],
  cors: [
    "The host of these files does not let other sites use them (CORS). Download them, and include them with the document.",
    "Nettstedet som har disse filene, lar ikke andre sider bruke dem (CORS). Last dem ned, og legg dem ved dokumentet.",
  ],
  asset_unreadable: ["These are not valid images or fonts.", "Disse er ikke gyldige bilder eller skrifter."],
  asset_stalled: ["These had not finished loading in time.", "Disse ble ikke lastet ferdig i tide."],
  script_error: [
    "A script on the page stopped with an error, so what it should have drawn may be missing. Check the result, and correct the script if something is missing.",
    "Et skript på siden stoppet med en feil, så det som det skulle tegne, kan mangle. Se over resultatet, og rett skriptet hvis noe mangler.",
  ],
  line: [({ line }) => `, line ${line}`, ({ line }) => `, linje ${line}`],
  page_unsettled: [
    () => `The page was still changing, so the result may be unfinished. Give it more time with ${option("delay")} or ${option("wait_for")}.`,
    () => `Siden endret seg fortsatt, så resultatet kan være uferdig. Gi den mer tid med ${option("delay")} eller ${option("wait_for")}.`,
  ],
  content_cut: [
    () => `Some content is cut off at the edge of the paper. Try ${option("fit_width")}, a wider paper or smaller margins.`,
    () => `Noe av innholdet er kuttet ved kanten av papiret. Prøv ${option("fit_width")}, bredere papir eller mindre marger.`,
  ],
  cut_from_picture: [
    () => `Some content is not in the picture. Try another choice under ${option("viewport")} or ${option("capture")}.`,
    () => `Noe av innholdet er ikke med i bildet. Prøv et annet valg under ${option("viewport")} eller ${option("capture")}.`,
  ],
  print_differs: [
    "Something that the page or your options asked for could not be done. Check the result, and change what is named here if it matters.",
    "Noe som siden eller valgene dine ba om, kunne ikke gjøres. Se over resultatet, og endre det som er nevnt her, hvis det har betydning.",
  ],
  link_left_out: [
    "The file links to pictures or other content outside it, which the server never fetches. Embed them in the file, and save it again.",
    "Filen lenker til bilder eller annet innhold utenfor seg selv, og det henter serveren aldri. Bygg det inn i filen, og lagre den på nytt.",
  ],
  macros_not_run: [
    "The server never runs macros. If one fills in the document, run it yourself and save the file first.",
    "Serveren kjører aldri makroer. Hvis en makro fyller ut dokumentet, må du kjøre den selv og lagre filen først.",
  ],
  font_replaced: [
    "The server lacks these fonts and used others, so lines and pages may break elsewhere. Embed the fonts in the file, or choose others.",
    "Serveren mangler disse skriftene og brukte andre, så linjer og sider kan brytes andre steder. Bygg skriftene inn i filen, eller velg andre.",
  ],
  encoding_guessed: [
    "The text file is not in UTF-8, so some letters may be wrong. Check them, or save the file as UTF-8.",
    "Tekstfilen er ikke i UTF-8, så noen bokstaver kan være feil. Se over dem, eller lagre filen som UTF-8.",
  ],
  option_unused: [
    "An option that you chose had no effect on this file. Check that the PDF is as you want it.",
    "Et av valgene dine hadde ingen virkning på denne filen. Kontroller at PDF-en er slik du vil ha den.",
  ],
  standard_lost: [
    "The PDF met a standard, such as PDF/A, and the result does not. Keep the original if the standard matters.",
    "PDF-en fulgte en standard, som PDF/A, og det gjør ikke resultatet. Ta vare på originalen hvis standarden har betydning.",
  ],
  signature_broken: [
    "Any change makes a digital signature invalid. Keep the signed original.",
    "Enhver endring gjør en digital signatur ugyldig. Ta vare på den signerte originalen.",
  ],
  pdf_repaired: [
    "The PDF had a fault, which was repaired. Check that nothing is missing.",
    "PDF-en hadde en feil, som ble reparert. Kontroller at ingenting mangler.",
  ],
  attachments_dropped: [
    "Files that were attached to the PDF are not in the result. They are still in the original.",
    "Filer som var lagt ved PDF-en, er ikke med i resultatet. De finnes fortsatt i originalen.",
  ],
  glyph_missing: [
    "The server has no font for some of the characters in a stamp or a watermark. Use other characters, or a picture.",
    "Serveren har ingen skrift for noen av tegnene i et stempel eller vannmerke. Bruk andre tegn eller et bilde.",
  ],
  mark_differs: [
    "A stamp or a watermark is not quite as you asked. Look at it in the PDF.",
    "Et stempel eller vannmerke ble ikke helt slik du ba om. Se på det i PDF-en.",
  ],
  flatten_differs: [
    "Some form fields or comments could not be locked just as they looked. Look at them in the PDF.",
    "Noen skjemafelt eller kommentarer kunne ikke låses akkurat slik de så ut. Se på dem i PDF-en.",
  ],
  pdfa_changed: [
    "The PDF had to be changed to become an archive copy. Keep the original if the change matters.",
    "PDF-en måtte endres for å bli en arkivkopi. Ta vare på originalen hvis endringen har betydning.",
  ],
  language_assumed: [
    "The document does not say which language it is in, so a screen reader may pronounce it wrongly.",
    "Dokumentet oppgir ikke hvilket språk det er på, så en skjermleser kan uttale det feil.",
  ],
  structure_assumed: [
    "A part of the document's structure had to be guessed. Check that a screen reader reads it as you meant.",
    "En del av dokumentets struktur måtte gjettes. Kontroller at en skjermleser leser det slik du mente.",
  ],
  xml_unchecked: [
    "The invoice's XML was attached as it is. Make sure that it says the same as the pages.",
    "Fakturaens XML ble lagt ved slik den er. Forsikre deg om at den sier det samme som sidene.",
  ],
  xml_invalid: [
    "The attached XML is not an electronic invoice, so the buyer's system will not be able to read it.",
    "Den vedlagte XML-filen er ikke en elektronisk faktura, så kjøperens system kan ikke lese den.",
  ],
  xml_profile_differs: [
    "The PDF and its XML name different profiles of the standard, so the buyer's system may refuse the invoice.",
    "PDF-en og XML-filen oppgir ulike profiler av standarden, så kjøperens system kan avvise fakturaen.",
  ],
  xml_replaced: [
    "The PDF already had an invoice as XML. Only the new one is in the result.",
    "PDF-en hadde allerede en faktura som XML. Bare den nye er med i resultatet.",
  ],
  more_warnings: ["There were more problems than are listed here.", "Det var flere problemer enn de som vises her."],
});

// For these, the file's name says enough. For the rest, only the server's message says what is meant.
const SAID_BY_THE_NAME = /^(asset_(missing|blocked|unreadable|stalled)|more_warnings|signature_broken|pdf_repaired)$/;
const ON_THE_WEB = /^https?:\/\//;

/** A file on the web can be missing or blocked for many reasons, and the advice covers only the usual ones. */
function isSaidByTheName({ code, url, message, cause }) {
  if (!ON_THE_WEB.test(url) || !["asset_missing", "asset_blocked"].includes(code)) return SAID_BY_THE_NAME.test(code);
  return Boolean(cause) && !message.includes("private address");
}

/** Null if there are none. `withheld` has the missing files that this tab chose not to send. `jobKind` is the kind of their job. */
export function warningList(warnings = [], withheld = [], jobKind) {
  if (!warnings.length) return null;
  const kinds = warnings.map((warning) => kindOf(warning, withheld, jobKind));
  const groups = [...new Set(kinds)].map((kind) => {
    const group = warnings.filter((_, index) => kinds[index] === kind);
    const [items, hosts] = [group.map(item).filter(Boolean), refusedHosts(group).join(", ")];
    return [t.has(kind) && h("p", t(kind), hosts && [" ", t("allowHosts", { hosts })]), items.length > 0 && h("ul", items)];
  });
  const summary = h("summary", t("warnings", { count: warnings.length }));
  return h("details.notice.warn.pdf-warnings", { open: warnings.length <= 5 }, summary, groups);
}

function kindOf({ code, url, similar, cause }, withheld, jobKind) {
  if (code === "content_cut" && jobKind === "screenshot") return "cut_from_picture";
  if (code === "asset_missing" && withheld.includes(url)) return "withheld";
  if (code === "asset_missing" && similar) return "other_case";
  if (code === "asset_missing" && ON_THE_WEB.test(url)) return "not_on_site";
  return code === "asset_blocked" && ["cors", "websocket"].includes(cause) ? cause : code;
}

/** A long address is cut short, but its beginning still has the host. */
function refusedHosts(warnings) {
  const hosts = warnings.map(({ url, cause }) => cause === "host" && /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(url)?.[1]);
  return [...new Set(hosts.filter(Boolean))];
}

function item(warning) {
  const { code, url, message, similar, line } = warning;
  if (code === "page_unsettled" || code === "glyph_missing") return null;
  const place = url && h("span.mono", url);
  if (code === "script_error") {
    // These are the script's own words, so no name in them is an option's.
    const thrown = h("span.mono", message.replace(` (line ${line})`, ""));
    return h("li", place && [place, line && t("line", { line }), ": "], thrown);
  }
  if (["content_cut", "print_differs", "option_unused"].includes(code)) return h("li", { lang: "en" }, withLabels(message));
  if (!isSaidByTheName(warning)) {
    return h("li", place && !message.includes(url) && [place, ": "], h("span", { lang: "en" }, withLabels(message)));
  }
  return place && h("li", { title: withLabels(message) }, place, similar && [" – ", t("similar", { similar })]);
}
