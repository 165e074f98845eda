// One's own earlier jobs of a kind, newest first, to open again or delete.

import { call, session } from "./api.js";
import { board } from "./board.js";
import { fill, h, set } from "./dom.js";
import { instant } from "./format.js";
import { texts } from "./language.js";
import { explain } from "./problems.js";
import { attempt, confirm, icon, stateBadge } from "./widgets.js";

const t = texts({
  title: ["Earlier results", "Tidligere resultater"],
  none: ["Nothing yet. Your results will be listed here.", "Ingenting ennå. Resultatene dine vises her."],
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

/**
 * `describe(job)` gives what a row says above its time; the job has its `details`.
 * Call `refresh()` whenever the page is shown, and `mark(id)` to point out the job that is open.
 */
export function history({ kind, describe, open }) {
  const heading = h("h2", { tabindex: -1 }, t("title"));
  const [list, outlet] = [h("ul"), h("div.outlet")];
  const none = h("p.hint", { hidden: true }, t("none"));
  const more = h("button.quiet.small", { type: "button", hidden: true, onclick: showMore }, t("more"));
  const element = h("section.card.stack.history", heading, outlet, none, list, more);
  const rows = new Map();
  let [limit, marked, loading, isStale] = [FIRST, null, null, false];

  /** However fast events come, one request is under way at a time. */
  function refresh() {
    isStale = true;
    return (loading ??= load().finally(() => (loading = null)));
  }

  async function load() {
    while (isStale) {
      isStale = false;
      try {
        show(await call("GET", "api/jobs", { query: { kind, owner: session.user, details: true, limit } }));
        fill(outlet);
      } catch (problem) {
        // The header says that the connection is lost, and its return loads the list again.
        if (board.status !== "offline") fill(outlet, explain(problem));
      }
    }
  }

  async function showMore() {
    const firstNew = rows.size;
    limit *= 2;
    await refresh();
    list.children[firstNew]?.firstChild.focus();
  }

  /** Rows that stay are never moved, as that would take the focus from them. */
  function show({ jobs, next }) {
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
    [none.hidden, list.hidden, more.hidden] = [jobs.length > 0, !jobs.length, !next || limit >= MOST];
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
  board.on("job", ({ job }) => follow(job.kind === kind && job.owner === session.user));
  board.on("job.removed", ({ id }) => follow(rows.has(id)));
  board.on("status", (status) => follow(status === "live"));
  return { element, refresh, mark };
}

function createRow(describe, open, remove) {
  let job;
  const opener = h("button.history-open", { type: "button", onclick: () => open(job) });
  const bin = h("button.quiet.small", { type: "button", onclick: () => remove(job, bin) }, icon("trash"));
  const element = h("li", opener, bin);

  function update(now) {
    if (now.state === job?.state) return element;
    job = { details: {}, ...now };
    const at = instant(job.created_at);
    const facts = h("span.row.hint", at, job.state !== "succeeded" && stateBadge(job.state));
    fill(opener, h("span.history-label", describe(job)), facts);
    const isOpen = ["queued", "running", "unknown"].includes(job.state);
    set(bin, { hidden: isOpen, title: t("delete"), "aria-label": t("deleteNamed", { ...job.details, at }) });
    return set(element, { "data-job-id": job.id, "data-state": job.state });
  }
  return { element, update };
}
