// Starts a run. What the server would refuse only after a long upload is refused here before it.

import { isReadable, sampleFile } from "../compare/chooser.js";
import { call } from "../core/api.js";
import { t } from "./form-text.js";
import { bySource, isSystemFile } from "./selection.js";

const MIB = 2 ** 20;
export const LIMITS = { files: 2500, bytes: 1024 * MIB, fileBytes: 8 * MIB, sheetBytes: 8 * MIB, reason: 500 };
const LONGEST_LABEL = 100;

// These become reasons in the result, where all messages are in English.
const TOO_LARGE = `The file is larger than ${LIMITS.fileBytes / MIB} MiB, so it was not sent.`;
const UNOPENED = "The browser could not open the file. It may have been changed or moved after it was chosen.";

/** A choice that cannot be sent. `role` is the box that holds it. */
export class Unfit extends Error {
  constructor(role, phrase) {
    super(role);
    Object.assign(this, { role, phrase });
  }
}

export const countOf = (documents) => documents.filter((entry) => !isSystemFile(entry)).length;

export function tooMany(documents) {
  const count = countOf(documents);
  return count > LIMITS.files && t("tooMany", { count, most: LIMITS.files });
}

async function whyNotSent({ file }) {
  const start = await file?.slice(0, 4).text().catch(() => null);
  if (start == null) return UNOPENED;
  const isArchive = ["PK\x03\x04", "PK\x05\x06"].includes(start);
  return file.size > LIMITS.fileBytes && !isArchive ? TOO_LARGE : null;
}

/** Gives what `send` needs, or throws Unfit. */
export async function pack(entries) {
  const documents = entries.filter(({ role }) => role === "documents");
  const sheets = entries.filter(({ role }) => role !== "documents");
  if (!countOf(documents)) throw new Unfit("documents", t("documentsMissing"));
  if (tooMany(documents)) throw new Unfit("documents", tooMany(documents));
  if (!sheets.some(({ role }) => role === "orders")) throw new Unfit("orders", t("ordersMissing"));

  const body = new FormData();
  for (const { role, file } of sheets) {
    if (!(await isReadable(file))) throw new Unfit(role, t("changed", file));
    if (file.size > LIMITS.sheetBytes) throw new Unfit(role, t("sheetTooLarge", { name: file.name, most: LIMITS.sheetBytes / MIB }));
    body.append(role, file);
  }
  const problems = await Promise.all(documents.map(whyNotSent));
  documents.forEach(({ path, file }, at) => (problems[at] ? body.append("unopened", new Blob([problems[at]]), path) : body.append("documents", file, path)));
  const bytes = [...body.values()].reduce((sum, { size }) => sum + size, 0);
  if (bytes > LIMITS.bytes) throw new Unfit("documents", t("tooLarge", { mib: Math.ceil(bytes / MIB), most: LIMITS.bytes / MIB }));

  const [first, ...others] = bySource(documents).keys();
  const label = [...first.replace(/\p{C}/gu, " ")].slice(0, LONGEST_LABEL).join("") + (others.length ? ` +${others.length}` : "");
  return { body, label, files: countOf(documents) };
}

/** Gives the id of the job as soon as there is one. `watch` has the upload's `signal` and `onprogress`. */
export async function send({ body, label, files }, { columns = {}, ...tolerance }, watch) {
  const query = { ...tolerance, label, files, columns: Object.keys(columns).length ? JSON.stringify(columns) : null };
  try {
    return (await call("POST", "api/reconciliations", { body, query, headers: { Prefer: "respond-async" }, ...watch })).id;
  } catch (problem) {
    if (!problem.job) throw problem;
    return problem.job;
  }
}

export async function sampleMonth() {
  const names = JSON.parse(await (await sampleFile("month/files.json")).text());
  const entry = async (role, path) => ({ role, path, file: await sampleFile(`month/${path}`, path) });
  const entries = await Promise.all([entry("orders", "orders.csv"), ...names.map((name) => entry("documents", `inbox/${name}`))]);
  return [{ ...(await pack(entries)), label: `${t("sampleLabel")}` }, { price_tolerance: "2%" }];
}
