// Why a comparison was refused, and what to do about it, for each of the server's reasons.

import { texts } from "../core/language.js";

const reasons = texts({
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
  missing_column: ["A column that is needed was not found.", "En nødvendig kolonne ble ikke funnet."],
  unclear_column: [
    "Tympan cannot tell what this column holds, and it could change the answer.",
    "Tympan vet ikke hva denne kolonnen inneholder, og den kan endre svaret.",
  ],
  unknown_column: [
    "A column that was named is not in the file, or was named twice.",
    "En kolonne som er angitt, finnes ikke i filen, eller er angitt to ganger.",
  ],
  unexplained_total: ["The order's rows do not add up to its total.", "Radene i ordren stemmer ikke med totalsummen."],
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
  cancelled_order: [
    "Every line of the order is cancelled, so nothing should be paid on it.",
    "Alle linjene i ordren er kansellert, så det skal ikke betales noe på den.",
  ],
  several_orders_named: [
    "The file holds several orders, and it is not clear which one the invoice names.",
    "Filen inneholder flere ordrer, og det er uklart hvilken fakturaen viser til.",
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
  output_too_large: ["The result would be too large to store.", "Resultatet ville blitt for stort til å lagres."],
  memory: ["Reading the files needs more memory than is allowed.", "Det trengs mer minne enn tillatt for å lese filene."],
  cpu: ["Reading the files takes longer than is allowed.", "Det tar lengre tid enn tillatt å lese filene."],
  crashed: ["Reading the files stopped unexpectedly.", "Lesingen av filene stoppet uventet."],
  no_items: ["Neither file lists an item.", "Ingen av filene inneholder varer."],
  unknown_item: ["An item that was confirmed is not in these files.", "En vare som er bekreftet, finnes ikke i disse filene."],
});

// Where the layout may be at fault, these say what Tympan failed to do, and nothing about the invoice.
const misreadings = texts({
  line_arithmetic: [
    "Tympan could not see how this line's amount is worked out.",
    "Tympan fant ikke ut hvordan beløpet på denne linjen er regnet ut.",
  ],
  subtotal_mismatch: ["Tympan could not see which lines this subtotal covers.", "Tympan fant ikke ut hvilke linjer denne delsummen dekker."],
  total_mismatch: ["Tympan could not follow the figures from the lines to the total.", "Tympan klarte ikke å følge tallene fra linjene til totalsummen."],
  total_missing: ["Tympan found no total after the lines.", "Tympan fant ingen totalsum etter linjene."],
  adjustment_unused: [
    "Tympan could not see which total a discount or charge belongs to.",
    "Tympan fant ikke ut hvilken sum en rabatt eller et tillegg hører til.",
  ],
});

/** A sentence for the server's `reason`, if there is one. `cause` is that of an unproven invoice. */
export function why(reason, cause) {
  if (cause === "layout" && misreadings.has(reason)) return misreadings(reason);
  return reasons.has(reason) && reasons(reason);
}

const advice = texts({
  invoice_unproven: [
    "Check the invoice at the places below. If it is wrong, ask the supplier to correct it. If it is right, compare it by hand.",
    "Kontroller fakturaen på stedene nedenfor. Er den feil, ber du leverandøren rette den. Er den riktig, må du sammenligne den manuelt.",
  ],
  by_invoice: [
    "Its own figures disagree. Check the places below, and ask the supplier to correct it before you pay.",
    "Tallene på den stemmer ikke med hverandre. Kontroller stedene nedenfor. Før du betaler, ber du leverandøren rette den.",
  ],
  by_layout: [
    "The invoice may well be right, but Tympan does not understand how it is laid out. Compare it with the order by hand.",
    "Fakturaen kan godt være riktig, men Tympan forstår ikke oppsettet. Sammenlign den med ordren manuelt.",
  ],
  invoice_unsupported: [
    "Ask the supplier for the original PDF from their invoicing program.",
    "Be leverandøren om den originale PDF-en fra fakturaprogrammet.",
  ],
  csv_invalid: [
    "Correct the order file, save it, and choose it again.",
    "Rett ordrefilen, lagre den og velg den på nytt.",
  ],
  name_columns: [
    "Say below what the columns hold. Or correct the order file, save it, and choose it again.",
    "Angi nedenfor hva kolonnene inneholder. Eller rett ordrefilen, lagre den og velg den på nytt.",
  ],
  mend_cell: [
    "Correct the order file, save it, and choose it again. If the file is right, say below what its columns hold.",
    "Rett ordrefilen, lagre den og velg den på nytt. Er filen riktig, angir du nedenfor hva kolonnene inneholder.",
  ],
  order_not_found: [
    "Choose an order file that holds this invoice's order.",
    "Velg en ordrefil som inneholder ordren til denne fakturaen.",
  ],
  too_large: ["Save smaller copies of the files, and choose those.", "Lagre mindre kopier av filene, og velg dem."],
  storage_full: [
    "Delete some earlier results, and try again. If that does not help, tell whoever runs the server.",
    "Slett noen tidligere resultater, og prøv igjen. Hjelper ikke det, sier du fra til den som drifter serveren.",
  ],
  request_timeout: ["Check your connection, and try again.", "Kontroller nettforbindelsen, og prøv igjen."],
  cancelled: ["Compare the files again if you still need the result.", "Sammenlign filene på nytt hvis du fortsatt trenger resultatet."],
  interrupted: ["Nothing is wrong with the files. Try again.", "Det er ikke noe galt med filene. Prøv igjen."],
  authority_changed: ["Compare the files again, now that you are signed in.", "Sammenlign filene på nytt nå som du er logget inn."],
  deadline_too_close: [
    "Your sign-in or goal is about to end. Sign out and in again, and then compare the files again.",
    "Innloggingen eller målet ditt går snart ut. Logg ut og inn igjen, og sammenlign filene på nytt.",
  ],
  budget_spent: ["Raise the goal's budget, or compare without a goal.", "Øk målets budsjett, eller sammenlign uten mål."],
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
  too_many_rows: [
    "Export fewer orders, such as only the open ones or only this supplier's.",
    "Eksporter færre ordrer, for eksempel bare de åpne eller bare denne leverandørens.",
  ],
  too_many_pages: ["Save the invoice without its attachments, and try that.", "Lagre fakturaen uten vedlegg, og prøv med den."],
  empty_order: ["Export the order again, with its lines.", "Eksporter ordren på nytt, med varelinjene."],
  no_items: ["Check that you chose the right two files.", "Kontroller at du har valgt de to riktige filene."],
  too_many_digits: ["Look for a very long number in both files.", "Se etter et svært langt tall i begge filene."],
});

const SAME_ADVICE = {
  damaged_stream: "damaged_pdf",
  not_text: "not_csv",
  invoice_too_large: "stream_too_large",
  crashed: "stream_too_large",
  order_too_large: "too_many_rows",
  unknown_item: "no_items",
};

/** What to do about a problem, if there is advice for it in particular. */
export function remedy({ code, reason, cause, headings }) {
  if (headings?.length) return advice(reason?.endsWith("_column") ? "name_columns" : "mend_cell");
  const keys = [SAME_ADVICE[reason], reason, code].filter(advice.has);
  if (!advice.has(`by_${cause}`)) return keys[0] && advice(keys[0]);
  return [advice(`by_${cause}`), keys.length > 1 && [" ", advice(keys[0])]];
}
