// What stands in the way of paying besides the rows, and what else is worth knowing of a result.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { currencyOf, rounding, withCurrency } from "./money.js";
import { canBeShown, locator, placeName } from "./places.js";
import { hasBothValues, needsDetail, xmlDifference } from "./xml-differences.js";

// Each finding says what is wrong, and then what to do.
const t = texts({
  currency_conflict: [
    "The invoice and the order are in different currencies, so their amounts cannot be compared. Ask for an invoice in the order's currency.",
    "Fakturaen og ordren er i ulik valuta, så beløpene kan ikke sammenlignes. Be om en faktura i ordrens valuta.",
  ],
  currency_unclear: [
    "The invoice names several currencies, and does not make clear which one is to be paid. Ask the supplier.",
    "Fakturaen nevner flere valutaer, og det er uklart hvilken det skal betales i. Spør leverandøren.",
  ],
  tax_basis_conflict: [
    "One side's prices include tax and the other's do not, so the amounts cannot be compared. Export the order with prices of the invoice's kind.",
    "Prisene er med mva. på den ene siden og uten på den andre, så beløpene kan ikke sammenlignes. Eksporter ordren med samme slags priser som fakturaen har.",
  ],
  credit_note: [
    "This is a credit note, not a bill to pay. Set it against the invoice that it corrects.",
    "Dette er en kreditnota, ikke en regning som skal betales. Trekk den fra fakturaen den retter.",
  ],
  not_an_invoice: [
    "This document is not a bill to pay. It may be a quotation, a pro forma, a reminder or a cancelled invoice. Ask for the invoice itself.",
    "Dette dokumentet er ikke en regning som skal betales. Det kan være et tilbud, en proformafaktura, en purring eller en annullert faktura. Be om selve fakturaen.",
  ],
  several_invoices: [
    "The file bills more than the invoice that was compared. Split it, and compare each invoice on its own.",
    "Filen krever mer enn fakturaen som ble sammenlignet. Del den opp, og sammenlign hver faktura for seg.",
  ],
  severalToChoose: [
    "The file bills more than the invoice that was compared. Choose each of its invoices in turn.",
    "Filen krever mer enn fakturaen som ble sammenlignet. Velg fakturaene i den én etter én.",
  ],
  line_arithmetic: [
    ({ item }) => `The amount of ${item ? `“${item}”` : "a line"} does not follow from its other figures. Ask for a corrected invoice.`,
    ({ item }) => `Beløpet for ${item ? `«${item}»` : "en linje"} følger ikke av de andre tallene på linjen. Be om en rettet faktura.`,
  ],
  total_mismatch: [
    "The invoice states no total that its lines add up to. Ask for a corrected invoice.",
    "Fakturaen oppgir ingen totalsum som stemmer med linjene. Be om en rettet faktura.",
  ],
  unexplained_amount: [
    "The invoice has a sum that its lines, charges and tax do not explain. Ask the supplier what it is for.",
    "Fakturaen har en sum som linjene, tilleggene og avgiften ikke forklarer. Spør leverandøren hva den gjelder.",
  ],
  tax_mismatch: [
    "The tax is not what its rate gives, or the rate is above the order's. Ask for a corrected invoice.",
    "Avgiften stemmer ikke med satsen, eller satsen er høyere enn i ordren. Be om en rettet faktura.",
  ],
  unordered_charge: [
    ({ description }) => `The invoice charges for ${description ? `“${description}”, which` : "something that"} is not in the order. Find out whether it was agreed.`,
    ({ description }) => `Fakturaen krever betaling for ${description ? `«${description}»,` : "noe"} som ikke står i ordren. Finn ut om det var avtalt.`,
  ],
  other_order: [
    ({ named }) => `The invoice is for another order${named && ` (${named})`}. Compare it with that one.`,
    ({ named }) => `Fakturaen gjelder en annen ordre${named && ` (${named})`}. Sammenlign den med den ordren.`,
  ],
  other_supplier: [
    ({ suppliers }) => `The order's supplier${suppliers && `, ${suppliers},`} is not named on the invoice. Check who sent it, and that this is the right order.`,
    ({ suppliers }) => `Ordrens leverandør${suppliers && `, ${suppliers},`} er ikke nevnt på fakturaen. Kontroller hvem som sendte den, og at dette er riktig ordre.`,
  ],
  unit_conflict: [
    ({ item }) => `${item ? `“${item}”` : "An item"} is billed in another unit than it was ordered in. Check what the quantity counts.`,
    ({ item }) => `${item ? `«${item}»` : "En vare"} er fakturert i en annen enhet enn den ble bestilt i. Kontroller hva antallet gjelder.`,
  ],
  not_received: [
    ({ item }) => `More${item ? ` of “${item}”` : ""} is billed than was received. Hold the invoice until the rest has come.`,
    ({ item }) => `Det er fakturert mer${item ? ` av «${item}»` : ""} enn det som er mottatt. Vent med å betale til resten har kommet.`,
  ],
  billed_before: [
    ({ item }) => `With what was billed before, more${item ? ` of “${item}”` : ""} is billed than was ordered. Check the earlier invoices.`,
    ({ item }) => `Sammen med det som er fakturert før, er det fakturert mer${item ? ` av «${item}»` : ""} enn bestilt. Kontroller de tidligere fakturaene.`,
  ],
  xml_differs: [
    "The invoice comes with XML that could not be confirmed to agree with its pages. Ask the supplier for a new copy.",
    "Fakturaen har en XML, og det kunne ikke bekreftes at den stemmer med sidene. Be leverandøren om en ny kopi.",
  ],

  mayBeMisread: [
    "Check this against the paper first, as the scan may have been misread.",
    "Kontroller dette mot papiret først, for skanningen kan være feillest.",
  ],
  atStake: [({ sum }) => `At stake: ${sum}`, ({ sum }) => `Beløp det gjelder: ${sum}`],
  show: ["Show on the invoice", "Vis på fakturaen"],
  discount: [
    ({ description, amount }) => `The invoice gives a discount: “${description}”, ${amount}.`,
    ({ description, amount }) => `Fakturaen gir rabatt: «${description}», ${amount}.`,
  ],
  roundedPrices: [
    ({ count }) => (count === 1 ? "One price is printed rounded, so its line is compared by its amount." : `${count} prices are printed rounded, so their lines are compared by their amounts.`),
    ({ count }) => (count === 1 ? "Én pris er avrundet på fakturaen, så linjen er sammenlignet på beløpet." : `${count} priser er avrundet på fakturaen, så linjene er sammenlignet på beløpet.`),
  ],
  roundedTotal: [
    "The total was added up before the lines were rounded, so it differs a little from the sum of the printed amounts.",
    "Totalen er summert før linjene ble avrundet, så den avviker litt fra summen av de oppgitte beløpene.",
  ],
});

// For these, the server's own message would only say the same again.
const SAID_IN_FULL = new Set(["unordered_charge", "credit_note", "other_order", "other_supplier"]);
const BY_MISREADING = new Set(["tax_mismatch", "unexplained_amount", "xml_differs"]); // A scan can cause these.
const MOST_IN_SIGHT = 4; // More findings than these scroll.

/** `show(title, places)` opens the invoice at a place. A printed report has none. */
export function findingList(result, show) {
  const { findings, invoice, order } = result;
  const [locate, currency] = [locator(invoice), currencyOf(result)];
  const round = rounding(currency);
  const sources = { named: (invoice.order_numbers ?? []).join(", "), suppliers: (order.suppliers ?? []).join(", ") };

  function entry(finding) {
    const { code, message } = finding;
    const place = locate(finding);
    const amount = finding.amount ?? (code === "unordered_charge" && place.amount); // Older results have only the charge's.
    const item = place.position && (place.sku ?? place.description);
    const [isKnown, isToBeSeen] = [t.has(code), canBeShown(invoice, place)];
    const where = (isToBeSeen || place.ordinal > 0) && placeName(place);
    const isSaidInFull = hasBothValues(finding) ? !needsDetail(finding, invoice) : SAID_IN_FULL.has(code) && where;
    function said() {
      if (hasBothValues(finding)) return xmlDifference(finding, item ?? place.description);
      if (!isKnown) return h("p", { lang: "en" }, message);
      return h("p", t(code === "several_invoices" && invoice.available ? "severalToChoose" : code, { ...sources, description: place.description, item }));
    }
    return h(
      "li.notice.warn",
      { "data-finding": code },
      said(),
      invoice.read_from === "scan" && BY_MISREADING.has(code) && h("p", h("strong", t("mayBeMisread"))),
      isKnown && !isSaidInFull && h("p.hint.compare-detail", { lang: "en" }, message),
      (amount || where) &&
        h(
          "p.row",
          amount && h("strong", t("atStake", { sum: withCurrency(round(amount), currency) })),
          where && h("span.hint", where),
          show && isToBeSeen && h("button.compare-link", { onclick: () => show(where, [place], said()) }, t("show")),
        ),
    );
  }

  return findings.length > 0 && h("ul.compare-findings", { tabindex: show && findings.length > MOST_IN_SIGHT && 0 }, findings.map(entry));
}

/** What is no objection, but explains a figure. */
export function remarks({ invoice }) {
  const count = invoice.lines.filter((line) => line.rounded_price).length;
  const said = [
    ...(invoice.discounts ?? []).map((discount) => t("discount", discount)),
    count > 0 && t("roundedPrices", { count }),
    invoice.total_of_unrounded_lines && t("roundedTotal"),
  ].filter(Boolean);
  return said.length > 0 && h("ul.compare-remarks", said.map((remark) => h("li", remark)));
}
