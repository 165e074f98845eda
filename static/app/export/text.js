import { number } from "../core/format.js";
import { texts } from "../core/language.js";

const warnings = [
  ({ count }) => (count === 1 ? "1 warning" : `${count} warnings`),
  ({ count }) => (count === 1 ? "1 advarsel" : `${count} advarsler`),
];

export const t = texts({
  title: ["Export to PDF", "Eksporter til PDF"],
  lead: ["Turn a web page, a Markdown text or data into a PDF.", "Gjør en nettside, en Markdown-tekst eller data om til PDF."],
  tabs: ["Make or change a PDF", "Lag eller endre en PDF"],
  makeTab: ["Make a new PDF", "Lag en ny PDF"],
  toolsTab: ["PDF tools", "PDF-verktøy"],
  submit: ["Make the PDF", "Lag PDF"],
  sample: ["Try a sample", "Prøv et eksempel"],
  sampleName: ["Sample", "Eksempel"],

  source: ["What to export", "Hva som skal eksporteres"],
  filesTab: ["Files", "Filer"],
  pasteTab: ["Paste", "Lim inn"],
  dataTab: ["Data", "Data"],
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
    ({ name }) => `“${name}” is a PDF already. To change it, go to “PDF tools” at the top of the page.`,
    ({ name }) => `«${name}» er allerede en PDF. Gå til «PDF-verktøy» øverst på siden for å endre den.`,
  ],
  dataFile: [
    ({ name }) => `“${name}” is data, which needs a template. Choose “Data” above, and drop it there.`,
    ({ name }) => `«${name}» er data og trenger en mal. Velg «Data» ovenfor, og slipp filen der.`,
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

  dropData: ["Drop a JSON file, or click to choose", "Slipp en JSON-fil, eller klikk for å velge"],
  dropDataWhat: ["One record or a list of them, with any pictures", "Én post eller en liste, med eventuelle bilder"],
  records: [
    ({ count }) => (count === 1 ? "1 record" : `${number(count)} records`),
    ({ count }) => (count === 1 ? "1 post" : `${number(count)} poster`),
  ],
  pictures: [
    ({ count }) => (count === 1 ? "1 picture" : `${count} pictures`),
    ({ count }) => (count === 1 ? "1 bilde" : `${count} bilder`),
  ],
  template: ["Template", "Mal"],
  template_invoice: ["Invoice", "Faktura"],
  template_cv: ["CV", "CV"],
  oneFile: ["One PDF with all of them, to print", "Én PDF med alle, til utskrift"],
  fileEach: ["A PDF for each, in a ZIP", "En PDF for hver, i en ZIP-fil"],
  invoicesApart: ["Each electronic invoice must be a file of its own.", "Hver elektroniske faktura må være en egen fil."],
  recordNameHint: [
    ({ example }) => `A field's name in braces, such as {${example}}, stands for its value in each record.`,
    ({ example }) => `Et feltnavn i krøllparenteser, som {${example}}, står for verdien i hver post.`,
  ],
  noData: ["Choose a JSON file first.", "Velg en JSON-fil først."],
  oneDataFile: ["Choose one JSON file, together with any pictures that it names.", "Velg én JSON-fil, sammen med eventuelle bilder den nevner."],
  notJson: [
    ({ name }) => `“${name}” is not a JSON file. A table in CSV can be printed with the command tympan export.`,
    ({ name }) => `«${name}» er ikke en JSON-fil. En tabell i CSV kan skrives ut med kommandoen tympan export.`,
  ],
  brokenJson: [
    ({ name, line }) => `“${name}” has a mistake in its JSON, on line ${line}.`,
    ({ name, line }) => `«${name}» har en feil i JSON-koden, på linje ${line}.`,
  ],
  notUnicode: [
    ({ name }) => `Some letters in “${name}” cannot be read. Save it as UTF-8, and choose it again.`,
    ({ name }) => `Noen bokstaver i «${name}» kan ikke leses. Lagre filen som UTF-8, og velg den på nytt.`,
  ],
  noRecords: [
    ({ name }) => `“${name}” holds no record. It should hold one JSON object, or a list of them.`,
    ({ name }) => `«${name}» har ingen poster. Den skal inneholde ett JSON-objekt eller en liste av dem.`,
  ],

  finishing: ["The finished PDF", "Den ferdige PDF-en"],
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
  recordsPrinted: ["Records printed", "Poster skrevet ut"],
  printedSoFar: [
    ({ done, total }) => `${number(done)} of ${number(total)} records`,
    ({ done, total }) => `${number(done)} av ${number(total)} poster`,
  ],
  hasPassword: ["Password", "Passord"],
  cancel: ["Cancel", "Avbryt"],
  cancelled: ["The export was cancelled.", "Eksporten ble avbrutt."],
  warnings,
  ready: [
    ({ name, count }) => `${name} is ready${count ? `, with ${warnings[0]({ count })}` : ""}.`,
    ({ name, count }) => `${name} er klar${count ? `, med ${warnings[1]({ count })}` : ""}.`,
  ],
});
