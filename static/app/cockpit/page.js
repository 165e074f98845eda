// The cockpit: the gates as their slots, recent activity, the confinement, and the jobs.

import { session } from "../core/api.js";
import { board } from "../core/board.js";
import { h } from "../core/dom.js";
import { createActivity } from "./activity.js";
import { createConfinement } from "./confinement.js";
import { createGate } from "./gate.js";
import { createJobs } from "./jobs/list.js";
import { t } from "./text.js";

const TICK_MS = 250;

export function create() {
  const gates = ["export", "compare"].map(createGate);
  const [activity, confinement, jobs] = [createActivity(), createConfinement(), createJobs()];
  let ticking = null;
  let serverAhead = 0; // Of the page's own stopwatch, which no setting of the clock can move.

  const tick = () => board.status === "live" && gates.forEach((gate) => gate.tick(performance.now() + serverAhead));
  const listen = (on) => board.status === "live" && board.call("board.telemetry", { on }).catch(() => {});

  function catchUp() {
    listen(ticking !== null);
    if (!ticking || board.status !== "live") return;
    activity.load();
    confinement.load();
  }

  board.on("status", catchUp);
  board.on("gates", (all) => gates.forEach((gate) => gate.showState(all[gate.name])));
  board.on("telemetry", (sample) => {
    serverAhead = Date.parse(sample.now) - performance.now();
    gates.forEach((gate) => gate.showSlots(sample[gate.name]));
    tick();
  });
  if (board.gates) gates.forEach((gate) => gate.showState(board.gates[gate.name]));

  const element = h(
    "div.stack.cockpit",
    h("header", h("h1", t("title")), h("p.muted", t(session.operator ? "forOperator" : "forUser"))),
    gates.map((gate) => gate.alarm),
    h("div.cockpit-gates.cockpit-live", gates.map((gate) => gate.element)),
    activity.element,
    confinement.element,
    jobs.element,
  );
  return {
    element,
    show(parameters) {
      jobs.show(parameters);
      if (ticking) return;
      ticking = setInterval(tick, TICK_MS);
      catchUp();
    },
    hide() {
      clearInterval(ticking);
      ticking = null;
      listen(false);
      activity.rest();
      jobs.hide();
    },
  };
}
