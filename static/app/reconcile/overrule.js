// Overruling a decision, who did so and why, and taking it back.

import { fill, h, set } from "../core/dom.js";
import { moment } from "../core/format.js";
import { texts } from "../core/language.js";
import { attempt, field } from "../core/widgets.js";
import { nameOf } from "./cells.js";
import { DECISIONS, decisionName } from "./decisions.js";
import { LIMITS } from "./sender.js";

const t = texts({
  begin: ["Overrule the decision", "Overstyr avgjørelsen"],
  decision: ["New decision", "Ny avgjørelse"],
  reason: ["Reason", "Begrunnelse"],
  reasonMeans: ["It goes into the downloads, with your name and the time.", "Den kommer med i nedlastingene, sammen med navnet ditt og tidspunktet."],
  reasonMissing: ["Say why you overrule it.", "Skriv hvorfor du overstyrer."],
  save: ["Overrule", "Overstyr"],
  leave: ["Cancel", "Avbryt"],
  record: [
    ({ by, at, was }) => `Overruled by ${by}, ${moment(at)}. Tympan's decision was “${decisionName(was)}”.`,
    ({ by, at, was }) => `Overstyrt av ${by} ${moment(at)}. Tympans avgjørelse var «${decisionName(was)}».`,
  ],
  change: ["Change", "Endre"],
  takeBack: ["Take it back", "Angre overstyringen"],
  saved: [
    ({ decision }) => `The decision is now “${decisionName(decision)}”. The totals are updated. Download the files again if you have them already.`,
    ({ decision }) => `Avgjørelsen er nå «${decisionName(decision)}». Summene er oppdatert. Last ned filene på nytt hvis du har dem fra før.`,
  ],
  others: [
    ({ count }) => (count === 1 ? "Another document changed as a result:" : `${count} other documents changed as a result:`),
    ({ count }) => (count === 1 ? "Ett annet dokument ble endret som følge av dette:" : `${count} andre dokumenter ble endret som følge av dette:`),
  ],
  becomes: [
    ({ was, decision }) => (was === decision ? "other sums" : `from “${decisionName(was)}” to “${decisionName(decision)}”`),
    ({ was, decision }) => (was === decision ? "andre beløp" : `fra «${decisionName(was)}» til «${decisionName(decision)}»`),
  ],
});

const MOST_NAMED = 10;

/** A credit note is passed as a credit, and all else for payment. That choice comes first, as it is the usual one. */
function choicesFor({ type, decision, overruled }) {
  const own = overruled?.was ?? decision;
  return [type === "credit_note" ? "credit" : "pay", ...DECISIONS.filter((each) => each !== "pay" && each !== "credit")].filter((each) => each !== own);
}

export function overruling(run, id) {
  let isEditing = false;
  const [state, outlet] = [h("div"), h("div.outlet")];
  const outcome = h("div.outlet", { tabindex: -1, "data-outcome-of-ruling": true });

  function show({ overruled }) {
    if (isEditing) return; // What is being typed outlasts a change from another tab.
    const begin = h(overruled ? "button.small" : "button", { onclick: edit }, t(overruled ? "change" : "begin"));
    if (!overruled) return fill(state, begin);
    const back = h("button.small", { onclick: () => send(back) }, t("takeBack"));
    fill(state, h("div.notice.busy", { "data-overruled": true }, h("strong", t("record", overruled)), h("p.month-quote", overruled.reason), h("div.row", begin, back)));
  }

  function edit() {
    const shown = run.document(id);
    const decision = h("select", choicesFor(shown).map((value) => h("option", { value, selected: value === shown.decision }, decisionName(value))));
    const reason = h("textarea", { rows: 2, maxlength: LIMITS.reason, required: true, value: shown.overruled?.reason });
    const save = h("button.primary", t("save"));
    function onsubmit(event) {
      event.preventDefault();
      const said = reason.value.replace(/\s+/g, " ").trim();
      set(reason, { "aria-invalid": !said || null });
      if (said) return send(save, { decision: decision.value, reason: said });
      fill(outlet, h("p.notice.bad", { role: "alert" }, t("reasonMissing")));
      reason.focus();
    }
    const buttons = h("div.row", save, h("button", { type: "button", onclick: leave }, t("leave")));
    isEditing = true;
    fill(outcome);
    fill(state, h("form.stack.month-ruling", { novalidate: true, onsubmit, onkeydown }, field(t("decision"), decision), field(t("reason"), reason, t("reasonMeans")), buttons));
    decision.focus();
  }

  /** Escape would otherwise close the whole dialog. */
  function onkeydown(event) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    leave();
  }

  function leave() {
    isEditing = false;
    fill(outlet);
    show(run.document(id));
    state.querySelector("button").focus();
  }

  function send(button, ruling) {
    return attempt(button, outlet, async () => {
      const others = await run.overrule(id, ruling);
      leave();
      const named = others.slice(0, MOST_NAMED).map((each) => h("li", h("strong", nameOf(each)), ": ", t("becomes", each)));
      const consequence = others.length > 0 && [h("p", t("others", { count: others.length })), h("ul", named, others.length > MOST_NAMED && h("li", "…"))];
      fill(outcome, h(`div.notice.${others.length ? "warn" : "good"}`, h("p", t("saved", run.document(id))), consequence)).focus();
    });
  }

  return { element: h("div.compare-list", outcome, state, outlet), show };
}
