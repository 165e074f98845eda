// An address that the server notifies when the job ends. It is offered only if the server may notify any.

import { h, set } from "../core/dom.js";
import { followOffers } from "../core/status.js";
import { Unfit } from "../core/unfit.js";
import { field } from "../core/widgets.js";
import { pointAt } from "./controls.js";
import { t } from "./url-text.js";
import { PRIVATE } from "./url.js";
import { webAddress } from "./web-address.js";

export function createWebhook() {
  const input = h("input", { name: "webhook", inputmode: "url", placeholder: "example.com/hook", ...PRIVATE });
  const element = set(field(t("webhook"), input, t("webhookHint")), { hidden: true });

  /** Gives the request's headers for it. Throws Unfit. */
  function read() {
    set(input, { "aria-invalid": null });
    if (!input.value.trim()) return {};
    const address = webAddress(input.value);
    if (address) return { "Tympan-Webhook": address.href };
    pointAt(input);
    throw new Unfit(t("webhookRule"));
  }

  function blame({ setting, errors }) {
    if (setting === "webhook_allow_hosts" || /webhook/i.test(errors?.[0]?.field)) pointAt(input);
  }

  followOffers((offers) => (element.hidden = !offers.webhooks && !input.value));
  return { element, read, blame };
}
