// Why a comparison was refused, and what to do about it, for each of the server's reasons.

import { texts } from "../core/language.js";

export const cause = texts({
  line_arithmetic: [
    "A line's amount does not follow from its quantity and price.",
    "Beløpet på en linje stemmer ikke med antall og pris.",
  ],
  subtotal_mismatch: ["A subtotal is not the sum of its lines.", "En delsum stemmer ikke med linjene den dekker."],
  total_mismatch: ["The lines do not add up to the total.", "Linjene stemmer ikke med totalsummen."],
  total_missing: ["No total follows the lines.", "Det står ingen totalsum etter linjene."],
  adjustment_unused: [
    "A discount or charge is in none of the totals.",
    "En rabatt eller et tillegg er ikke med i noen av summene.",
  ],
  ambiguous_columns: ["Nothing tells the quantities from the prices.", "Det går ikke an å skille antall fra pris."],
  ambiguous_numbers: ["Figures such as 1.000 can be read in two ways.", "Tall som 1.000 kan leses på to måter."],

  not_pdf: ["The file is not a PDF.", "Filen er ikke en PDF."],
  damaged_pdf: ["The file is damaged or cut short.", "Filen er skadet eller ufullstendig."],
  damaged_stream: [
    "Part of the file is damaged, so lines could be missing.",
    "En del av filen er skadet, så linjer kan mangle.",
  ],
  password: ["The file is locked with a password.", "Filen er låst med passord."],
  scan: ["It is a scan or a picture.", "Den er skannet eller et bilde."],
  hidden_text: ["Its text does not show on the page.", "Teksten vises ikke på siden."],
  no_text: ["It holds no text.", "Den inneholder ingen tekst."],
  unmapped_text: ["Its font hides which letters it draws.", "Skrifttypen viser ikke hvilke tegn den står for."],
  no_item_table: ["No line has both a price and an amount.", "Ingen linjer har både pris og beløp."],

  not_csv: ["It is not a CSV file.", "Det er ikke en CSV-fil."],
  not_text: ["It is not text in a known encoding.", "Den er ikke tekst i et kjent tegnsett."],
  malformed_csv: ["A quotation mark is never closed.", "Et anførselstegn blir aldri lukket."],
  empty_order: ["It lists no items.", "Den inneholder ingen varer."],
  missing_column: ["A column that is needed is missing.", "En nødvendig kolonne mangler."],
  ambiguous_column: ["The same heading stands over two columns.", "Samme overskrift står over to kolonner."],
  extra_cell: ["A row has more cells than there are headings.", "En rad har flere celler enn det er overskrifter."],
  missing_item: ["A row names no item.", "En rad mangler vare."],
  missing_value: ["A quantity or a price is missing.", "Et antall eller en pris mangler."],
  missing_order_number: ["A row has no order number.", "En rad mangler ordrenummer."],
  not_a_number: ["A cell that should hold a number does not.", "En celle som skal ha et tall, har noe annet."],
  ambiguous_number: ["A figure can be read in two ways.", "Et tall kan leses på to måter."],
  ambiguous_discount: ["A discount could be a percentage or a sum.", "En rabatt kan være både prosent og beløp."],
  wrong_line_total: [
    "A row's total does not follow from its quantity and price.",
    "Summen på en rad stemmer ikke med antall og pris.",
  ],
  unknown_currency: ["Its currency is not known.", "Valutaen er ukjent."],
  mixed_currencies: ["It mixes several currencies.", "Den blander flere valutaer."],

  unknown_order: ["The file holds no order with that number.", "Filen har ingen ordre med det nummeret."],
  order_not_named: [
    "The file holds several orders, and the invoice names none of them.",
    "Filen inneholder flere ordrer, og fakturaen nevner ingen av dem.",
  ],
  several_orders_named: [
    "The file holds several orders, and the invoice names more than one.",
    "Filen inneholder flere ordrer, og fakturaen nevner mer enn én.",
  ],

  invoice_too_large: ["The invoice's file is too large.", "Fakturafilen er for stor."],
  order_too_large: ["The order file is too large.", "Ordrefilen er for stor."],
  too_many_pages: ["The invoice has too many pages.", "Fakturaen har for mange sider."],
  stream_too_large: [
    "A page holds far more data than an invoice needs.",
    "En side inneholder langt mer data enn en faktura trenger.",
  ],
  too_many_rows: ["The order file has too many rows.", "Ordrefilen har for mange rader."],
  too_many_skus: ["There are too many different items.", "Det er for mange ulike varer."],
  too_many_digits: ["A number is too long.", "Et tall er for langt."],
});

const advice = texts({
  invoice_unproven: [
    "Check the invoice at the places below. If it is wrong, ask the supplier to correct it. If it is right, compare it by hand.",
    "Kontroller fakturaen på stedene nedenfor. Er den feil, ber du leverandøren rette den. Er den riktig, må du sammenligne den manuelt.",
  ],
  invoice_unsupported: [
    "Ask the supplier for the original PDF from their invoicing program.",
    "Be leverandøren om den originale PDF-en fra fakturaprogrammet.",
  ],
  csv_invalid: [
    "Correct the order file, save it, and choose it again.",
    "Rett ordrefilen, lagre den og velg den på nytt.",
  ],
  compare_timeout: ["Try again, or compare the files in parts.", "Prøv igjen, eller sammenlign filene i mindre deler."],
  limit_exceeded: ["Split the files, and compare them in parts.", "Del opp filene, og sammenlign dem hver for seg."],

  total_missing: ["Check that the last page is there.", "Kontroller at siste side er med."],
  ambiguous_columns: [
    "Ask the supplier for a copy with column headings.",
    "Be leverandøren om en kopi med kolonneoverskrifter.",
  ],
  not_pdf: ["Choose the right file, or save it as PDF.", "Velg riktig fil, eller lagre den som PDF."],
  damaged_pdf: ["Download it again, or ask for a new copy.", "Last den ned på nytt, eller be om en ny kopi."],
  password: ["Open it, and save a copy without a password.", "Åpne den, og lagre en kopi uten passord."],
  no_item_table: [
    "Ask the supplier for an itemised invoice, or check this one by hand.",
    "Be leverandøren om en spesifisert faktura, eller kontroller denne manuelt.",
  ],
  not_csv: [
    "Open it in your spreadsheet, and save it as CSV UTF-8.",
    "Åpne den i regnearket, og lagre den som CSV UTF-8.",
  ],
  missing_column: [
    "The file needs headings for the item, the quantity and the unit price.",
    "Filen må ha overskrifter for vare, antall og enhetspris.",
  ],
  stream_too_large: ["Print it to a new PDF, and try that.", "Skriv den ut til en ny PDF, og prøv med den."],
  too_many_digits: ["Look for a very long number in both files.", "Se etter et svært langt tall i begge filene."],
});

const SAME_ADVICE = { damaged_stream: "damaged_pdf", not_text: "not_csv", invoice_too_large: "stream_too_large" };

export function remedy({ code, reason }) {
  const key = [SAME_ADVICE[reason], reason, code].find(advice.has);
  return key && advice(key);
}
