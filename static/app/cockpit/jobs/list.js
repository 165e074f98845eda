// The cockpit's jobs: filters, a live page of rows, and the one job that the address opens.

import { parameters, remember } from "../../core/address.js";
import { board } from "../../core/board.js";
import { fill, h, set } from "../../core/dom.js";
import { explain } from "../../core/problems.js";
import { emptyState, stateName } from "../../core/widgets.js";
import { offer } from "./actions.js";
import { openJob } from "./drawer.js";
import { NO_FILTER, createFilters, filterOf } from "./filters.js";
import { kindTitle } from "./kinds.js";
import { PageOfJobs } from "./page-of-jobs.js";
import { followPointer } from "./pointer.js";
import { JobTable } from "./table.js";
import { t } from "./text.js";

const PAINT_MS = 60;
const MOST_COUNTED = 99;

export function createJobs() {
  const button = (selector, onclick, text) => h(selector, { type: "button", onclick }, text);
  const title = h("h2", { id: "jobs-title", tabindex: -1 }, t("jobs"));
  const filters = createFilters(choose);
  const table = new JobTable(title.id, (job) => ({ href: addressOf(job), announce }));
  const [message, status] = [h("div.outlet"), h("p.visually-hidden", { role: "status" })];
  const reveal = button("button.primary.small", () => showTop(catchUp));
  const newest = button("button.small", () => showTop(() => choose({ after: "" })), t("newest"));
  const older = button("button.small", () => showTop(() => choose({ after: table.jobs.at(-1).seq })), t("older"));
  const region = h(
    "div.jobs-region",
    { onfocusout: schedule },
    h("div.jobs-new", reveal),
    table.element,
    message,
    h("div.row.end.jobs-pager", newest, older),
  );
  const element = h(
    "section.card.jobs",
    { "aria-labelledby": title.id },
    h("div.jobs-head", h("div.row", title, h("span.badge.warn.jobs-stale", t("stale"))), filters.element),
    region,
    status,
  );
  const pointer = followPointer(region, schedule);

  let page = null; // Null while another of the app's pages is shown.
  let painted = null;
  let drawer = null;
  let said = null;
  let nodeStates = null;
  let scheduled = false;

  function choose(values) {
    remember(values, { asStep: true });
    show(parameters());
  }

  function addressOf(job) {
    return `./?${new URLSearchParams([...Object.entries(page.filter).filter(([, value]) => value), ["job", job.id]])}`;
  }

  function announce(job) {
    fill(status, kindTitle(job.kind), ": ", stateName(job.state));
  }

  function showTop(change) {
    title.focus({ preventScroll: true });
    title.scrollIntoView({ block: "nearest" });
    change();
  }

  function isInUse() {
    const scrolledInto = table.element.getBoundingClientRect().top < 0;
    const asking = document.querySelector("dialog[open]"); // Which gives the focus back to a row.
    return table.jobs.length > 0 && (pointer.inside || scrolledInto || asking || region.contains(document.activeElement));
  }

  // A hidden tab gets no frames, so however many events come, one painting awaits its return.
  function schedule() {
    if (scheduled || !page) return;
    scheduled = true;
    setTimeout(requestAnimationFrame, PAINT_MS, () => {
      scheduled = false;
      paint();
    });
  }

  function catchUp() {
    table.arrange(page.newestFirst());
    paint();
  }

  function paint() {
    if (!page) return;
    set(element, { "aria-busy": page.status === "loading" });
    if (page.status === "loading") return;
    const jobs = page.newestFirst();
    if (painted !== page || page.status === "failed") {
      if (region.contains(document.activeElement) && table.jobs.length) title.focus({ preventScroll: true });
      table.clear();
    }
    painted = page;
    if (!isInUse()) table.arrange(jobs);
    table.paint(page);
    page.replenish();

    const [shown, waiting] = [table.jobs, table.waiting(jobs)];
    const count = waiting > MOST_COUNTED ? `${MOST_COUNTED}+` : waiting;
    offer(fill(reveal, t("waiting", { count })), waiting > 0, title);
    offer(newest, Boolean(page.filter.after), title);
    offer(older, shown.length > 0 && page.hasOlderThan(shown.at(-1).seq), title);
    table.element.hidden = !shown.length;
    filters.offerOwners(shown.map((job) => job.owner));
    explainNoRows(shown.length ? null : page.status === "failed" ? page.problem : page);
  }

  function explainNoRows(reason) {
    if (reason === said) return;
    said = reason;
    if (message.contains(document.activeElement)) title.focus({ preventScroll: true });
    if (!reason) fill(message);
    else if (reason !== page) fill(message, explain(reason, h("p", button("button.small", () => page.load(), t("reload")))));
    else if (!Object.values(page.filter).some(Boolean)) fill(message, emptyState(t("none"), h("p", t("noneYet"))));
    else fill(message, emptyState(t("noMatch"), button("button.small", () => choose(NO_FILTER), t("showAll"))));
  }

  function hear(id, job) {
    if (!page) return;
    page.hear(id, job);
    table.hear(id, job);
    if (drawer?.id === id) drawer.refresh();
    schedule();
  }

  function showJob(id) {
    if (drawer?.id === id) return;
    drawer?.close();
    drawer = id ? openJob(id, { onclose: leaveJob }) : null;
  }

  function leaveJob({ deleted }) {
    const { id } = drawer;
    drawer = null;
    remember({ job: null });
    if (deleted || document.activeElement === document.body) title.focus({ preventScroll: true });
    if (!deleted) return schedule();
    hear(id, null);
    catchUp();
    fill(status, t("deleted"));
  }

  function start(filter) {
    page?.close();
    page = new PageOfJobs(filter, paint);
    page.load();
    filters.show(filter);
    paint();
  }

  function show(asked) {
    const filter = filterOf(asked);
    if (!page) filters.listOwners();
    if (JSON.stringify(filter) !== JSON.stringify(page?.filter)) start(filter);
    showJob(asked.get("job"));
  }

  function hide() {
    page?.close();
    showJob(null);
    table.clear();
    pointer.release();
    page = null;
  }

  board.on("job", ({ job }) => hear(job.id, job));
  board.on("job.removed", ({ id }) => hear(id, null));
  // Events may have been missed, so even rows that are in use cannot be trusted.
  board.on("snapshot", () => page && start(filterOf(parameters())));
  board.on("nodes", ({ nodes }) => {
    const before = nodeStates;
    nodeStates = nodes.map(({ name, state, gates }) => [name, state, Object.values(gates).map((gate) => gate.state)]).join();
    if (nodeStates !== before) drawer?.refresh();
  });
  board.on("status", (now) => {
    if (now !== "live") return;
    if (page?.status === "failed") page.load();
    drawer?.refresh();
    schedule();
  });
  addEventListener("scroll", schedule, { passive: true });
  table.element.hidden = reveal.hidden = newest.hidden = older.hidden = true;
  return { element, show, hide };
}
