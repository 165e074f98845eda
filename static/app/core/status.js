// What the server's settings mean for the pages. They are fixed while it runs, so it is asked again only after a lost connection.

import { call } from "./api.js";
import { board } from "./board.js";

let asked = null;

board.on("status", (status) => status === "offline" && (asked = null));

const status = () => (asked ??= call("GET", "api/status").catch(() => (asked = null)));

/** Gives `{compare_days, export_hours}`, or nothing if the server does not answer. */
export const retention = async () => (await status())?.retention;

/** Calls `listener({urls, office, webhooks})` once the server has told what it offers, and again after each reconnection. */
export function followOffers(listener) {
  const tell = () => status().then((found) => found && listener(found.offers));
  board.on("status", (connection) => connection === "live" && tell());
  tell();
}
