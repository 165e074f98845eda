// One's own tokens, and for an operator the users.

import { session } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "./text.js";
import { createTokens } from "./tokens.js";
import { createUsers } from "./users.js";

export function create() {
  const parts = session.operator ? [createTokens(), createUsers()] : [createTokens()];
  const element = h(
    "div.stack.account",
    h("div", h("h1", t("account")), h("p.muted", t(session.operator ? "youOperate" : "youAre", session))),
    h("div.account-parts", parts.map((part) => part.element)),
  );
  return { element, show: () => parts.forEach((part) => part.refresh()) };
}
