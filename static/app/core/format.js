// Times and sizes in the reader's language. Money is not among them: it keeps its decimal point.

import { Phrase, locale } from "./language.js";

const formats = new Map(); // Making one costs far more than using it.

function using(Format, options, value) {
  return new Phrase(() => {
    const key = JSON.stringify([locale(), options]);
    if (!formats.has(key)) formats.set(key, new Format(locale(), options));
    return formats.get(key).format(value);
  });
}

const inUnit = (value, unit, digits) =>
  using(Intl.NumberFormat, { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: digits }, value);

export const number = (value, digits = 0) => using(Intl.NumberFormat, { maximumFractionDigits: digits }, value);
export const clock = (time) => using(Intl.DateTimeFormat, { timeStyle: "medium" }, new Date(time));
export const moment = (time) => using(Intl.DateTimeFormat, { dateStyle: "medium", timeStyle: "short" }, new Date(time));
export const instant = (time) => using(Intl.DateTimeFormat, { dateStyle: "medium", timeStyle: "medium" }, new Date(time));
/** A date without a time, such as 2026-11-03, is the same day in every time zone. */
export const day = (date) => using(Intl.DateTimeFormat, { dateStyle: "medium", timeZone: "UTC" }, new Date(date));
export const isToday = (time) => new Date(time).toDateString() === new Date().toDateString();

export function duration(seconds) {
  if (seconds < 1) return inUnit(seconds * 1000, "millisecond", 0);
  return seconds < 120 ? inUnit(seconds, "second", seconds < 10 ? 1 : 0) : inUnit(seconds / 60, "minute", 0);
}

export function size(bytes) {
  return bytes < 1e6 ? inUnit(Math.ceil(bytes / 1e3), "kilobyte", 0) : inUnit(bytes / 1e6, "megabyte", bytes < 1e7 ? 1 : 0);
}
