// The secret with which the server signs one's webhooks. It is fetched only when it is asked for.

import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { followOffers } from "../core/status.js";
import { attempt, confirm, copyable } from "../core/widgets.js";
import { t } from "./text.js";

export function createWebhookSecret() {
  const [shown, outlet] = [h("div.outlet"), h("div.outlet")];
  const news = h("p.outlet", { role: "status" });
  const toggle = h("button", { onclick: () => (shown.firstChild ? hide() : attempt(toggle, outlet, () => show("GET"))) });
  const replacer = h("button", { onclick: replace }, t("replace"));
  const heading = h("div", h("h2", t("secret")), h("p.muted", t("secretMeans")));
  const element = h("section.card.stack", { hidden: true }, heading, shown, news, outlet, h("div.row", toggle, replacer));

  async function show(method) {
    const { secret } = await call(method, "api/webhook-secret");
    if (!element.isConnected) return;
    fill(shown, copyable(t("secret"), secret));
    fill(toggle, t("hideSecret"));
  }

  function hide() {
    fill(shown);
    fill(news);
    fill(toggle, t("showSecret"));
  }

  async function replace() {
    if (replacer.ariaBusy || !(await confirm(t("replaceQuestion"), t("replaceWarning"), t("replace")))) return;
    await attempt(replacer, outlet, () => show("POST").then(() => fill(news, t("replaced"))));
  }

  hide();
  followOffers((offers) => (element.hidden = !offers.webhooks));
  return { element, hide };
}
