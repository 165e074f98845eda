// One's own earlier jobs of some kinds, newest first, to search, open again or delete.

import { call, session } from "./api.js";
import { board } from "./board.js";
import { fill, h, set } from "./dom.js";
import { instant, number } from "./format.js";
import { texts } from "./language.js";
import { explain } from "./problems.js";
import { retention } from "./status.js";
import { attempt, confirm, icon, stateBadge } from "./widgets.js";

const t = texts({
  title: ["Earlier results", "Tidligere resultater"],
  none: ["Nothing yet. Your results will be listed here.", "Ingenting ennå. Resultatene dine vises her."],
  noneFound: ["No earlier result has those words.", "Ingen tidligere resultater har de ordene."],
  compareKept: [
    ({ compare_days: days }) => `Results are deleted after ${number(days, 2)} ${days === 1 ? "day" : "days"}. Download what you need to keep.`,
    ({ compare_days: days }) => `Resultater slettes etter ${number(days, 2)} ${days === 1 ? "dag" : "dager"}. Last ned det du vil beholde.`,
  ],
  exportKept: [
    ({ export_hours: hours }) => `Results are deleted after ${number(hours, 2)} ${hours === 1 ? "hour" : "hours"}. Download what you need to keep.`,
    ({ export_hours: hours }) => `Resultater slettes etter ${number(hours, 2)} ${hours === 1 ? "time" : "timer"}. Last ned det du vil beholde.`,
  ],
  more: ["Show more", "Vis flere"],
  delete: ["Delete", "Slett"],
  deleteNamed: [({ label, at }) => `Delete ${label}, ${at}`, ({ label, at }) => `Slett ${label}, ${at}`],
  sure: ["Delete this result?", "Vil du slette dette resultatet?"],
  sureMeans: [
    ({ label }) => `“${label}” and its files are deleted for good.`,
    ({ label }) => `«${label}» og filene som hører til, slettes for godt.`,
  ],
});

const FIRST = 6;
const MOST = 384;
const SEARCHED_AT_A_TIME = 200;

/**
 * `describe(job)` gives what a row says above its time; the job has its `details`.
 * `search`, if given, has a field's `label` and `example`, and `words(job)`: the text that finds a job.
 * `keptLike` is the kind whose retention applies.
 * Call `refresh()` whenever the page is shown, and `mark(id)` to point out the job that is open.
 */
export function history({ kinds, keptLike = kinds[0], describe, open, search }) {
  const heading = h("h2", { tabindex: -1 }, t("title"));
  const [list, outlet] = [h("ul"), h("div.outlet")];
  const [kept, none] = [h("p.hint.outlet"), h("p.hint.outlet", { role: "status" })];
  const finder = search && h("input", { type: "search", hidden: true, "aria-label": search.label, placeholder: search.example, oninput });
  const more = h("button.quiet.small", { type: "button", hidden: true, onclick: showMore }, t("more"));
  const element = h("section.card.stack.history", h("div.row.apart", h("div", heading, kept), finder), outlet, none, list, more);
  const rows = new Map();
  let [limit, marked, loading, isStale] = [FIRST, null, null, false];
  let wanted = []; // The words that are searched for.
  let known = {}; // By kind: the jobs that were fetched since the last change, and the cursor to the rest.

  function refresh() {
    known = {};
    return update();
  }

  function oninput() {
    [wanted, limit] = [finder.value.toLowerCase().split(/\s+/).filter(Boolean), FIRST];
    update();
  }

  /** However fast events or keys come, one request is under way at a time. */
  function update() {
    isStale = true;
    return (loading ??= load().finally(() => (loading = null)));
  }

  /** The server keeps the details encrypted and cannot search them, so the page reads on until it has enough. */
  async function findOf(kind) {
    const fetched = (known[kind] ??= { jobs: [], next: undefined });
    const isWanted = (job) => wanted.every((word) => search.words(job).toLowerCase().includes(word));
    let found;
    while ((found = fetched.jobs.filter(isWanted)).length <= limit && fetched.next !== null) {
      const query = { kind, owner: session.user, details: true, after: fetched.next };
      const page = await call("GET", "api/jobs", { query: { ...query, limit: wanted.length ? SEARCHED_AT_A_TIME : limit + 1 } });
      fetched.jobs.push(...page.jobs.map((job) => ({ details: {}, ...job })));
      fetched.next = page.next;
    }
    return { found, count: fetched.jobs.length };
  }

  async function find() {
    const byKind = await Promise.all(kinds.map(findOf));
    const found = byKind.flatMap((each) => each.found).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
    if (finder) finder.hidden = byKind.reduce((sum, { count }) => sum + count, 0) < 2 && !finder.value && document.activeElement !== finder;
    return { jobs: found.slice(0, limit), hasMore: found.length > limit };
  }

  async function load() {
    while (isStale) {
      isStale = false;
      try {
        show(await find());
        fill(outlet);
        retention().then((periods) => fill(kept, periods && t(`${keptLike}Kept`, periods)));
      } catch (problem) {
        // The header says that the connection is lost, and its return loads the list again.
        if (board.status !== "offline") fill(outlet, explain(problem));
      }
    }
  }

  async function showMore() {
    const firstNew = rows.size;
    limit *= 2;
    await update();
    list.children[firstNew]?.firstChild.focus();
  }

  /** Rows that stay are never moved, as that would take the focus from them. */
  function show({ jobs, hasMore }) {
    for (const [id, row] of rows) {
      if (jobs.some((job) => job.id === id)) continue;
      if (row.element.contains(document.activeElement)) heading.focus();
      row.element.remove();
      rows.delete(id);
    }
    jobs.forEach((job, place) => {
      if (!rows.has(job.id)) rows.set(job.id, createRow(describe, open, remove));
      const row = rows.get(job.id).update(job);
      if (list.children[place] !== row) list.insertBefore(row, list.children[place]);
    });
    fill(none, !jobs.length && t(wanted.length ? "noneFound" : "none"));
    [list.hidden, more.hidden] = [!jobs.length, !hasMore || limit >= MOST];
    mark(marked);
  }

  async function remove(job, button) {
    if (!(await confirm(t("sure"), t("sureMeans", job.details), t("delete")))) return;
    await attempt(button, null, () => call("DELETE", `api/jobs/${job.id}`).then(refresh));
  }

  function mark(id) {
    marked = id;
    rows.forEach((row, rowId) => set(row.element.firstChild, { "aria-current": rowId === id ? "true" : null }));
  }

  const follow = (concernsUs) => concernsUs && element.isConnected && refresh();
  const isOnlyProgress = ({ id, state }) => state === "running" && rows.get(id)?.element.dataset.state === state;
  board.on("job", ({ job }) => follow(kinds.includes(job.kind) && job.owner === session.user && !isOnlyProgress(job)));
  board.on("job.removed", ({ id }) => follow(rows.has(id) || Object.values(known).some(({ jobs }) => jobs.some((job) => job.id === id))));
  board.on("status", (status) => follow(status === "live"));
  return { element, refresh, mark };
}

function createRow(describe, open, remove) {
  let job;
  const opener = h("button.history-open", { type: "button", onclick: () => open(job) });
  const bin = h("button.quiet.small", { type: "button", onclick: () => remove(job, bin) }, icon("trash"));
  const element = h("li", opener, bin);

  function update(now) {
    if (now.state === job?.state && JSON.stringify(now.details) === JSON.stringify(job.details)) return element;
    job = now;
    const at = instant(job.created_at);
    const facts = h("span.row.hint", at, job.state !== "succeeded" && stateBadge(job.state));
    fill(opener, h("span.history-label", describe(job)), facts);
    const isOpen = ["queued", "running", "unknown"].includes(job.state);
    set(bin, { hidden: isOpen, title: t("delete"), "aria-label": t("deleteNamed", { ...job.details, at }) });
    return set(element, { "data-job-id": job.id, "data-state": job.state });
  }
  return { element, update };
}
