// The earlier comparisons: what each row says, and which words find it.

import { navigate } from "../core/address.js";
import { h } from "../core/dom.js";
import { history } from "../core/history.js";
import { sentence } from "../core/problems.js";
import { t } from "./text.js";
import { verdictBadge } from "./verdict.js";

function outcome({ error, details }) {
  if (details.verdict) return t(details.verdict);
  return error && (error.code === "order_not_found" ? t("orderNotChosen") : sentence(details.problem ?? error));
}

function facts({ supplier, invoice_number, amount_due, currency }) {
  return [supplier, invoice_number, amount_due && `${amount_due} ${currency ?? ""}`.trim()].filter(Boolean).join(" · ");
}

function describe(job) {
  const { label, verdict } = job.details;
  const about = facts(job.details);
  return h("span.row", h("span", label), about && h("span.compare-plain", about), verdict ? verdictBadge(verdict) : h("span.hint", outcome(job)));
}

export function earlierResults() {
  const words = (job) => [job.details.label, facts(job.details), job.details.order_number, outcome(job)].join(" ");
  const search = { label: t("searchEarlier"), example: t("searchExample"), words };
  return history({ kinds: ["compare"], describe, search, open: ({ id }) => navigate(`compare?job=${id}`) });
}
