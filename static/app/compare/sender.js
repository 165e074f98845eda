// Sends comparisons, and remembers their files so that one can be repeated with other choices.
//
// The choices are `invoice_number`, `order_number`, `columns` and `same_items`, as the server takes them.

import { request } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { explain } from "../core/problems.js";
import { attempt } from "../core/widgets.js";
import { remedy } from "./advice.js";
import { chooser, isReadable } from "./chooser.js";
import { openWide } from "./dialog.js";
import { t } from "./text.js";

const sent = new Map(); // The files and the choices of each job that this tab has started.

/** Gives the id of the job once it has ended. A refusal is a job too, and is shown as one. */
export async function send(pair, choices) {
  const id = await post(pair, choices);
  sent.set(id, { pair, choices });
  return id;
}

async function post({ invoice, order }, { invoice_number, order_number, columns, same_items }) {
  const body = new FormData();
  body.append("invoice", invoice);
  body.append("order", order);
  const asJson = (table = {}) => (Object.keys(table).length ? JSON.stringify(table) : null);
  try {
    const query = { previews: true, invoice_number, order_number, columns: asJson(columns), same_items: asJson(same_items) };
    const response = await request("POST", "api/comparisons", { body, query });
    await response.blob();
    return response.headers.get("Tympan-Job");
  } catch (problem) {
    if (!problem.job) throw problem;
    return problem.job;
  }
}

/** The files that the job was sent with, if it was sent from this tab. */
export const pairOf = (job) => sent.get(job.id)?.pair;

export function choicesOf({ id, details }) {
  // A job's own `invoice_number` is the one that was read, and not the one that was asked for.
  const { invoice_number, order_number, columns, same_items } = sent.get(id)?.choices ?? { ...details, invoice_number: details.invoice_asked_for };
  return { invoice_number, order_number, columns: columns ?? {}, same_items: same_items ?? {} };
}

/** The job's files. If the tab cannot read them any more, it asks for them, and offers `order`. */
export async function filesFor(job, order) {
  const held = { order, ...pairOf(job) };
  for (const [side, file] of Object.entries(held)) if (!file || !(await isReadable(file))) delete held[side];
  return held.invoice && held.order ? held : askForFiles(job, held);
}

function askForFiles(job, held) {
  return new Promise((resolve) => {
    const files = chooser(held);
    async function onclick() {
      const pair = await files.ready();
      if (!pair) return;
      resolve(pair);
      dialog.close();
    }
    const again = h("button.primary", { onclick }, t("compareAgain"));
    const dialog = openWide(t("filesAgain"), h("p", t("filesAgainMeans", job.details)), files.element, h("div", again));
    set(dialog, { onclose: () => resolve(null) });
  });
}

/** Like `attempt`, but a problem comes with what to do about it. */
export function attemptComparison(button, outlet, work) {
  const advise = (problem) => {
    const advice = remedy(problem);
    fill(outlet, explain(problem, advice && h("p", advice)));
  };
  return attempt(button, outlet, () => work().catch(advise));
}
