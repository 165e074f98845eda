// The verdict, what it means, and the sums at stake.

import { h } from "../core/dom.js";
import { icon } from "../core/widgets.js";
import { currencyOf, isZero, rounding } from "./money.js";
import { t } from "./text.js";

export const TONES = { match: "good", partial: "warn", discrepancies: "bad" };

export const verdictBadge = (verdict) => h(`span.badge.${TONES[verdict]}`, t(verdict));

/** A verdict vouches for the amount due only if the sums that lead to it were checked. */
function meaning({ verdict, checks, rows }) {
  if (verdict === "discrepancies") return t(rows.every(({ status }) => status === "match") ? "findingsMean" : "discrepanciesMeans");
  return [t(`${verdict}Means`), " ", t(checks?.totals === "passed" ? "totalsHold" : "totalsUnchecked")];
}

export function summary(result) {
  const currency = currencyOf(result);
  function figure(name, label, tone) {
    const amount = result.summary[name] && rounding(currency)(result.summary[name]);
    const shown = amount === null ? t("notKnown") : [amount, currency && h("small", ` ${currency}`)];
    const stands = amount !== null && !isZero(amount);
    return h(stands ? `div.compare-stake.${tone}` : "div", h("dt", label), h("dd", { "data-figure": name }, shown));
  }
  return h(
    "div.compare-summary",
    h("span.compare-seal", icon(result.verdict === "match" ? "check" : "alert")),
    h("div", h("h2", { tabindex: -1, "data-headline": true }, t(result.verdict)), h("p", meaning(result))),
    h("dl.compare-money", figure("overbilled", t("overbilled"), "bad"), figure("not_billed", t("notBilled"), "warn")),
  );
}
