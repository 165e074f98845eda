// One gate of one node, as that node last reported it.

import { fill, h, set } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { attempt } from "../../core/widgets.js";
import { offer } from "../jobs/actions.js";
import { TONES, order, recovery } from "../orders.js";
import { t as gateText } from "../text.js";
import { t } from "./text.js";

/** Reports come every second. Only what has changed is drawn again, so focus and selection stay. */
export function refiller(element, draw) {
  let drawn;
  return (facts) => {
    if (drawn === JSON.stringify(facts)) return;
    drawn = JSON.stringify(facts);
    fill(element, draw(facts));
  };
}

export function figures({ active, limit, refused }) {
  return [gateText("inUse", { active: number(active), limit: number(limit) }), " · ", t("refused", { refused: number(refused) })];
}

/** `heir` gets the focus from a control that goes. */
export function createNodeGate(name, node, heir) {
  const [state, use, fault, outlet] = [h("span.node-gate-state"), h("span.hint"), h("div.node-fault.outlet"), h("div.outlet")];
  let action = null;
  // The label follows the state, so the second half of a double click would undo the first.
  const toggle = h("button.small", { onclick: ({ detail }) => detail > 1 || attempt(toggle, outlet, send) });
  const element = h(
    "div.node-gate",
    { role: "group", "aria-label": t("gateOn", { gate: gateText(name), node }), "data-node-gate": name },
    h("div.node-line", h("span.node-gate-name", gateText(name)), state, use, toggle),
    fault,
    outlet,
  );

  const send = () =>
    order(action, name, node).catch((problem) => {
      if (problem.code !== "conflict") throw problem;
      fill(outlet, h("p.notice.warn", { role: "alert" }, t("pausedOnAll")));
    });

  const showUse = refiller(use, figures);
  const showState = refiller(state, ({ state, reason, isLive }) => {
    action = isLive && { open: "pause", paused: "resume" }[state];
    offer(toggle, Boolean(action), heir);
    if (action) fill(toggle, gateText(action)).classList.toggle("primary", action === "resume");
    if (fault.contains(document.activeElement)) heir.focus({ preventScroll: true });
    const isFaulty = isLive && TONES[state] === "bad";
    fill(fault, isFaulty && [h("p.hint", { lang: "en" }, reason), state === "disabled" && recovery(name, node, "button.danger.small")]);
    fill(outlet);
    set(element, { "data-gate-state": isLive ? state : "stale" });
    if (isLive) return h(`span.badge.${TONES[state]}`, { title: reason }, gateText(state));
    return h("span.hint", t("was", { state: gateText(state) }));
  });

  function show({ state, reason, ...counts }, isLive) {
    showState({ state, reason, isLive });
    showUse(counts);
  }
  return { name, element, show };
}
