// A field's text is under STEP_FIELD, or field_FIELD where steps share it. Its hint, example, rule and options follow that key.

import { texts } from "../core/language.js";

const PASSWORD_LENGTH = ["of 127 plain letters at most", "på høyst 127 vanlige bokstaver"];

export const t = texts({
  showPassword: ["Show what I type", "Vis det jeg skriver"],
  dropFile: ["Drop it here, or click to choose", "Slipp den her, eller klikk for å velge"],
  dropFiles: ["Drop them here, or click to choose", "Slipp dem her, eller klikk for å velge"],

  archiveOrPassword: [
    "An archive copy must open without a password, so you cannot have both.",
    "En arkivkopi må kunne åpnes uten passord, så du kan ikke få begge deler.",
  ],
  invoiceOrPassword: [
    "An electronic invoice must open without a password, so you cannot have both.",
    "En elektronisk faktura må kunne åpnes uten passord, så du kan ikke få begge deler.",
  ],
  invoiceOrSplit: ["An electronic invoice is one file, so it cannot be split.", "En elektronisk faktura er én fil, så den kan ikke deles."],
  listOrPassword: [
    "A list of the contents is not a PDF, so it cannot have a password.",
    "En liste over innholdet er ikke en PDF, så den kan ikke ha passord.",
  ],

  field_pages: ["On which pages", "På hvilke sider"],
  field_pages_example: ["All", "Alle"],
  field_pages_rule: [
    "Write the pages like this: 1-3, 7, 9-last. You can also write odd or even.",
    "Skriv sidene slik: 1-3, 7, 9-siste. Du kan også skrive oddetall eller partall.",
  ],
  field_kind: ["Made of", "Laget av"],
  field_kind_text: ["A text", "En tekst"],
  field_kind_file: ["A picture or a PDF", "Et bilde eller en PDF"],
  field_file: ["Picture or PDF", "Bilde eller PDF"],
  field_position: ["Place", "Plassering"],
  "field_position_top-left": ["Top left", "Oppe til venstre"],
  field_position_top: ["Top", "Oppe"],
  "field_position_top-right": ["Top right", "Oppe til høyre"],
  field_position_left: ["Left", "Til venstre"],
  field_position_center: ["Middle", "I midten"],
  field_position_right: ["Right", "Til høyre"],
  "field_position_bottom-left": ["Bottom left", "Nede til venstre"],
  field_position_bottom: ["Bottom", "Nede"],
  "field_position_bottom-right": ["Bottom right", "Nede til høyre"],

  merge: ["Merge into one PDF", "Slå sammen til én PDF"],
  merge_bookmarks: ["Bookmarks", "Bokmerker"],
  merge_bookmarks_keep: ["Keep those that the files have", "Behold dem som filene har"],
  merge_bookmarks_by_name: ["Add one for each file", "Legg til ett for hver fil"],
  merge_bookmarks_none: ["Leave them out", "Utelat dem"],

  select: ["Keep only some pages", "Behold bare noen sider"],
  select_pages: ["Pages to keep", "Sider som skal beholdes"],
  select_pages_example: ["1-3, 7, 9-last", "1-3, 7, 9-siste"],
  select_pages_hint: ["They come in the order that you write them.", "De kommer i den rekkefølgen du skriver dem."],

  rotate: ["Rotate pages", "Roter sider"],
  rotate_angle: ["Turn", "Snu"],
  rotate_angle_90: ["To the right", "Mot høyre"],
  rotate_angle_270: ["To the left", "Mot venstre"],
  rotate_angle_180: ["Upside down", "Opp ned"],

  flatten: ["Lock form fields and comments", "Lås skjemafelt og kommentarer"],
  flatten_means: [
    "They are flattened: they become part of the page, and can no longer be changed.",
    "De flates ut: De blir en del av siden og kan ikke lenger endres.",
  ],

  stamp: ["Add a stamp", "Legg til et stempel"],
  stamp_text: ["Text of the stamp", "Tekst på stempelet"],
  stamp_text_example: ["COPY", "KOPI"],
  stamp_text_rule: ["Write the text of the stamp.", "Skriv teksten på stempelet."],
  stamp_file_rule: ["Choose a picture or a PDF for the stamp.", "Velg et bilde eller en PDF til stempelet."],
  watermark: ["Add a faint watermark", "Legg til et svakt vannmerke"],
  watermark_text: ["Text of the watermark", "Tekst på vannmerket"],
  watermark_text_example: ["DRAFT", "UTKAST"],
  watermark_text_rule: ["Write the text of the watermark.", "Skriv teksten på vannmerket."],
  watermark_file_rule: ["Choose a picture or a PDF for the watermark.", "Velg et bilde eller en PDF til vannmerket."],

  metadata: ["Set the title and author", "Angi tittel og forfatter"],
  metadata_means: ["What you leave empty stays as it is.", "Det du lar stå tomt, forblir som det er."],
  metadata_title: ["Title", "Tittel"],
  metadata_title_rule: ["Fill in the title or one of the fields after it.", "Fyll ut tittelen eller ett av feltene etter den."],
  metadata_author: ["Author", "Forfatter"],
  metadata_subject: ["Subject", "Emne"],
  metadata_keywords: ["Keywords", "Nøkkelord"],
  metadata_language: ["Language of the text", "Tekstens språk"],
  metadata_language_example: ["en-GB", "nb-NO"],
  metadata_language_rule: ["Write the language like this: en-GB.", "Skriv språket slik: nb-NO."],

  bookmarks: ["Add bookmarks", "Legg til bokmerker"],
  bookmarks_items: ["Page and title, one bookmark on each line", "Side og tittel, ett bokmerke på hver linje"],
  bookmarks_items_example: ["1 Summary\n2 Accounts\n   3 Notes", "1 Sammendrag\n2 Regnskap\n   3 Noter"],
  bookmarks_items_hint: ["An indented line goes under the one above it.", "En linje med innrykk havner under linjen over."],
  bookmarks_items_rule: [
    "Write each bookmark as a page number and a title, like this: 2 Accounts.",
    "Skriv hvert bokmerke som et sidetall og en tittel, slik: 2 Regnskap.",
  ],
  bookmarks_keep: ["Keep the bookmarks that are there", "Behold bokmerkene som finnes"],

  attach: ["Attach files", "Legg ved filer"],
  attach_file: ["Files to put inside the PDF", "Filer som skal legges inn i PDF-en"],
  attach_file_rule: ["Choose the files to attach.", "Velg filene som skal legges ved."],

  shrink: ["Make the file smaller", "Gjør filen mindre"],
  shrink_means: ["Only pictures shrink. Text stays as sharp as it is.", "Bare bilder krympes. Teksten forblir like skarp."],
  shrink_dpi: ["Pictures good enough for", "Bilder som er gode nok til"],
  shrink_dpi_96: ["A screen, 96 dpi", "Skjerm, 96 dpi"],
  shrink_dpi_150: ["An office printer, 150 dpi", "Kontorskriver, 150 dpi"],
  shrink_dpi_300: ["A print shop, 300 dpi", "Trykkeri, 300 dpi"],

  split: ["Split into several PDFs", "Del opp i flere PDF-er"],
  split_by: ["Each PDF gets", "Hver PDF får"],
  split_by_page: ["One page", "Én side"],
  split_by_every: ["A number of pages", "Et antall sider"],
  split_by_parts: ["Pages that I choose", "Sider som jeg velger"],
  split_every: ["Pages in each", "Sider i hver"],
  split_every_rule: ["The number of pages must be a whole number, 1 or more.", "Antall sider må være et helt tall, 1 eller mer."],
  split_parts: ["Pages of each PDF", "Sidene i hver PDF"],
  split_parts_example: ["1-3, 4, 5-last", "1-3, 4, 5-siste"],
  split_parts_hint: ["A comma starts the next PDF.", "Et komma starter neste PDF."],
  split_parts_rule: ["Write the pages of each PDF like this: 1-3, 4, 5-last.", "Skriv sidene i hver PDF slik: 1-3, 4, 5-siste."],

  factur_x_means: [
    "The PDF carries the invoice as XML too, which the buyer's accounting system can read. It is also an archive copy.",
    "PDF-en har også fakturaen som XML, som kjøperens regnskapssystem kan lese. Den er også en arkivkopi.",
  ],
  factur_x_file: ["The invoice's XML", "Fakturaens XML-fil"],
  factur_x_file_rule: ["Choose the XML file of the invoice.", "Velg XML-filen til fakturaen."],

  pdfa_means: [
    "It holds all that it needs, so it will look the same in many years.",
    "Den inneholder alt den trenger, så den ser lik ut om mange år.",
  ],
  pdfa_level: ["Version", "Versjon"],
  pdfa_level_2b: ["PDF/A-2b, the usual one", "PDF/A-2b, den vanlige"],
  pdfa_level_1b: ["PDF/A-1b, for older archives", "PDF/A-1b, for eldre arkiver"],
  pdfa_level_3b: ["PDF/A-3b, which can hold files", "PDF/A-3b, som kan ha vedlegg"],
  pdfua_means: [
    "A screen reader can read it aloud. Each picture in it needs a description.",
    "En skjermleser kan lese den høyt. Hvert bilde i den må ha en beskrivelse.",
  ],

  encrypt: ["Protect with a password", "Beskytt med passord"],
  encrypt_user_password: ["Password to open it", "Passord for å åpne den"],
  encrypt_user_password_hint: [
    "Make a note of it. Tympan does not keep it, and cannot open the PDF for you.",
    "Noter det. Tympan tar ikke vare på det og kan ikke åpne PDF-en for deg.",
  ],
  encrypt_user_password_rule: [`Choose a password, ${PASSWORD_LENGTH[0]}.`, `Velg et passord, ${PASSWORD_LENGTH[1]}.`],
  encrypt_allow_printing: ["Readers may print it", "Lesere kan skrive den ut"],
  encrypt_allow_copying: ["Readers may copy from it", "Lesere kan kopiere fra den"],
  encrypt_allow_changes: ["Readers may change it and fill it in", "Lesere kan endre den og fylle den ut"],
  encrypt_owner_password: ["Password that lifts these limits", "Passord som opphever disse grensene"],
  encrypt_owner_password_hint: [
    "You can leave one of the two passwords empty. Not every program obeys the limits.",
    "Du kan la ett av de to passordene stå tomt. Ikke alle programmer følger grensene.",
  ],
  encrypt_owner_password_rule: [
    `Choose another password than the one that opens the PDF, ${PASSWORD_LENGTH[0]}.`,
    `Velg et annet passord enn det som åpner PDF-en, ${PASSWORD_LENGTH[1]}.`,
  ],

  describe: ["Only list the contents (JSON)", "Bare list opp innholdet (JSON)"],
  describe_means: [
    "You get a list of the pages, metadata, bookmarks and attachments, in place of the PDF.",
    "Du får en liste over sider, metadata, bokmerker og vedlegg i stedet for PDF-en.",
  ],
});
