// The tokens that programs sign in with.

import { call, session } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { copyable, emptyState, field } from "../core/widgets.js";
import { adder, command, listing, quoted, row, shownOnce } from "./parts.js";
import { t } from "./text.js";

const example = (token) =>
  [
    `curl -fsS ${quoted(new URL("api/exports", document.baseURI).href)}`,
    `-H 'Authorization: Bearer ${token}'`,
    "-H 'Content-Type: text/html'",
    "--data '<h1>Hello</h1>' -o hello.pdf",
  ].join(" \\\n  ");

export function createTokens() {
  const label = h("input", { name: "label", maxlength: 200, autocomplete: "off", placeholder: t("labelExample") });
  const secrets = new Map();
  const form = adder(field(t("label"), label), t("create"), create);
  const list = listing(t("tokens"), load, emptyState(t("noTokens"), t("noTokensMeans")));

  async function load() {
    const { tokens } = await call("GET", "api/tokens");
    const own = tokens.filter(({ user }) => user === session.user); // An operator is sent everyone's.
    return own.sort((a, b) => b.created_at.localeCompare(a.created_at)).map(entry);
  }

  function entry({ id, label, created_at }) {
    const name = label ?? t("unlabelled");
    const revoke = list.remover({
      name,
      action: t("revoke"),
      question: t("revokeQuestion", { name }),
      warning: t("revokeWarning"),
      outcome: t("revoked", { name }),
      remove: () => call("DELETE", `api/tokens/${id}`).then(() => secrets.get(id)?.remove()),
    });
    return row(h("strong", name), t("created", { at: moment(created_at) }), revoke);
  }

  async function create() {
    const made = await call("POST", "api/tokens", { json: { label: label.value.trim() || null } });
    const content = [h("p", t("tokenOnce")), copyable(t("token"), made.token), h("p", t("tryIt")), command(example(made.token))];
    const notice = shownOnce(t("tokenMade", { name: made.label ?? t("unlabelled") }), content, label);
    secrets.set(made.id, notice);
    form.after(notice);
    notice.focus();
    list.refresh();
  }

  const heading = h("div", h("h2", t("tokens")), h("p.muted", t("tokensMean")));
  return { element: h("section.card.stack", heading, form, list.element), refresh: list.refresh };
}
