// Items whose names nearly agree, such as 0017 and 17. Only the user can say that they are the same.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { attemptComparison } from "./sender.js";
import { openWide } from "./dialog.js";

const t = texts({
  question: [
    ({ invoice, order }) => `Is “${invoice}” on the invoice the same item as “${order}” in the order?`,
    ({ invoice, order }) => `Er «${invoice}» på fakturaen samme vare som «${order}» i ordren?`,
  ],
  yes: ["Yes, compare again", "Ja, sammenlign på nytt"],
  nearMiss: ["The other file has something similar.", "Den andre filen har noe som ligner."],
  open: [
    ({ count }) => `${count === 1 ? "One item" : `${count} items`} on the invoice may stand in the order under a slightly different name.`,
    ({ count }) => `${count === 1 ? "Én vare" : `${count} varer`} på fakturaen kan stå i ordren under et litt annet navn.`,
  ],
  confirmed: [
    ({ invoice, order }) => `You confirmed that “${invoice}” on the invoice is “${order}” in the order.`,
    ({ invoice, order }) => `Du har bekreftet at «${invoice}» på fakturaen er «${order}» i ordren.`,
  ],
  pair: [
    ({ invoice, order }) => `“${invoice}” on the invoice is “${order}” in the order`,
    ({ invoice, order }) => `«${invoice}» på fakturaen er «${order}» i ordren`,
  ],
  review: ["Review similar items", "Se over varer som ligner"],
  title: ["Which of these are the same item?", "Hvilke av disse er samme vare?"],
  again: ["Compare again", "Sammenlign på nytt"],
});

const asChoice = (pairs) => ({ same_items: Object.fromEntries(pairs.map(({ invoice, order }) => [invoice, order])) });

export const confirmations = ({ confirmed = [] }) => confirmed.map((pair) => h("p", t("confirmed", pair)));

/** What the chosen row may be the same as. Older results can say so, but cannot have it confirmed. */
export function rowHint({ hint, confirm }, { confirmed = [] }, repeat) {
  if (!confirm) return hint && h("div.notice.plain", h("strong", t("nearMiss")), h("p", { lang: "en" }, hint));
  const outlet = h("div.outlet");
  const yes = h("button", { onclick: () => attemptComparison(yes, outlet, () => repeat(asChoice([...confirmed, confirm]))) }, t("yes"));
  return h("div.notice.busy", h("p", t("question", confirm)), h("div", yes), outlet);
}

/** All the pairs of a result, to confirm several at once or to take a confirmation back. */
export function sameItems(result, repeat) {
  const { rows, confirmed = [] } = result;
  const open = rows.filter((row) => row.invoice && row.confirm).map((row) => row.confirm);
  const pairs = [...confirmed, ...open];
  if (!pairs.length) return null;

  function review() {
    const boxes = pairs.map((pair) => h("input", { type: "checkbox", checked: confirmed.includes(pair) }));
    const outlet = h("div.outlet");
    const ticked = () => pairs.filter((_, at) => boxes[at].checked);
    const again = h("button.primary", { onclick: () => attemptComparison(again, outlet, () => repeat(asChoice(ticked()))) }, t("again"));
    openWide(t("title"), pairs.map((pair, at) => h("label.compare-tick", boxes[at], t("pair", pair))), outlet, h("div", again));
  }

  const said = h("div", confirmations(result), open.length > 0 && h("p", t("open", { count: open.length })));
  return h("div.notice.busy", h("div.row.apart", said, h("button.small", { onclick: review }, t("review"))));
}
