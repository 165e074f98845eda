import { texts } from "../core/language.js";

export const t = texts({
  title: ["PDF tools", "PDF-verktøy"],
  lead: ["Merge, split, stamp, protect or convert PDFs that you have.", "Slå sammen, del, stemple, beskytt eller konverter PDF-er du har."],
  submit: ["Do what I ticked", "Utfør det jeg har valgt"],

  drop: ["Drop PDFs, or click to choose", "Slipp PDF-er, eller klikk for å velge"],
  dropWhat: ["Your own files are not changed", "Dine egne filer blir ikke endret"],
  chosen: ["The PDFs, in their order", "PDF-ene, i rekkefølge"],
  count: [({ count }) => (count === 1 ? "1 PDF" : `${count} PDFs`), ({ count }) => (count === 1 ? "1 PDF" : `${count} PDF-er`)],
  up: [({ name }) => `Move ${name} up`, ({ name }) => `Flytt ${name} opp`],
  down: [({ name }) => `Move ${name} down`, ({ name }) => `Flytt ${name} ned`],
  remove: [({ name }) => `Remove ${name}`, ({ name }) => `Fjern ${name}`],
  removeAll: ["Remove all", "Fjern alle"],
  moved: [
    ({ name, place, count }) => `${name} is now number ${place} of ${count}.`,
    ({ name, place, count }) => `${name} er nå nummer ${place} av ${count}.`,
  ],

  noPdfs: ["Choose one or more PDFs first.", "Velg én eller flere PDF-er først."],
  notPdf: [({ name }) => `“${name}” is not a PDF, and was left out.`, ({ name }) => `«${name}» er ikke en PDF og ble utelatt.`],
  notPdfs: [
    ({ name, count }) => `${count} files are not PDFs, and were left out. The first is “${name}”.`,
    ({ name, count }) => `${count} filer er ikke PDF-er og ble utelatt. Den første er «${name}».`,
  ],
  tooMany: [
    ({ count }) => `That would be ${count} PDFs, and 1000 is the most. None was added.`,
    ({ count }) => `Det ville blitt ${count} PDF-er, og grensen er 1000. Ingen ble lagt til.`,
  ],
  tooLarge: [
    "The PDFs may be 100 MiB in all, and this would be more. None was added.",
    "PDF-ene kan være på 100 MiB til sammen, og dette ville blitt mer. Ingen ble lagt til.",
  ],

  steps: ["What should be done?", "Hva skal gjøres?"],
  stepsMean: [
    "Tick one or more. They are done from the top down, to each PDF unless you merge them.",
    "Velg én eller flere. De utføres ovenfra og ned, på hver PDF hvis du ikke slår dem sammen.",
  ],
  noSteps: ["Tick what should be done with the PDFs.", "Velg hva som skal gjøres med PDF-ene."],
  automatic: ["Automatic", "Automatisk"],
  mergedName: ["Merged", "Sammenslått"],
  severalName: ["Documents", "Dokumenter"],

  nothingYet: ["The result will appear here", "Resultatet vises her"],
  nothingYetMeans: ["Choose PDFs, and tick what should be done.", "Velg PDF-er og hva som skal gjøres."],
  sending: ["Sending the PDFs…", "Sender PDF-ene …"],
  cancelled: ["The work was cancelled.", "Arbeidet ble avbrutt."],
});
