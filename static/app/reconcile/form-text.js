import { number } from "../core/format.js";
import { texts } from "../core/language.js";

export const t = texts({
  documents: ["Invoices", "Fakturaer"],
  documentsWanted: ["Drop the month's folder here, or choose files", "Slipp månedens mappe her, eller velg filer"],
  documentsMean: ["PDF, XML, mail (.eml), scans, or ZIP files of these", "PDF, XML (EHF), e-post (.eml), skanninger eller ZIP-filer med slike"],
  chooseFolder: ["Choose a folder", "Velg en mappe"],
  orders: ["Orders", "Ordrer"],
  ordersWanted: ["Drop the export of your open orders here, or choose it", "Slipp eksporten av åpne ordrer her, eller velg den"],
  ordersMean: ["CSV or a workbook, with a row for each order line", "CSV eller regneark, med én rad for hver ordrelinje"],
  optional: ["If you have them", "Hvis du har dem"],
  receipts: ["Receipts", "Varemottak"],
  receiptsMean: [
    "What has arrived, if the export does not say. An invoice for goods that have not come is held.",
    "Hva som er mottatt, hvis det ikke står i eksporten. Fakturaer for varer som ikke er kommet, holdes igjen.",
  ],
  suppliers: ["Suppliers", "Leverandører"],
  suppliersMean: [
    "Their IBANs, other names, item codes and pack sizes. A changed bank account is then noticed.",
    "IBAN, andre navn, varenumre og pakningsstørrelser. Da oppdages et endret kontonummer.",
  ],
  register: ["Last month's register", "Forrige måneds register"],
  registerMean: [
    "The register.csv that your last run gave you, so that nothing is paid twice.",
    "Filen register.csv fra forrige kjøring, slik at ingenting betales to ganger.",
  ],
  files: [({ count }) => `${number(count)} ${count === 1 ? "file" : "files"}`, ({ count }) => `${number(count)} ${count === 1 ? "fil" : "filer"}`],
  theRest: ["The rest", "Resten"],
  remove: [({ name }) => `Remove ${name}`, ({ name }) => `Fjern ${name}`],
  removeAll: ["Remove all", "Fjern alle"],
  useAs: [({ name }) => `Use ${name} as`, ({ name }) => `Bruk ${name} som`],
  move: ["Move", "Flytt"],
  moveNamed: [({ name }) => `Move ${name}`, ({ name }) => `Flytt ${name}`],
  tablesAmong: [
    "These tables are among the invoices. Move any that is something else.",
    "Disse tabellene ligger blant fakturaene. Flytt dem som er noe annet.",
  ],
  notATable: [
    ({ name }) => `${name} is not a CSV file or a workbook. If it is an invoice, put it in the Invoices box.`,
    ({ name }) => `${name} er verken CSV-fil eller regneark. Er det en faktura, legger du den i feltet Fakturaer.`,
  ],
  documentsMissing: ["Choose the invoices first.", "Velg fakturaene først."],
  ordersMissing: ["Choose the export of orders first.", "Velg ordreeksporten først."],
  changed: [
    ({ name }) => `${name} is no longer as it was when you chose it. Choose it again.`,
    ({ name }) => `${name} er ikke lenger slik den var da du valgte den. Velg den på nytt.`,
  ],
  tooMany: [
    ({ count, most }) => `That is ${number(count)} files, and a run takes ${number(most)}. Split the month, and give each run the register of the one before.`,
    ({ count, most }) => `Det er ${number(count)} filer, og en kjøring tar ${number(most)}. Del opp måneden, og gi hver kjøring registeret fra den forrige.`,
  ],
  tooLarge: [
    ({ mib, most }) => `The files are ${number(mib)} MiB together, and a run takes ${number(most)} MiB. Split the month in several runs.`,
    ({ mib, most }) => `Filene er på ${number(mib)} MiB til sammen, og en kjøring tar ${number(most)} MiB. Del måneden i flere kjøringer.`,
  ],
  sheetTooLarge: [
    ({ name, most }) => `${name} is larger than ${most} MiB. Export fewer rows or columns.`,
    ({ name, most }) => `${name} er større enn ${most} MiB. Eksporter færre rader eller kolonner.`,
  ],

  price_tolerance: ["Price tolerance (%)", "Pristoleranse (%)"],
  price_toleranceMeans: [
    "A price this much above the order's is still paid. Quantities must always be right.",
    "En pris som er så mye høyere enn i ordren, betales likevel. Antallet må alltid stemme.",
  ],
  price_toleranceWrong: ["Give a percentage from 0 to 100, such as 2 or 1.5.", "Oppgi en prosentsats fra 0 til 100, for eksempel 2 eller 1,5."],
  tolerance_limit: ["Tolerance limit", "Toleransegrense"],
  tolerance_limitMeans: [
    "The most that higher prices may add to one invoice, in its currency.",
    "Det meste høyere priser får legge til på én faktura, i fakturaens valuta.",
  ],
  tolerance_limitWrong: ["Give an amount, such as 25 or 12.50.", "Oppgi et beløp, for eksempel 25 eller 12,50."],
  none: ["None", "Ingen"],

  start: ["Check the month", "Kontroller måneden"],
  sample: ["Try a sample month", "Prøv en eksempelmåned"],
  sampleLabel: ["Sample month", "Eksempelmåned"],
  sending: [({ percent }) => `Sending the files: ${percent}%`, ({ percent }) => `Sender filene: ${percent} %`],
  sendingName: ["Sending the files", "Sender filene"],
  stop: ["Cancel", "Avbryt"],
});
