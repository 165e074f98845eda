// How long the server keeps results. It is a setting, and so is fixed while the server runs.

import { call } from "./api.js";

let asked = null;

/** Gives `{compare_days, export_hours}`, or nothing if the server does not answer. */
export function retention() {
  asked ??= call("GET", "api/status").then(
    (status) => status.retention,
    () => (asked = null),
  );
  return asked;
}
