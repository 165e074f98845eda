// One gate: its state and controls, its slots, who waits, and the alarm for when it is out of order.

import { session } from "../core/api.js";
import { board } from "../core/board.js";
import { fill, h, set } from "../core/dom.js";
import { number } from "../core/format.js";
import { attempt, icon } from "../core/widgets.js";
import { TONES, order, recovery } from "./orders.js";
import { createSlot } from "./slot.js";
import { t } from "./text.js";

export function createGate(name) {
  const heading = h("h2", { id: `gate-${name}`, tabindex: -1 }, t(name));
  const [badge, use, outlet] = [h("span", { role: "status" }), h("span.hint.gate-use"), h("div.outlet")];
  const [note, list, queue] = [h("p.gate-note.outlet"), h("ol.gate-slots"), h("div.gate-queue.hint.outlet")];
  const alarm = h("div.gate-alarm.bad.cockpit-live", { role: "alert", hidden: true });
  const slots = [];
  let gate = {};
  let waiting = [];

  const toggle = h("button.small", {
    hidden: true,
    "aria-describedby": heading.id,
    // The label follows the state, so the second half of a double click would undo the first.
    onclick: ({ detail }) => detail > 1 || attempt(toggle, outlet, () => order(isPaused() ? "resume" : "pause", name)),
  });
  const isPaused = () => gate.state === "paused";
  const element = h(
    "section.card.gate",
    { "aria-labelledby": heading.id, "data-gate": name },
    h("div.row", heading, badge, use, toggle),
    outlet,
    list,
    note,
    queue,
  );

  function showAlarm({ state, reason, node }) {
    if (alarm.contains(document.activeElement)) heading.focus();
    alarm.hidden = TONES[state] !== "bad";
    if (alarm.hidden) return fill(alarm);
    const advice = session.operator
      ? [h("p", t(`${state}${node ? "Node" : ""}Remedy`)), h("p.hint", t("serverSays"), " ", h("span", { lang: "en" }, reason))]
      : h("p", t("askOperator"));
    const action = session.operator && state === "disabled" && recovery(name, node);
    fill(alarm, icon("alert"), h("div", h("h2", t(`${name}_${state}`), node && t("onNode", { node })), advice, action));
  }

  function showQueue() {
    const known = gate.waiting ? waiting : [];
    const others = gate.waiting - known.reduce((sum, { count }) => sum + count, 0);
    const line = (who, count, why) => h("li", h("strong", who), " ", t("waits", { count }), " ", t(`why_${why}`));
    const lines = known.map(({ owner, count, why }) => line(owner, count, why));
    if (others > 0) lines.push(line(t("others"), others, gate.state === "open" ? "turn" : "closed"));
    fill(queue, lines.length ? h("ul", { "aria-label": t("queue") }, lines) : gate.state === "open" && t("nobodyWaits"));
  }

  function showState(next) {
    const { state, reason } = next;
    const changed = state !== gate.state || reason !== gate.reason || board.node !== gate.node;
    gate = { ...next, node: board.node };
    while (slots.length < gate.limit) slots.push(createSlot(slots.length + 1));
    slots.length = gate.limit;
    if (list.children.length !== gate.limit) fill(list, slots.map((slot) => slot.element));
    fill(use, t("inUse", { active: number(gate.active), limit: number(gate.limit) }));
    showQueue();
    if (!changed) return;
    set(element, { "data-gate-state": state });
    fill(set(badge, { class: `badge ${TONES[state]}` }), t(state));
    fill(note, TONES[state] === "warn" && t(`${state}Means`));
    showAlarm(gate);
    set(toggle, { hidden: !session.operator || !(state === "open" || isPaused()) });
    fill(toggle, t(isPaused() ? "resume" : "pause")).classList.toggle("primary", isPaused());
  }

  function showSlots(sample) {
    sample.slots.forEach((slot, index) => slots[index]?.show(slot));
    if (JSON.stringify(sample.waiting) === JSON.stringify(waiting)) return;
    waiting = sample.waiting;
    showQueue();
  }

  return { name, element, alarm, showState, showSlots, tick: (now) => slots.forEach((slot) => slot.tick(now)) };
}
