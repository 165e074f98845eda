// What a JSON file of data and the pictures beside it amount to, and the request's body for them. No DOM and no network.

import { Unfit } from "../core/unfit.js";
import { ASSET, MOST_BYTES, checkUnchanged, visible } from "./selection.js";
import { t } from "./text.js";

const isRecord = (value) => value instanceof Object && !Array.isArray(value);

/** Gives `{records, pictures}`, or throws Unfit. Pictures that come without data join the `earlier` records. */
export async function readRecords(chosen, earlier) {
  const { files } = visible(chosen);
  const pictures = files.filter(({ path }) => ASSET.test(path));
  const others = files.filter((entry) => !pictures.includes(entry));
  const data = others.length === 1 ? others : others.filter(({ path }) => /\.json$/i.test(path));
  if ([...data, ...pictures].reduce((sum, { file }) => sum + file.size, 0) > MOST_BYTES) throw new Unfit(t("tooLarge"));
  if (!others.length && pictures.length && earlier) return { records: earlier, pictures };
  if (data.length !== 1) throw new Unfit(t("oneDataFile"));
  return { records: await recordsOf(data[0]), pictures };
}

async function recordsOf({ path, file }) {
  const text = await read("readAsText", { path, file }); // Unlike `file.text()`, it reads the UTF-16 that Windows writes.
  let data;
  try {
    data = JSON.parse(text);
  } catch (error) {
    const line = /^\s*[[{]/.test(text) && /line (\d+)/.exec(error.message)?.[1];
    throw new Unfit(t(line ? "brokenJson" : "notJson", { name: path, line }));
  }
  if (text.includes("\ufffd")) throw new Unfit(t("notUnicode", { name: path }));
  const isList = Array.isArray(data);
  const first = isList ? data[0] : data;
  if (!isRecord(first)) throw new Unfit(t("noRecords", { name: path }));
  return {
    path,
    file,
    text,
    isList,
    name: path.split("/").at(-1).replace(/\.[^.]*$/, ""),
    count: isList ? data.length : 1,
    template: "basics" in first ? "cv" : "lines" in first ? "invoice" : null,
    nameField: ["number", "name", ...Object.keys(first)].find((key) => ["string", "number"].includes(typeof first[key])) ?? "basics.name",
  };
}

/** Gives `asBody(template, options)`. The data goes as it was written, since JavaScript would round a long number. */
export async function withPictures(records, pictures) {
  await checkUnchanged(records);
  const encoded = async (entry) => [entry.path, (await read("readAsDataURL", entry)).split(",")[1] ?? ""];
  const assets = Object.fromEntries(await Promise.all(pictures.map(encoded)));
  return (template, options) => `{"data": ${records.text}, ${JSON.stringify({ template, assets, options }).slice(1)}`;
}

function read(method, { path, file }) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Unfit(t("changed", { name: path })));
    reader[method](file);
  });
}
