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

/** Fires "change". It is made of a stored document, or of `{data}` alone. */
export class Draft extends EventTarget {
  #kept;
  #saving = Promise.resolve();

  constructor({ id = null, name = "", publication = null, data, assets, options }, { isWork = false } = {}) {
    super();
    Object.assign(this, { id, name, publication, data: data ?? {}, assets, options });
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

  change(values = {}) {
    Object.assign(this, values).dispatchEvent(new Event("change"));
  }

  /** Calls `listener` now, and after each change. */
  watch(listener) {
    this.addEventListener("change", listener);
    listener();
  }

  /** One at a time, so that two buttons cannot store a new CV twice. */
  save() {
    const store = () => this.#store();
    return (this.#saving = this.#saving.then(store, store));
  }

  async #store() {
    this.change({ name: `${this.title}` });
    const [sent, json] = [this.fingerprint, { name: this.name, ...this.source }];
    const [method, path] = this.id ? ["PUT", documentPath(this.id)] : ["POST", "api/documents"];
    try {
      const { id, publication } = await call(method, path, { json });
      this.#kept = sent;
      this.change({ id, publication });
    } catch (problem) {
      if (problem.code === "not_found") {
        this.#kept = null;
        this.change({ id: null, publication: null });
      }
      throw problem;
    }
  }

  async publish() {
    if (!this.id || this.isUnsaved) await this.save();
    this.change({ publication: await call("PUT", `${documentPath(this.id)}/publication`) });
  }

  async unpublish() {
    await call("DELETE", `${documentPath(this.id)}/publication`);
    this.change({ publication: null });
  }
}
