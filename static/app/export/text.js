import { texts } from "../core/language.js";

const warnings = [
  ({ count }) => (count === 1 ? "1 warning" : `${count} warnings`),
  ({ count }) => (count === 1 ? "1 advarsel" : `${count} advarsler`),
];

export const t = texts({
  title: ["Export to PDF", "Eksporter til PDF"],
  lead: ["Turn a web page or a Markdown text into a PDF.", "Gjør en nettside eller en Markdown-tekst om til PDF."],
  export: ["Make the PDF", "Lag PDF"],
  sample: ["Try a sample", "Prøv et eksempel"],
  sampleName: ["Sample", "Eksempel"],

  source: ["What to export", "Hva som skal eksporteres"],
  filesTab: ["Files", "Filer"],
  pasteTab: ["Paste", "Lim inn"],
  drop: ["Drop files or a folder, or click to choose", "Slipp filer eller en mappe, eller klikk for å velge"],
  dropWhat: ["HTML or Markdown with its pictures, or a ZIP", "HTML eller Markdown med bilder, eller en ZIP-fil"],
  chooseFolder: ["Choose a folder", "Velg en mappe"],
  files: [({ count }) => `${count} files`, ({ count }) => `${count} filer`],
  remove: ["Remove the chosen files", "Fjern de valgte filene"],
  whichPage: ["Page to export", "Side som skal eksporteres"],
  pasteHere: ["Paste HTML or Markdown here", "Lim inn HTML eller Markdown her"],
  format: ["Format", "Format"],
  detect: ["Detect the format", "Gjenkjenn formatet"],
  detected: [({ format }) => `Looks like ${format}`, ({ format }) => `Ser ut som ${format}`],
  tooLongToKeep: [
    "The browser has no room to keep this text, so a reload would lose it.",
    "Nettleseren har ikke plass til å ta vare på teksten, så den går tapt hvis du laster siden på nytt.",
  ],

  noFiles: ["Choose a file or a folder first.", "Velg en fil eller en mappe først."],
  noText: ["Paste or write some text first.", "Lim inn eller skriv litt tekst først."],
  noPage: [
    "There is no HTML or Markdown page among these files. A ZIP must be chosen on its own.",
    "Det er ingen HTML- eller Markdown-side blant disse filene. En ZIP-fil må velges alene.",
  ],
  alreadyPdf: [
    ({ name }) => `“${name}” is a PDF already. Choose an HTML, Markdown or ZIP file.`,
    ({ name }) => `«${name}» er allerede en PDF. Velg en HTML-, Markdown- eller ZIP-fil.`,
  ],
  officeFile: [
    ({ name }) => `“${name}” is an office document, which cannot be exported here. Save it as a web page (HTML) first.`,
    ({ name }) => `«${name}» er et kontordokument og kan ikke eksporteres her. Lagre det som nettside (HTML) først.`,
  ],
  otherFile: [
    ({ name }) => `“${name}” cannot be exported. Choose an HTML, Markdown or ZIP file.`,
    ({ name }) => `«${name}» kan ikke eksporteres. Velg en HTML-, Markdown- eller ZIP-fil.`,
  ],
  emptyFile: [({ name }) => `“${name}” is empty.`, ({ name }) => `«${name}» er tom.`],
  tooMany: [
    ({ count }) => `That is ${count} files, and a document may have 1000. Choose a smaller folder.`,
    ({ count }) => `Det er ${count} filer, og et dokument kan ha høyst 1000. Velg en mindre mappe.`,
  ],
  tooLarge: [
    "A document may be 32 MiB at most, and this is more.",
    "Et dokument kan være på høyst 32 MiB, og dette er større.",
  ],
  changed: [
    ({ name }) => `“${name}” has been changed or moved since you chose it. Choose it again.`,
    ({ name }) => `«${name}» er endret eller flyttet etter at du valgte den. Velg den på nytt.`,
  ],

  asInDocument: ["As in document", "Som i dokumentet"],
  roll: [({ width }) => `Receipt roll, ${width} mm`, ({ width }) => `Kvitteringsrull, ${width} mm`],
  otherRoll: ["Another roll", "Annen rull"],
  rollWidth: ["Width of the roll, in mm", "Rullens bredde, i mm"],
  rollWidthRule: ["The roll must be from 13 to 5000 mm wide.", "Rullen må være fra 13 til 5000 mm bred."],
  sideways: ["Landscape", "Liggende"],
  noMargin: ["None", "Ingen"],
  narrow: ["Narrow, 10 mm", "Smale, 10 mm"],
  normal: ["Normal, 20 mm", "Vanlige, 20 mm"],
  wide: ["Wide, 30 mm", "Brede, 30 mm"],
  scaleRule: ["The scale must be from 10 to 200%.", "Skalaen må være fra 10 til 200 %."],
  page_rangesRule: ["Write the pages like this: 1-3, 7.", "Skriv sidene slik: 1-3, 7."],
  allPages: ["All", "Alle"],
  pageNumbers: ["Page numbers", "Sidetall"],
  more: ["More options", "Flere valg"],
  automatic: ["Automatic", "Automatisk"],
  forPrint: ["As in print", "Som på utskrift"],
  forScreen: ["As on screen", "Som på skjerm"],
  header_fromRule: [
    "The first page with a header and footer must be a whole number, 1 or more.",
    "Første side med topp- og bunntekst må være et helt tall, 1 eller mer.",
  ],
  pixel_ratioRule: ["The sharpness must be a number from 1 to 8.", "Skarpheten må være et tall fra 1 til 8."],
  localeRule: ["Write the language and region like this: de-DE.", "Skriv språk og region slik: nb-NO."],
  timezoneRule: ["Write the time zone like this: Asia/Tokyo.", "Skriv tidssonen slik: Europe/Oslo."],
  delayRule: ["The wait must be from 0 to 60 seconds.", "Ventetiden må være fra 0 til 60 sekunder."],

  result: ["Result", "Resultat"],
  nothingYet: ["Your PDF will appear here", "PDF-en din vises her"],
  nothingYetMeans: ["Choose a document, or try the sample.", "Velg et dokument, eller prøv eksempelet."],
  sending: ["Sending the document…", "Sender dokumentet …"],
  running: [({ label }) => `Making ${label}…`, ({ label }) => `Lager ${label} …`],
  cancel: ["Cancel", "Avbryt"],
  cancelled: ["The export was cancelled.", "Eksporten ble avbrutt."],
  warnings,
  ready: [
    ({ name, count }) => `${name} is ready${count ? `, with ${warnings[0]({ count })}` : ""}.`,
    ({ name, count }) => `${name} er klar${count ? `, med ${warnings[1]({ count })}` : ""}.`,
  ],
});
