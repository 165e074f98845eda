// Whom to pay and how much, as the invoice prints it.

import { h } from "../core/dom.js";
import { day } from "../core/format.js";
import { texts } from "../core/language.js";
import { groupedIban, withCurrency } from "./money.js";
import { canBeShown } from "./places.js";
import { notProvedNotice } from "./reading.js";

const t = texts({
  title: ["Payment details", "Betalingsopplysninger"],
  clickToSee: ["Choose a value to see it on the invoice.", "Velg en verdi for å se den på fakturaen."],
  notFound: ["Not found", "Ikke funnet"],
  inDoubt: ["In doubt", "Usikkert"],
  notProved: ["Not proved", "Ikke bekreftet"],
  xmlDiffers: ["XML differs", "XML avviker"],
  fromXml: ["from the XML", "fra XML-en"],
  supplier: ["Supplier", "Leverandør"],
  amount_due: ["Amount due", "Å betale"],
  credit_note: ["Amount of the credit note", "Beløp på kreditnotaen"],
  other: ["Amount (not a bill)", "Beløp (ikke en regning)"],
  due_date: ["Due date", "Forfallsdato"],
  iban: ["IBAN", "IBAN"],
  number: ["Invoice number", "Fakturanummer"],
  date: ["Invoice date", "Fakturadato"],
  order_numbers: ["Order named", "Oppgitt ordre"],
  tax_id: ["Tax ID", "Mva.-nummer"],
  tax: ["Tax", "Mva."],
  gross: ["Total with tax", "Sum med mva."],
  earlier_balance: ["Earlier balance", "Tidligere saldo"],
  balanceApart: [
    "The earlier balance is not part of the amount due, and was not checked.",
    "Tidligere saldo er ikke med i beløpet å betale, og er ikke kontrollert.",
  ],
});

const MAIN = ["supplier", "amount_due", "due_date", "iban"];
const ALWAYS = [...MAIN, "number", "date"]; // The others are listed only if the invoice has them.

function values(invoice) {
  const money = (figure) => figure && withCurrency(figure, invoice.currency);
  return {
    supplier: invoice.supplier.name,
    amount_due: money(invoice.amount_due),
    due_date: invoice.due_date && day(invoice.due_date),
    iban: invoice.supplier.iban && groupedIban(invoice.supplier.iban),
    number: invoice.number,
    date: invoice.date && day(invoice.date),
    order_numbers: invoice.order_numbers.join(", "),
    tax_id: invoice.supplier.tax_id,
    tax: money(invoice.tax),
    gross: money(invoice.gross),
    earlier_balance: money(invoice.earlier_balance),
  };
}

/** `show(title, places)` opens the invoice at a place, in a dialog unless `isInPlace`. Older results, and strict ones, have no such details. */
export function paymentDetails({ invoice, checks, findings }, show, { isInPlace = false } = {}) {
  if (!invoice.cites) return null;

  function fact([name, value]) {
    const label = t(name === "amount_due" && t.has(invoice.type) ? invoice.type : name);
    const cite = invoice.cites[name];
    const onclick = () => show([label, ": ", value], [cite]);
    const shown = show && canBeShown(invoice, cite) ? h("button.compare-link", { onclick, "aria-haspopup": isInPlace ? null : "dialog" }, h("span.visually-hidden", label, ": "), value) : value;
    const missing = h("span.compare-plain", t(name === "amount_due" && checks.totals === "failed" ? "inDoubt" : "notFound"));
    const origin = cite?.path && !invoice.xml && [" (", t("fromXml"), ")"];
    const doubts = [invoice.not_proved?.includes(name) && "notProved", findings.some(({ member }) => member === name) && "xmlDiffers"];
    const badges = value && doubts.filter(Boolean).map((doubt) => [" ", h("span.badge.warn", t(doubt))]);
    return h("div", h("dt", label, origin, badges), h("dd", { "data-fact": name }, value ? shown : missing));
  }

  const facts = Object.entries(values(invoice)).filter(([name, value]) => value || ALWAYS.includes(name));
  const canShow = show && facts.some(([name]) => canBeShown(invoice, invoice.cites[name]));
  return [
    h("div.row.apart", h("h2", t("title")), canShow && h("span.hint", t("clickToSee"))),
    h("dl.compare-payment.compare-main", facts.slice(0, MAIN.length).map(fact)),
    h("dl.compare-payment", facts.slice(MAIN.length).map(fact)),
    notProvedNotice(invoice),
    invoice.earlier_balance && h("p.hint", t("balanceApart")),
  ];
}
