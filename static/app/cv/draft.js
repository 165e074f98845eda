// The CV that is being edited, and how it stands to what the server has stored.

import { call, request } from "../core/api.js";
import { asText, parse } from "./resume.js";
import { t } from "./text.js";

export const UNSTORED = "new"; // Stands for the id in the address.
export const documentPath = (id) => `api/documents/${encodeURIComponent(id)}`;

/** A name must be one short line of printable text. */
export const asName = (text) => [...`${text}`.replace(/[\s\p{C}]+/gu, " ").trim()].slice(0, 200).join("");

export async function fetchDocument(id) {
  return parse(await (await request("GET", documentPath(id))).text());
}

/** Carries the id of each CV that a tab has changed. */
export const otherTabs = new BroadcastChannel("tympan.cv");

/**
 * It is made of a stored document, or of `{data}` alone.
 * Fires "change", and "outdated" with the stored document that should take its place.
 */
export class Draft extends EventTarget {
  #kept;
  #etag;
  #updatedAt;
  #working = Promise.resolve();

  constructor({ id = null, name = "", publication = null, data, assets, options, etag, updated_at }, { isWork = false } = {}) {
    super();
    Object.assign(this, { id, name, publication, data: data ?? {}, assets, options });
    [this.#etag, this.#updatedAt] = [etag, updated_at];
    this.#kept = isWork ? null : this.fingerprint;
  }

  get source() {
    return { template: "cv", data: this.data, assets: this.assets, options: this.options };
  }

  get fingerprint() {
    return JSON.stringify([this.name, this.data]);
  }

  get isUnsaved() {
    return this.fingerprint !== this.#kept;
  }

  get title() {
    const person = asName(asText(this.data.basics?.name));
    return asName(this.name) || (person ? asName(`CV – ${person}`) : t("newCv"));
  }

  get address() {
    return `cv?document=${this.id ?? UNSTORED}`;
  }

  /** Whether the stored name and data are still those that this draft last loaded or saved. */
  isBasedOn({ updated_at }) {
    return updated_at === this.#updatedAt;
  }

  change(values = {}) {
    Object.assign(this, values).dispatchEvent(new Event("change"));
  }

  /** Calls `listener` now, and after each change. */
  watch(listener) {
    this.addEventListener("change", listener);
    listener();
  }

  /** Throws `precondition_failed` if another tab has changed the CV. `asNew` leaves that one as it is. */
  save({ asNew = false } = {}) {
    return this.#inTurn(() => this.#store(asNew));
  }

  /** Saves over a version that the user has been told of. */
  saveOver({ etag }) {
    return this.#inTurn(() => this.#store(false, etag));
  }

  publish() {
    return this.#link("PUT", () => ({ "If-Match": this.#etag }));
  }

  /** Whatever another tab has done, since nothing may stand in the way of taking a CV down. */
  unpublish() {
    return this.#link("DELETE", () => ({}));
  }

  /** Learns what other tabs have done, and gives the stored document. Unsaved changes are left alone. */
  refresh() {
    return this.#inTurn(async () => {
      if (!this.id) return null;
      const stored = await fetchDocument(this.id).catch((problem) => this.#noteIfGone(problem));
      this.noteLink(stored);
      if (!this.isBasedOn(stored) && !this.isUnsaved) this.giveWayTo(stored);
      return stored;
    });
  }

  /** Once the page shows whether the CV is public, a save need not ask about that. */
  noteLink(stored) {
    if (this.isBasedOn(stored)) this.#etag = stored.etag;
    this.change({ publication: stored.publication });
  }

  giveWayTo(stored) {
    this.dispatchEvent(new CustomEvent("outdated", { detail: stored }));
  }

  /** One at a time, so that two buttons cannot store a new CV twice, and no answer is overtaken. */
  #inTurn(work) {
    return (this.#working = this.#working.then(work, work));
  }

  async #store(asNew, etag = this.#etag) {
    this.change({ name: `${this.title}` });
    const name = asNew ? asName(t("myVersion", { name: this.name })) : this.name;
    const [sent, json] = [JSON.stringify([name, this.data]), { name, ...this.source }];
    const saving =
      this.id && !asNew
        ? call("PUT", documentPath(this.id), { json, headers: { "If-Match": etag } })
        : call("POST", "api/documents", { json });
    const stored = await saving.catch((problem) => this.#noteIfGone(problem));
    [this.#kept, this.#etag, this.#updatedAt] = [sent, stored.etag, stored.updated_at];
    this.change({ id: stored.id, publication: stored.publication, ...(asNew && { name }) });
    otherTabs.postMessage(this.id);
  }

  async #link(method, headers) {
    await this.#inTurn(async () => {
      this.change({ publication: await call(method, `${documentPath(this.id)}/publication`, { headers: headers() }) });
      otherTabs.postMessage(this.id);
    });
    await this.refresh().catch(() => {}); // For the new ETag. Without it, the next save only asks first.
  }

  #noteIfGone(problem) {
    if (problem.code === "not_found") {
      this.#kept = null;
      this.change({ id: null, publication: null });
    }
    throw problem;
  }
}
