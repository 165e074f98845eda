// Follows one run from the queue to its end, and makes the view that suits its state.

import { call } from "../core/api.js";
import { explain, isOutage } from "../core/problems.js";
import { refusalView } from "./refusal.js";
import { fetchResult, resultView } from "./result.js";
import { runningView } from "./running.js";

const LOOK_AGAIN_MS = 2000; // The socket tells of progress sooner, but a proxy may not let it through.

const isWorking = ({ state }) => state === "queued" || state === "running";

/**
 * `present(element, {hidesForm})` is called for each new view, and `onchange` when an overruling has changed the result.
 * Call `look()` whenever the job may have changed.
 */
export function followRun(id, { form, present, onchange }) {
  let [working, done, ended] = [null, null, null];
  let [after, timer, looking, isStale, isStopped] = [0, null, null, false, false];

  /** However fast events come, one request is under way at a time. */
  function look() {
    isStale = true;
    return (looking ??= catchUp().finally(() => (looking = null)));
  }

  async function catchUp() {
    while (isStale && !isStopped) {
      isStale = false;
      clearTimeout(timer);
      await update().catch(fail);
    }
    if (working && !isStopped) timer = setTimeout(look, LOOK_AGAIN_MS);
  }

  async function update() {
    if (done) return done.refresh();
    const { job, rows, next } = await call("GET", `api/reconciliations/${encodeURIComponent(id)}`, { query: { after } });
    const result = job.state === "succeeded" && (await fetchResult(job));
    if (isStopped) return;
    if (isWorking(job)) {
      const isNew = !working;
      (working ??= runningView(job, look)).update(job, rows);
      [after, ended] = [next, null];
      if (isNew) present(working.element, { hidesForm: true });
      return;
    }
    [working, after] = [null, 0];
    if (result) present((done = resultView(job, result, onchange)).element, { hidesForm: true });
    else if (ended !== job.state) present(refusalView(job, form));
    ended = job.state;
  }

  /** The header tells of a lost connection. What is on show stays, and is looked at again on its return. */
  function fail(problem) {
    const isPassing = ["unreachable", "unauthenticated"].includes(problem.code) || isOutage(problem);
    if (isStopped || (isPassing && (working || done || ended))) return;
    [working, done, ended, after] = [null, null, null, 0];
    present(explain(problem));
  }

  function stop() {
    isStopped = true;
    clearTimeout(timer);
  }

  return { id, look, stop };
}
