// The several things that one refusal can name: mistakes in a template's data, or why a standard cannot be met.

import { h } from "./dom.js";
import { number } from "./format.js";
import { texts } from "./language.js";
import { withLabels } from "./option-names.js";

const t = texts({
  correctData: ["Correct this in the data. Nothing was printed.", "Rett dette i dataene. Ingenting ble skrevet ut."],
  record: [({ position }) => `Record ${number(position)}`, ({ position }) => `Post ${number(position)}`],
  entry: [({ position }) => `no. ${position}`, ({ position }) => `nr. ${position}`],
  moreRecords: [
    ({ count }) => (count === 1 ? "1 more record has a mistake." : `${count} more records have mistakes.`),
    ({ count }) => (count === 1 ? "1 post til har feil." : `${count} poster til har feil.`),
  ],
  correctCauses: ["Correct this in the document, or do without the standard.", "Rett dette i dokumentet, eller klar deg uten standarden."],
});

const inEnglish = (sentence) => h("span", { lang: "en" }, withLabels(sentence));
const isPosition = (part) => /^\d+$/.test(part);

/** Null if the problem has no such list. */
export function faultList({ causes, errors, detail }) {
  if (causes?.length) {
    // The detail names the file and the standard, and then repeats the first few causes.
    const [opening] = detail.split(causes[0]);
    return [h("p", inEnglish(opening)), listOf("correctCauses", causes.map(inEnglish))];
  }
  if (!errors?.length || !errors.every(({ field }) => field.startsWith("data."))) return null;
  const mistakes = errors.map(({ field, message }) => [h("strong", placeOf(field)), ": ", inEnglish(message)]);
  const unlisted = /(\d+) more records? \w+ wrong too\.$/.exec(detail)?.[1];
  return [listOf("correctData", mistakes), unlisted && h("p", t("moreRecords", { count: Number(unlisted) }))];
}

const listOf = (key, items) => [h("p", t(key)), h("ul", items.map((item) => h("li", item)))];

/** The server counts from 0, and people from 1: `data.3.lines.0.sku` is "Record 4 › lines no. 1 › sku". */
function placeOf(field) {
  return field.split(".").slice(1).map((part, depth) => {
    if (!isPosition(part)) return [depth > 0 && " › ", h("code", part)];
    const position = Number(part) + 1;
    return depth ? [" ", t("entry", { position })] : t("record", { position });
  });
}
