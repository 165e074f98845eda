// The chosen files, and what each is used as. An entry is `{path, file, role}`, and a role is a part of the request.

import { isReadable } from "../compare/chooser.js";

export const SHEETS = ["orders", "receipts", "suppliers", "register"];
export const ROLES = [...SHEETS, "documents"];
export const TABLE_ENDINGS = [".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"];

// The first that fits counts: "supplier orders" are orders, and "order receipts" are receipts.
const NAMES = {
  receipts: /receipt|received|deliver|goods|\bgrn|mottak|levering|wareneingang|r[ée]ception/,
  orders: /order|ordre|purchase|\bpos?\b|bestill|bestell|innkjøp|commande/,
  suppliers: /supplier|vendor|leverand|lieferant|fournisseur/,
  register: /register/,
};

const BILL = /invoice|faktura|rechnung|facture/i;

export const baseName = (path) => path.split("/").at(-1);

/** As on the server, which lists these and passes over them. */
export const isSystemFile = ({ path }) => /(^|\/)(__MACOSX\/|(\.ds_store|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.)[^/]*)$)/i.test(path);

export const isTable = (entry) => Boolean(entry.file) && !isSystemFile(entry) && TABLE_ENDINGS.some((ending) => entry.path.toLowerCase().endsWith(ending));

const isLoose = ({ path }) => !path.includes("/");
const namedRole = ({ path }) => Object.keys(NAMES).find((role) => NAMES[role].test(baseName(path).toLowerCase().replaceAll("_", " ")));

export class Selection {
  entries = [];

  sheet(role) {
    return this.entries.find((entry) => entry.role === role);
  }

  get documents() {
    return this.entries.filter(({ role }) => role === "documents");
  }

  /** Takes what was dropped on the box of `role`. Several files at once are sorted, whichever box got them. */
  async add(found, role) {
    const fresh = found.map((each) => ({ ...each, role: "documents" }));
    if (role !== "documents" && fresh.length === 1 && isLoose(fresh[0])) return this.#replace(role, fresh[0]);
    const tables = fresh.filter(isTable).sort((one, other) => one.path.split("/").length - other.path.split("/").length);
    const placed = new Set();
    // A table in a folder may be an invoice, so it needs a telling name, and never replaces a sheet that was chosen.
    const place = (table, as) => {
      const held = this.sheet(as);
      if (!as || placed.has(as) || (held && !isLoose(table) && held.path !== table.path)) return;
      placed.add(as);
      this.#replace(as, table);
    };
    const isUnplaced = (entry) => entry.role === "documents";
    for (const table of tables.filter(isLoose)) place(table, namedRole(table));
    for (const table of tables.filter(isLoose).filter(isUnplaced)) if (!namedRole(table) && !this.sheet("orders")) place(table, "orders");
    for (const table of tables.filter(isUnplaced)) if (!BILL.test(baseName(table.path))) place(table, namedRole(table));
    await this.#addDocuments(fresh.filter(isUnplaced));
  }

  #replace(role, entry) {
    this.remove([this.sheet(role)]);
    this.entries.push(Object.assign(entry, { role }));
  }

  /** A file that comes again takes its own place. Another file of the same name is kept beside it. */
  async #addDocuments(fresh) {
    const held = new Map(this.documents.map((entry) => [entry.path, entry]));
    for (const entry of fresh) {
      const { path } = entry;
      for (let copy = 2; await isAnother(held.get(entry.path), entry); copy++) entry.path = path.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
      held.set(entry.path, entry);
    }
    this.entries = [...this.entries.filter(({ role }) => role !== "documents"), ...held.values()];
  }

  /** A sheet that had the role gets the one that `entry` leaves. */
  assign(entry, role) {
    const held = role !== "documents" && this.sheet(role);
    if (held) held.role = entry.role;
    entry.role = role;
  }

  remove(entries) {
    const gone = new Set(entries);
    this.entries = this.entries.filter((entry) => !gone.has(entry));
  }
}

async function isAnother(held, { file }) {
  if (!held?.file || !file) return false;
  return (held.file.size !== file.size || held.file.lastModified !== file.lastModified) && (await isReadable(held.file));
}

/** The entries of each folder, and each file that is in none, by name. */
export function bySource(entries) {
  const sources = new Map();
  for (const entry of entries) {
    const name = entry.path.split("/")[0];
    if (!sources.has(name)) sources.set(name, []);
    sources.get(name).push(entry);
  }
  return sources;
}
