// Which checks passed, which failed and which were not made, in words.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { icon } from "../core/widgets.js";
import { openWide } from "./dialog.js";

const t = texts({
  title: ["Checks", "Kontroller"],
  failed: ["Failed", "Ikke bestått"],
  passed: ["Passed", "Bestått"],
  not_checked: ["Not checked", "Ikke kontrollert"],
  explain: ["What each check means", "Dette betyr hver kontroll"],
  never: [
    "Tympan cannot tell whether the invoice is genuine, whether the bank account is the supplier's, or whether you have paid it already.",
    "Tympan kan ikke vite om fakturaen er ekte, om kontoen tilhører leverandøren, eller om du allerede har betalt den.",
  ],
  strict: [
    "The strict profile compares the lines only. The totals, the tax, the supplier and the delivery were not checked.",
    "Den strenge profilen sammenligner bare linjene. Summer, mva., leverandør og levering er ikke kontrollert.",
  ],
  older: [
    "An earlier version made this result, and did not check the amount due, the tax, the supplier or the delivery. Compare the files again to check them.",
    "En tidligere versjon laget dette resultatet, og kontrollerte ikke beløpet å betale, mva., leverandør eller levering. Sammenlign filene på nytt for å kontrollere dem.",
  ],

  lines: ["Line arithmetic", "Utregning av linjene"],
  lines_passed: [
    "Each line's amount follows from its figures, and the lines add up to the printed total.",
    "Beløpet på hver linje følger av tallene på linjen, og linjene gir den oppgitte summen.",
  ],
  lines_failed: [
    "A line's amount does not follow from its figures, or the lines do not add up to the total.",
    "Beløpet på en linje følger ikke av tallene på linjen, eller linjene gir ikke den oppgitte summen.",
  ],
  lines_not_checked: ["The invoice prints no sums to check the lines against.", "Fakturaen har ingen summer å kontrollere linjene mot."],

  totals: ["Sums to the amount due", "Summer fram til beløpet å betale"],
  totals_passed: [
    "Every sum from the lines down to the amount due is accounted for.",
    "Alle summer fra linjene og ned til beløpet å betale er gjort rede for.",
  ],
  totals_failed: ["The invoice has a sum that is not accounted for.", "Fakturaen har en sum som det ikke er gjort rede for."],
  totals_not_checked: ["No sums were found that lead to an amount due.", "Det ble ikke funnet summer som fører fram til et beløp å betale."],

  tax: ["Tax", "Mva."],
  tax_passed: ["The tax is its printed rate of the sum that it is charged on.", "Avgiften stemmer med den oppgitte satsen og grunnlaget."],
  tax_failed: ["The tax is not what its rate gives, or the rate is above the order's.", "Avgiften stemmer ikke med satsen, eller satsen er høyere enn i ordren."],
  tax_not_checked: ["No tax with a printed rate was found, so none was worked out.", "Det ble ikke funnet avgift med oppgitt sats, så ingen er etterregnet."],

  document_type: ["Kind of document", "Dokumenttype"],
  document_type_passed: ["The document is an invoice.", "Dokumentet er en faktura."],
  document_type_failed: ["The document is not a bill to pay.", "Dokumentet er ikke en regning som skal betales."],
  document_type_not_checked: ["No title was found that says what the document is.", "Det ble ikke funnet noen tittel som sier hva dokumentet er."],

  currency: ["Currency", "Valuta"],
  currency_passed: ["The invoice is in the order's currency.", "Fakturaen er i samme valuta som ordren."],
  currency_failed: ["The invoice's currency is not the order's, or is unclear.", "Fakturaens valuta er en annen enn ordrens, eller er uklar."],
  currency_not_checked: ["The invoice or the order file names no currency.", "Fakturaen eller ordrefilen oppgir ingen valuta."],

  order_number: ["Order number", "Ordrenummer"],
  order_number_passed: ["The invoice names this order.", "Fakturaen viser til denne ordren."],
  order_number_failed: ["The invoice names another order.", "Fakturaen viser til en annen ordre."],
  order_number_not_checked: ["No order number was found on the invoice, or none in the order file.", "Det ble ikke funnet ordrenummer på fakturaen, eller ikke i ordrefilen."],

  supplier: ["Supplier", "Leverandør"],
  supplier_passed: ["The name of the order's supplier stands on the invoice.", "Navnet på ordrens leverandør står på fakturaen."],
  supplier_failed: ["The name of the order's supplier is not on the invoice.", "Navnet på ordrens leverandør står ikke på fakturaen."],
  supplier_not_checked: ["The order file names no supplier.", "Ordrefilen oppgir ingen leverandør."],

  received: ["Delivery", "Levering"],
  received_passed: ["No more is billed than was received.", "Det er ikke fakturert mer enn det som er mottatt."],
  received_failed: ["More is billed than was received.", "Det er fakturert mer enn det som er mottatt."],
  received_not_checked: ["The order file does not say what was received.", "Ordrefilen sier ikke hva som er mottatt."],

  billed_before: ["Earlier billing", "Tidligere fakturering"],
  billed_before_passed: [
    "With what was billed before, the invoice stays within the order.",
    "Sammen med det som er fakturert før, holder fakturaen seg innenfor ordren.",
  ],
  billed_before_failed: [
    "With what was billed before, the invoice goes beyond the order.",
    "Sammen med det som er fakturert før, går fakturaen ut over ordren.",
  ],
  billed_before_not_checked: ["The order file does not say what was billed before.", "Ordrefilen sier ikke hva som er fakturert før."],

  // Only a month-end run makes these two.
  iban: ["Bank account", "Bankkonto"],
  duplicate: ["Duplicates", "Duplikater"],

  xml: ["Pages and XML", "Sider og XML"],
  xml_passed: ["The invoice's XML agrees with its pages.", "Fakturaens XML stemmer med sidene."],
  xml_failed: ["The invoice's XML differs from its pages.", "Fakturaens XML avviker fra sidene."],
  xml_not_checked: ["The invoice does not come both as pages and as XML.", "Fakturaen foreligger ikke både som sider og som XML."],
});

const OUTCOMES = { failed: ["bad", "close"], passed: ["good", "check"], not_checked: ["plain", "minus"] };

/** Each outcome that some check had, the worst first, with the names of those checks. */
function grouped(checks) {
  const having = (outcome) => Object.keys(checks).filter((name) => checks[name] === outcome);
  return Object.keys(OUTCOMES).map((outcome) => [outcome, having(outcome)]).filter(([, names]) => names.length);
}

const nameOf = (check) => (t.has(check) ? t(check) : check);
const label = (outcome) => h(`span.compare-outcome.${OUTCOMES[outcome][0]}`, icon(OUTCOMES[outcome][1]), t(outcome));
const withoutChecks = ({ profile }) => h("p", t(profile === "strict" ? "strict" : "older"));

const title = () => h("h2", t("title"));
const list = (checks, say) =>
  h("dl.compare-checks", grouped(checks).map(([outcome, names]) => [h("dt", label(outcome)), say(names, outcome)]));

function sentences(names, outcome) {
  return names.map((name) => h("dd", h("strong", nameOf(name)), t.has(`${name}_${outcome}`) && [" – ", t(`${name}_${outcome}`)]));
}

const named = (names, outcome) => h("dd", { "data-outcome": outcome }, names.map((name, at) => [h("span.compare-check", nameOf(name), at < names.length - 1 && " ·"), " "]));

export const checkNames = (checks) => list(checks, named);

/** A sentence for each check. */
export function checksInFull(result) {
  return [title(), result.checks ? list(result.checks, sentences) : withoutChecks(result), h("p.hint", t("never"))];
}

/** The checks' names by outcome. Their sentences are a click away. */
export function checksInShort(result) {
  if (!result.checks) return checksInFull(result);
  const explain = () => openWide(t("explain"), list(result.checks, sentences));
  const more = h("button.compare-link.hint", { onclick: explain, "aria-haspopup": "dialog" }, t("explain"));
  return [h("div.row.apart", title(), more), checkNames(result.checks), h("p.hint", t("never"))];
}
