// One page of the jobs that match a filter: read once over HTTP, and then kept true by events.

import { call } from "../../core/api.js";

export const PAGE = 25;
const KEPT = 100; // More than a page, so that jobs can leave it without another request.

export class PageOfJobs {
  /** loading, ready or failed (with `problem`). */
  status = "loading";
  problem = null;
  #jobs = new Map();
  #floor = 0; // Of jobs with a lower `seq`, nothing is known.
  #meanwhile = null; // Events that came during a request, which its answer may not reflect.
  #request = null;

  /** `filter` has `kind`, `state`, `owner` and `after`, each of which may be empty. */
  constructor(filter, onchange) {
    Object.assign(this, { filter, onchange });
  }

  async load() {
    this.close();
    const { signal } = (this.#request = new AbortController());
    const meanwhile = (this.#meanwhile = new Map());
    try {
      const query = { ...this.filter, limit: KEPT, details: true };
      const { jobs, next } = await call("GET", "api/jobs", { query, signal });
      if (signal.aborted) return;
      this.#jobs = new Map(jobs.map((job) => [job.id, job]));
      this.#floor = Number(next);
      meanwhile.forEach((job, id) => this.#merge(id, job));
      this.status = "ready";
    } catch (problem) {
      if (signal.aborted) return;
      this.#jobs.clear();
      Object.assign(this, { status: "failed", problem });
    }
    this.#meanwhile = null;
    this.onchange();
  }

  close() {
    this.#request?.abort();
  }

  /** `job` is null if it was deleted. */
  hear(id, job) {
    this.#meanwhile?.set(id, job);
    if (this.status === "ready") this.#merge(id, job);
  }

  /** Reads on, if so many jobs have left that a page can no longer be filled. */
  replenish() {
    if (this.status === "ready" && this.#floor && this.#jobs.size < PAGE && !this.#meanwhile) this.load();
  }

  matches(job) {
    const { after, ...equal } = this.filter;
    return (!after || job.seq < after) && Object.entries(equal).every(([name, value]) => !value || job[name] === value);
  }

  newestFirst() {
    return [...this.#jobs.values()].sort((a, b) => b.seq - a.seq);
  }

  hasOlderThan(seq) {
    return this.#floor > 0 || this.newestFirst().at(-1)?.seq < seq;
  }

  #merge(id, job) {
    if (job && this.#jobs.get(id)?.revision >= job.revision) return;
    if (job && job.seq >= this.#floor && this.matches(job)) this.#jobs.set(id, job);
    else this.#jobs.delete(id);
    if (this.#jobs.size > KEPT) {
      const [last, beyond] = this.newestFirst().slice(-2);
      this.#jobs.delete(beyond.id);
      this.#floor = last.seq;
    }
  }
}
