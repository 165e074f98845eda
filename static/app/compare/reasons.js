// Why a comparison was refused, for each of the server's reasons.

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

  not_pdf: [
    "The file is not a PDF, an XML invoice, a mail, or a JPEG, PNG or TIFF picture.",
    "Filen er verken PDF, XML-faktura, e-post eller et bilde i JPEG, PNG eller TIFF.",
  ],
  damaged_pdf: ["The file is damaged or cut short.", "Filen er skadet eller ufullstendig."],
  damaged_stream: [
    "Part of the file is damaged, so lines could be missing.",
    "En del av filen er skadet, så linjer kan mangle.",
  ],
  password: ["The file is locked with a password.", "Filen er låst med passord."],
  scan: ["It is a scan or a photo, and this server does not read those.", "Den er skannet eller fotografert, og slike leser ikke denne serveren."],
  hidden_text: ["Its text does not show on the page.", "Teksten vises ikke på siden."],
  no_text: ["It holds no text.", "Den inneholder ingen tekst."],
  unmapped_text: ["Its font hides which letters it draws.", "Skrifttypen viser ikke hvilke tegn den står for."],
  no_item_table: ["No line has both a price and an amount.", "Ingen linjer har både pris og beløp."],

  unknown_xml: ["The file is XML, but no invoice in UBL or CII.", "Filen er XML, men ikke en faktura i UBL eller CII."],
  malformed_xml: ["The XML is damaged or cut short.", "XML-en er skadet eller ufullstendig."],
  xml_entities: ["The XML uses entities, which are not safe to read.", "XML-en bruker entiteter, som ikke er trygge å lese."],
  invalid_xml_number: ["A figure is not a valid number.", "Et tall er ikke gyldig."],
  no_attachment: ["The mail has no invoice among its attachments.", "E-posten har ingen faktura blant vedleggene."],
  invoice_not_found: ["The file does not hold the invoice that was asked for.", "Filen inneholder ikke fakturaen det ble bedt om."],

  not_a_picture: ["The file cannot be opened as a PDF or a picture.", "Filen kan ikke åpnes som PDF eller bilde."],
  damaged_picture: ["The picture is damaged or cut short, so lines could be missing.", "Bildet er skadet eller ufullstendig, så linjer kan mangle."],
  scan_without_sums: [
    "The scan has no amounts and no total, so nothing proves what was recognised.",
    "Skanningen har verken beløp eller totalsum, så ingenting bekrefter det som ble gjenkjent.",
  ],
  figure_unclear: ["A figure in the scan is unclear, and the sums do not prove it.", "Et tall i skanningen er utydelig, og summene bekrefter det ikke."],
  quantity_unread: ["No quantity was recognised in a line that may have one.", "Det ble ikke gjenkjent noe antall på en linje som kan ha det."],
  row_unread: ["The scan seems to have a figure that could not be read.", "Skanningen ser ut til å ha et tall som ikke kunne leses."],
  no_text_recognised: ["No text was recognised in the scan.", "Ingen tekst ble gjenkjent i skanningen."],

  not_csv: ["It is not a CSV file or a workbook.", "Det er verken en CSV-fil eller et regneark."],
  not_a_workbook: ["It is not a workbook that Tympan can read.", "Det er ikke et regneark som Tympan kan lese."],
  damaged_workbook: ["The workbook is damaged or cut short.", "Regnearket er skadet eller ufullstendig."],
  encrypted_workbook: ["The workbook is locked with a password.", "Regnearket er låst med passord."],
  formula_without_value: ["A formula was saved without its value.", "En formel er lagret uten verdi."],
  cell_error: ["A cell shows an error in place of a value.", "En celle viser en feil i stedet for en verdi."],
  merged_cell: [
    "A cell is merged with the one above, so it is not clear what holds for each item.",
    "En celle er slått sammen med cellen over, så det er uklart hva som gjelder for hver vare.",
  ],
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
  several_sheets: [
    "Several sheets of the workbook look like orders, and it is not clear which one counts.",
    "Flere ark i regnearket ser ut som ordrer, og det er uklart hvilket som gjelder.",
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
  too_many_lines: ["The invoice has too many lines.", "Fakturaen har for mange linjer."],
  xml_too_deep: ["The XML is nested far deeper than any invoice is.", "XML-en har langt flere nivåer enn en faktura har."],
  too_many_parts: ["The mail has too many parts or forwarded messages.", "E-posten har for mange deler eller videresendte meldinger."],
  too_many_attachments: ["The mail has too many documents attached.", "E-posten har for mange dokumenter vedlagt."],
  too_many_scanned_pages: ["The scan has too many pages.", "Skanningen har for mange sider."],
  picture_too_large: ["The picture has too many pixels.", "Bildet har for mange piksler."],
  page_too_large: ["The scanned page is far larger than ordinary paper.", "Den skannede siden er langt større enn vanlig papir."],
  too_much_to_recognise: ["The scan holds more text than can be recognised in time.", "Skanningen har mer tekst enn det er tid til å gjenkjenne."],
  workbook_too_large: ["The workbook holds too much.", "Regnearket inneholder for mye."],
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
