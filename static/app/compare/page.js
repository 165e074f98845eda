// Comparing an invoice with its order: the form, the outcome of one job, and the earlier ones.

import { navigate, pageName, remember } from "../core/address.js";
import { call, request } from "../core/api.js";
import { board } from "../core/board.js";
import { fill, h } from "../core/dom.js";
import { history } from "../core/history.js";
import { explain, isOutage, sentence } from "../core/problems.js";
import { attempt } from "../core/widgets.js";
import { chooser } from "./chooser.js";
import { orderQuestion, refusalView } from "./refusal.js";
import { resultView, verdictBadge } from "./result.js";
import { t } from "./text.js";

const FINAL = new Set(["succeeded", "blocked", "cancelled"]);
const isWorking = ({ state }) => state === "queued" || state === "running";

function describe({ error, details }) {
  const why = error && h("span.hint", error.code === "order_not_found" ? t("orderNotChosen") : sentence(error));
  return h("span.row", h("span", details.label), details.verdict ? verdictBadge(details.verdict) : why);
}

export function create() {
  let shown = null; // The id of the job on show, and once it is known, its state.
  let sent = null; // The last job that was started here, and its files.
  let sending = false;
  let away = false; // Coming back from another page finds the outcome as it was left.

  const [outcome, outlet] = [h("div.outlet"), h("div.outlet")];
  const files = chooser(outlet);
  const go = h("button.primary", { onclick: () => attempt(go, outlet, () => compare()) }, t("compare"));
  const sample = h("button", { onclick: () => attempt(sample, outlet, trySample) }, t("sample"));
  const status = h("span.hint", { role: "status" });
  const form = h("div.card.stack", files.element, outlet, h("div.row", go, sample, status));
  const title = h("h1", { tabindex: -1 }, t("title"));
  const lead = h("p.muted", t("lead"), " ", t("bothAtOnce"));
  const another = h("button", { hidden: true, onclick: startAfresh }, t("another"));
  const earlier = history({ kind: "compare", describe, open: ({ id }) => navigate(`compare?job=${id}`) });

  async function trySample() {
    if (sending) return;
    await files.takeSample();
    await compare();
  }

  async function compare(orderNumber) {
    const pair = await files.ready();
    if (!pair || sending) return;
    sending = true;
    fill(status, t("comparing"));
    try {
      sent = { id: await submit(pair, orderNumber), pair };
      if (pageName() === "compare") remember({ job: sent.id }, { asStep: true });
      await open(sent.id);
    } finally {
      sending = false;
      fill(status);
    }
  }

  function startAfresh() {
    files.clear();
    navigate("compare");
  }

  function present(view, { isResult = false } = {}) {
    fill(outcome, view);
    earlier.mark(shown?.id);
    form.hidden = lead.hidden = isResult;
    another.hidden = !isResult;
    outcome.querySelector("[data-headline]")?.focus({ preventScroll: true });
    if (view && outcome.isConnected) scrollTo(0, 0);
  }

  function close() {
    const hadFocus = outcome.contains(document.activeElement) || document.activeElement === another;
    shown = null;
    present(null);
    if (hadFocus) title.focus();
  }

  async function open(id) {
    const mine = (shown = { id });
    try {
      const job = await call("GET", `api/jobs/${encodeURIComponent(id)}`);
      if (job.kind !== "compare" || !job.details) return mine === shown && present(explain({ code: "not_found" }));
      const result = job.state === "succeeded" && (await call("GET", `api/jobs/${job.id}/outputs/result.json`));
      if (mine !== shown) return;
      shown.state = job.state;
      present(result ? resultView(job, result) : withoutResult(job), { isResult: Boolean(result) });
    } catch (problem) {
      mine.isDue = isOutage(problem);
      if (mine === shown) present(explain(problem));
    }
  }

  function withoutResult(job) {
    if (isWorking(job)) return h("p.card.row", { role: "status" }, h("span.spinner"), t("comparing"), " ", job.details.label);
    if (job.error.code !== "order_not_found") return refusalView(job);
    return orderQuestion(job, sent?.id === job.id && files.holds(sent.pair) && compare);
  }

  function follow({ id, state }) {
    if (id === shown?.id && state !== shown.state && !FINAL.has(shown.state)) open(id);
  }

  board.on("job", ({ job }) => follow(job));
  board.on("snapshot", ({ jobs }) => jobs.forEach(follow));
  board.on("status", (status) => status === "live" && shown?.isDue && open(shown.id));
  board.on("job.removed", ({ id }) => {
    if (id !== shown?.id) return;
    if (pageName() === "compare") remember({ job: null });
    close();
  });

  return {
    element: h("div.stack", h("div.row.apart", h("div.compare-title", title, lead), another), outcome, form, earlier.element),
    show(parameters) {
      const id = parameters.get("job");
      const returning = away && !id && shown;
      away = false;
      if (returning) remember({ job: shown.id });
      else if (id) open(id);
      else close();
      earlier.refresh();
    },
    hide: () => (away = true),
  };
}

/** Gives the id of the job once it has ended. A refusal is a job too, and is shown as one. */
async function submit({ invoice, order }, orderNumber) {
  const body = new FormData();
  body.append("invoice", invoice);
  body.append("order", order);
  try {
    const query = { previews: true, order_number: orderNumber };
    const response = await request("POST", "api/comparisons", { body, query });
    await response.blob();
    return response.headers.get("Tympan-Job");
  } catch (problem) {
    if (!problem.job) throw problem;
    return problem.job;
  }
}
