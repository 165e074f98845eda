// The rows on the screen. While someone is using them they only change in place, and new ones wait.

import { board } from "../../core/board.js";
import { h } from "../../core/dom.js";
import { isMine } from "./actions.js";
import { PAGE } from "./page-of-jobs.js";
import { Row, headings } from "./row.js";

export class JobTable {
  #rows = new Map();
  #body = h("tbody");
  #naming = false;

  /** `rowOptions(job)` gives what a new row needs. */
  constructor(labelledBy, rowOptions) {
    this.element = h("table.jobs-table", { "aria-labelledby": labelledBy }, h("thead", headings()), this.#body);
    this.rowOptions = rowOptions;
  }

  get jobs() {
    return [...this.#body.children].map((element) => this.#rows.get(element.dataset.jobId).job);
  }

  hear(id, job) {
    this.#rows.get(id)?.hear(job);
  }

  clear() {
    this.#rows.clear();
    this.#body.replaceChildren();
  }

  /** Rows that stay are never moved, as that would take the focus from them. */
  arrange(jobs) {
    const wanted = jobs.slice(0, PAGE);
    for (const [id, row] of this.#rows) {
      if (wanted.some((job) => job.id === id)) continue;
      row.element.remove();
      this.#rows.delete(id);
    }
    wanted.forEach((job, place) => {
      if (this.#rows.has(job.id)) return;
      const row = new Row(job, this.rowOptions(job));
      this.#rows.set(job.id, row);
      this.#body.insertBefore(row.element, this.#body.children[place] ?? null);
    });
  }

  /** How many of `jobs` are not shown, though they belong among the rows or above them. */
  waiting(jobs) {
    const lowest = this.#rows.size < PAGE ? 0 : this.jobs.at(-1).seq;
    return jobs.filter((job) => job.seq > lowest && !this.#rows.has(job.id)).length;
  }

  paint(page) {
    page.newestFirst().forEach((job) => this.hear(job.id, job));
    this.#rows.forEach((row) => row.paint(page.matches(row.job)));
    this.#name();
  }

  // Events are public, so the names of one's own new jobs are asked for, one at a time.
  async #name() {
    if (this.#naming) return;
    this.#naming = true;
    const unnamed = () => [...this.#rows.values()].findLast((row) => !row.named && isMine(row.job));
    for (let row; board.status === "live" && (row = unnamed()); ) {
      const job = await board.call("job.get", { id: row.job.id }).catch(() => null);
      if (board.status === "live") row.name(job?.details?.label);
    }
    this.#naming = false;
  }
}
