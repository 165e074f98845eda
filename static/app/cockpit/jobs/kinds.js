// The kinds of job, as the server names them. The cockpit has no list of its own.

import { call } from "../../core/api.js";
import { board } from "../../core/board.js";
import { Phrase, language } from "../../core/language.js";

/** The socket brings them too, but it may be slow to open, or a proxy may not let it through. */
export async function awaitKinds() {
  if (board.kinds) return;
  const status = await call("GET", "api/status").catch(() => null);
  board.kinds ??= status?.kinds;
}

export const kindNames = () => (board.kinds ?? []).map(({ name }) => name);

/** A stored job may be of a kind that this server does not have. It then goes by its bare name. */
export const kindOf = (name) => board.kinds?.find((kind) => kind.name === name) ?? { name, title: {} };

export const kindTitle = (name) => new Phrase(() => kindOf(name).title[language] ?? kindOf(name).title.en ?? name);
