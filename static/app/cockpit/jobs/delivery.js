// How the delivery of a job's webhook stands. Only the job's owner is told.

import { board } from "../../core/board.js";
import { fill, h } from "../../core/dom.js";
import { instant } from "../../core/format.js";
import { texts } from "../../core/language.js";

const t = texts({
  webhook: ["Webhook", "Webhook"],
  waiting: ["Sent when the job ends", "Sendes når jobben er ferdig"],
  pending: ["Not delivered yet", "Ikke levert ennå"],
  delivered: ["Delivered", "Levert"],
  failed: ["Not delivered", "Ikke levert"],
  attempts: [
    ({ attempts, at }) => (attempts === 1 ? `1 attempt, ${at}.` : `${attempts} attempts, the last ${at}.`),
    ({ attempts, at }) => (attempts === 1 ? `1 forsøk, ${at}.` : `${attempts} forsøk, det siste ${at}.`),
  ],
  next: [({ at }) => `Next attempt: ${at}.`, ({ at }) => `Neste forsøk: ${at}.`],
  givenUp: ["No more attempts will be made.", "Det gjøres ikke flere forsøk."],
  answered: [({ status }) => `The receiver answered ${status}.`, ({ status }) => `Mottakeren svarte ${status}.`],
  error_timeout: ["The receiver did not answer in time.", "Mottakeren svarte ikke i tide."],
  error_unreachable: ["The receiver could not be reached.", "Serveren fikk ikke kontakt med mottakeren."],
  error_not_allowed: [
    "The setting webhook_allow_hosts does not allow the receiver's address.",
    "Innstillingen webhook_allow_hosts tillater ikke mottakerens adresse.",
  ],
  error_other: ["The message could not be sent.", "Meldingen kunne ikke sendes."],
});

const TONES = { waiting: "plain", pending: "warn", delivered: "good", failed: "bad" };
const ASK_AGAIN_MS = 2000;

/** A delivery is no change to its job, so the board has no news of it. It is asked for while it is pending and in view. */
export function deliveryOf({ id, webhook }) {
  if (!webhook) return null;
  const standing = h("div.stack", { role: "status" });
  const element = h("section.stack.jobs-delivery", h("h3", t("webhook")), h("code", webhook.url), standing);
  let shown;

  function show(latest) {
    const { state, deliveries } = latest;
    if (state === "pending") setTimeout(askAgain, ASK_AGAIN_MS, latest);
    if (shown === JSON.stringify(latest)) return;
    shown = JSON.stringify(latest);
    fill(standing, h("p", h(`span.badge.${TONES[state]}`, t(state))), deliveries.filter(({ attempts }) => attempts).map(story));
  }

  async function askAgain(known) {
    if (!element.isConnected) return;
    const job = document.hidden ? null : await board.call("job.get", { id }).catch(() => null);
    show(job?.webhook ?? known);
  }

  show(webhook);
  return element;
}

function story({ state, attempts, last_attempt_at: last, next_attempt_at: next, status, error }) {
  const sentences = [
    last && t("attempts", { attempts, at: instant(last) }),
    status ? t("answered", { status }) : error && t(t.has(`error_${error}`) ? `error_${error}` : "error_other"),
    state === "failed" ? t("givenUp") : state === "pending" && next && t("next", { at: instant(next) }),
  ];
  return h("p.hint", sentences.map((sentence) => sentence && [sentence, " "]));
}
