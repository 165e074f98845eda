// JSON Resume as text and as data. The data is changed only where somebody types, so nothing else is lost.

import { t } from "./text.js";

const MAX_FILE_BYTES = 32 * 2 ** 20;

export const isObject = (value) => value instanceof Object && !Array.isArray(value);
export const isBlank = (value) => asText(value).trim() === "";

/** A number that JavaScript would write otherwise, such as a grade of 4.0 or a long id, keeps its digits. */
export const parse = (text) =>
  JSON.parse(text, (_, value, { source } = {}) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );

export function asText(value, separator = "\n") {
  if (value == null) return "";
  if (typeof value !== "object") return String(value);
  const parts = Object.values(value).map((part) => asText(part, separator));
  return parts.filter(Boolean).join(separator);
}

export const valueAt = (data, path) => path.reduce((holder, key) => holder?.[key], data);

/** Its `reason` is a phrase. */
export class Unreadable extends Error {
  constructor(key, values) {
    super(key);
    this.reason = t(key, values);
  }
}

export async function readResume(file, sectionKeys) {
  if (file.size > MAX_FILE_BYTES) throw new Unreadable("fileTooLarge");
  const text = await textOf(file);
  let data;
  try {
    data = parse(text);
  } catch (error) {
    const line = /line (\d+)/.exec(error.message)?.[1];
    throw new Unreadable(line && text.trimStart().startsWith("{") ? "brokenJson" : "notJson", { line });
  }
  if (text.includes("\ufffd")) throw new Unreadable("notUnicode");
  if (!isObject(data) || !["basics", ...sectionKeys].some((key) => key in data)) throw new Unreadable("notResume");
  const misshapen = [
    ...["basics", "meta"].filter((key) => !isBlank(data[key]) && !isObject(data[key])),
    ...[...sectionKeys, "basics.profiles"].filter((key) => {
      const entries = valueAt(data, key.split("."));
      return !isBlank(entries) && !Array.isArray(entries);
    }),
  ];
  if (misshapen.length) throw new Unreadable("misshapen", { key: misshapen[0] });
  // The form has no way to show an empty object where a list belongs, and the template refuses one.
  for (const key of sectionKeys) if (isObject(data[key])) data[key] = [];
  if (isObject(data.basics?.profiles)) data.basics.profiles = [];
  return data;
}

function textOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader(); // Unlike `file.text()`, it reads the UTF-16 that Windows writes.
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Unreadable("notJson"));
    reader.readAsText(file);
  });
}
