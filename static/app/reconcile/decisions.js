// The decisions, and a short title for each reason and note. The server's own message is in English, and comes second.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";

const decisions = texts({
  check: ["Check", "Sjekk"],
  checkMeans: ["A person must look at it", "Noen må se på det"],
  dispute: ["Dispute", "Bestrid"],
  disputeMeans: ["The supplier must correct it", "Leverandøren må rette"],
  duplicate: ["Duplicate", "Duplikat"],
  duplicateMeans: ["It has come before", "Har kommet før"],
  hold: ["Hold", "Vent"],
  holdMeans: ["Goods have not arrived", "Varer er ikke mottatt"],
  credit: ["Credit", "Kreditnota"],
  creditMeans: ["Set against what is owed", "Trekkes fra det du skylder"],
  pay: ["Pay", "Betal"],
  payMeans: ["Ready for payment", "Klar til betaling"],
});

const reasons = texts({
  duplicate: ["Came earlier in this run", "Kom tidligere i denne kjøringen"],
  in_register: ["Already in the register", "Står allerede i registeret"],
  unreadable: ["Could not be read", "Kunne ikke leses"],
  not_an_invoice: ["Not an invoice", "Ikke en faktura"],
  no_number: ["No invoice number", "Mangler fakturanummer"],
  no_order: ["No order in the export", "Ingen ordre i eksporten"],
  order_unreadable: ["The order cannot be read", "Ordren kan ikke leses"],
  unknown_order: ["One of its orders is missing", "En av ordrene mangler"],
  other_supplier: ["Not the order's supplier", "Ikke ordrens leverandør"],
  currency_conflict: ["Not the order's currency", "Ikke ordrens valuta"],
  currency_unclear: ["Unclear currency", "Uklar valuta"],
  tax_basis_conflict: ["Prices with and without tax", "Priser med og uten mva."],
  unit_conflict: ["Another unit than ordered", "Annen enhet enn bestilt"],
  unexplained_amount: ["Unexplained amount", "Uforklart beløp"],
  xml_differs: ["The XML differs from the pages", "XML-en avviker fra sidene"],
  other_iban: ["Another bank account", "Annet kontonummer"],
  further_iban: ["A second, unknown bank account", "Et ukjent kontonummer i tillegg"],
  twin: ["Looks like another invoice", "Ligner en annen faktura"],
  unread_attachment: ["An attachment was not read", "Et vedlegg ble ikke lest"],
  credit_note: ["Credit note", "Kreditnota"],
  price_too_high: ["Price too high", "For høy pris"],
  over_order: ["More than is left on the order", "Mer enn det som gjenstår på ordren"],
  unordered_item: ["Item not ordered", "Vare som ikke er bestilt"],
  unordered_charge: ["Charge not ordered", "Tillegg som ikke er bestilt"],
  tax_mismatch: ["Wrong tax", "Feil mva."],
  line_arithmetic: ["A line does not add up", "En linje går ikke opp"],
  total_mismatch: ["The total does not add up", "Totalsummen går ikke opp"],
  not_received: ["Not all received", "Ikke alt er mottatt"],
  part_delivery: ["Part delivery", "Dellevering"],
  lower_price: ["Lower price", "Lavere pris"],
  within_tolerance: ["Price within the tolerance", "Pris innenfor toleransen"],
  credited: ["Partly or wholly credited", "Helt eller delvis kreditert"],
  from_scan: ["Read from a scan", "Lest fra en skanning"],
});

const notes = texts({
  delivery_not_checked: ["Delivery was not checked.", "Leveringen er ikke kontrollert."],
  no_register: ["Earlier months were not checked.", "Tidligere måneder er ikke kontrollert."],
  receipts_not_matched: ["Some receipts were not counted.", "Noen varemottak er ikke regnet med."],
  orders_not_read: ["Some orders could not be read.", "Noen ordrer kunne ikke leses."],
  columns_not_used: ["Some columns were not used.", "Noen kolonner ble ikke brukt."],
  invalid_iban: ["Invalid IBANs were left out.", "Ugyldige IBAN-numre er utelatt."],
  no_amount: ["Some amounts are missing from the totals.", "Noen beløp mangler i summene."],
});

export const noteTitle = (code) => notes.has(code) && notes(code);

/** In the order in which they need attention. */
export const TONES = { check: "warn", dispute: "bad", hold: "warn", duplicate: "bad", credit: "busy", pay: "good" };
export const DECISIONS = Object.keys(TONES);

export const needsAttention = (decision) => decision !== "pay" && decision !== "credit";
export const attentionCount = (counts) => DECISIONS.filter(needsAttention).reduce((sum, decision) => sum + (counts[decision] ?? 0), 0);

export const decisionName = (decision) => decisions(decision);
export const meaningOf = (decision) => decisions(`${decision}Means`);
export const decisionBadge = (decision) => h(`span.badge.${TONES[decision]}`, decisions(decision));

/** A newer server may have reasons that this page has no words for. */
export const reasonTitle = (code) => (reasons.has(code) ? reasons(code) : code.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()));

/** A document's reasons, with those that need attention first. */
export function reasonsOf({ reasons: all }) {
  return [...all].sort((one, other) => needsAttention(other.decision) - needsAttention(one.decision));
}
