// A finished comparison: the verdict, whom to pay, the rows, and how the order file was read.

import { fill, h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { retention } from "../core/status.js";
import { checksInShort } from "./checks.js";
import { columnForm } from "./columns.js";
import { openWide } from "./dialog.js";
import { downloads } from "./downloads.js";
import { findingList, remarks } from "./findings.js";
import { inspector } from "./inspector.js";
import { invoicePicker, keepingInvoice } from "./invoices.js";
import { orderPicker } from "./orders.js";
import { paymentDetails } from "./payment.js";
import { readingNotes } from "./reading.js";
import { printedAs } from "./report.js";
import { rowsOf } from "./rows.js";
import { rowHint, sameItems } from "./same-items.js";
import { choicesOf } from "./sender.js";
import { pagesToSee, picturesOf, showPlaces } from "./sheet.js";
import { rowTable } from "./table.js";
import { t } from "./text.js";
import { summary, TONES } from "./verdict.js";

const DAY_MS = 86_400_000;

/** `compareAgain(choices)` compares the same files again with those choices changed. */
export function resultView(job, result, compareAgain) {
  const repeat = keepingInvoice(compareAgain, result.invoice.position);
  const show = (...shown) => showPlaces(job, result, ...shown);
  const chosen = inspector(job, result, (row) => rowHint(row, result, repeat));
  const payment = paymentDetails(result, show);
  const view = h(
    "div.stack",
    { "data-verdict": result.verdict },
    h(
      `section.card.stack.compare-verdict.${TONES[result.verdict]}`,
      summary(result),
      findingList(result, show),
      sameItems(result, repeat),
      reading(job, result, repeat, show),
      h("div.row.apart", sources(job, result, repeat), downloads(job)),
    ),
    h("div.compare-cards", payment && h("section.card.compare-list", payment), h("section.card.compare-list", checksInShort(result))),
    h("div.compare-desk", rowTable(rowsOf(result), chosen, remarks(result)), chosen.element),
    h("div.row.apart", orderColumns(job, result, repeat), keptUntil(job)),
  );
  return printedAs(view, job, result);
}

function reading(job, result, repeat, show) {
  const { available, position } = result.invoice;
  const choose = () => openWide(t("whichInvoice"), invoicePicker(available, repeat, position));
  const view = h("button.compare-link", { onclick: () => show(t("invoice")), "aria-haspopup": "dialog" }, t("viewInvoice"));
  const change = h("button.small", { onclick: choose }, t("changeInvoice"));
  return readingNotes(result, { change, view: pagesToSee(picturesOf(job), result.invoice).length > 0 && view });
}

function sources({ created_at, details }, { order }, repeat) {
  const numbers = order.numbers.join(", ");
  const ordered = numbers !== "" && [" · ", t("orderNumber", { numbers })];
  const change = () => openWide(t("whichOrder"), orderPicker(order.available, repeat, order.numbers));
  return h(
    "div.row",
    h("p.muted.compare-source", h("strong", details.label), " · ", moment(created_at), ordered),
    order.available?.length > 1 && h("button.small", { onclick: change }, t("changeOrder")),
  );
}

function orderColumns(job, { order }, repeat) {
  const known = { named: choicesOf(job).columns, used: order.columns };
  const change = () => openWide(t("nameColumns"), columnForm(order.headings, known, repeat));
  return h(
    "div.row",
    order.ignored_columns.length > 0 && h("p.hint", t("unusedColumns", { names: order.ignored_columns.join(", ") })),
    order.headings?.length > 0 && h("button.small", { onclick: change }, t("changeColumns")),
  );
}

export function keptUntil({ ended_at }) {
  const said = h("p.hint");
  retention().then((periods) => fill(said, periods && t("keptUntil", { at: moment(Date.parse(ended_at) + periods.compare_days * DAY_MS) })));
  return said;
}
