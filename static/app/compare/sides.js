// Whether a file is the invoice or the order. The server goes by content, so a name alone settles nothing.

const BYTES_READ = 64 * 1024; // A mail's first headers can be very long.
const SURE = 2;

const FORMS = {
  invoice: { names: "pdf xml eml jpg jpeg png tif tiff", types: "application/pdf message/rfc822 image/jpeg image/png image/tiff" },
  order: { names: "csv tsv txt xlsx xlsm xls ods", types: "text/csv" },
};
export const SIDES = Object.keys(FORMS);
export const ACCEPTED = Object.values(FORMS).flatMap(({ names, types }) => [...names.split(" ").map((name) => `.${name}`), ...types.split(" ")]).join(",");

// How much each beginning speaks for an invoice. The first that fits counts, and a name adds or takes one.
const BEGINNINGS = [
  [/^[^]{0,1024}%PDF-/, 3],
  [/^(\xff\xd8\xff|\x89PNG|II[*+]|MM[*+])/, 3],
  [/^[^\w<]*<([^]*?<)?(\w+:)?(Invoice|CreditNote|CrossIndustry(Invoice|Document))\s[^>]*xmlns/, 3],
  [/^[^\w<]*<([^]*?<)?(\w+:)?Workbook\s[^>]*xmlns/, -3],
  [/^(?=\W*(From .*\r?\n)?[\w-]+:)([^]*?\n)?\W{0,3}(from|received|mime-version|message-id):/i, 1],
  [/^[^\w<]*<[?!\w]/, 0], // Some programs export a table as HTML or XML.
  [/^/, -1],
];

/** A character for each byte, without the zeros of UTF-16. */
async function beginningOf(file) {
  const bytes = new Uint8Array(await file.slice(0, BYTES_READ).arrayBuffer().catch(() => []));
  return Array.from(bytes, (byte) => (byte ? String.fromCharCode(byte) : "")).join("");
}

async function weightOf(file) {
  const beginning = await beginningOf(file);
  const [, byContent] = BEGINNINGS.find(([pattern]) => pattern.test(beginning));
  const isNamed = (side) => FORMS[side].names.split(" ").some((name) => file.name.toLowerCase().endsWith(`.${name}`));
  return byContent + isNamed("invoice") - isNamed("order");
}

const sureSide = (weight) => (weight >= SURE && "invoice") || (weight <= -SURE && "order") || null;

/** The side of each file, or null unless there is at most one for each. A doubtful single file stays in `zone`. */
export async function sidesOf(files, zone) {
  if (files.length === 0 || files.length > SIDES.length) return null;
  const [first, second] = await Promise.all(files.map(weightOf));
  if (files.length === 1) return [sureSide(first) ?? zone];
  if (first === second || (sureSide(first) && sureSide(first) === sureSide(second))) return null;
  return first > second ? SIDES : SIDES.toReversed();
}
