// One node: whether it is heard from, its gates, and what to do about one that is not.

import { call } from "../../core/api.js";
import { fill, h, set } from "../../core/dom.js";
import { clock, isToday, moment } from "../../core/format.js";
import { attempt, confirm } from "../../core/widgets.js";
import { offer } from "../jobs/actions.js";
import { GATES } from "../orders.js";
import { createNodeGate, refiller } from "./gate.js";
import { t } from "./text.js";

const TONES = { serving: "good", silent: "bad", stopped: "plain", retired: "warn" };

export function createRow(node) {
  const title = h("h3", { id: `node-${node}`, tabindex: -1 }, node);
  const [badge, version, heard, advice, outlet] = [h("span"), h("span"), h("span"), h("p"), h("div.outlet")];
  const button = h("button.small", { "aria-describedby": title.id, onclick: () => attempt(button, outlet, retire) }, t("retire"));
  const absence = h("div.node-absence", h("div.row", advice, button), outlet);
  const gates = GATES.map((gate) => createNodeGate(gate, node, title));
  const element = h(
    "li.node",
    { "data-node": node },
    h("div", h("div.row", title, badge), h("p.hint", heard, " · ", version)),
    gates.map((gate) => gate.element),
    absence,
  );

  async function retire() {
    if (await confirm(t("retireTitle", { node }), t("retireMeans"), t("retireYes"))) await call("POST", `api/nodes/${node}/retire`);
  }

  const showVersion = refiller(version, (number) => t("version", { number }));
  const showHeard = refiller(heard, (at) => t("heard", { at: (isToday(at) ? clock : moment)(at) }));
  const showState = refiller(badge, (state) => {
    set(element, { "data-node-state": state });
    offer(absence, state !== "serving", title);
    fill(advice, state !== "serving" && t(`${state}Means`));
    fill(outlet);
    return h(`span.badge.${TONES[state]}`, t(state));
  });

  function show(report) {
    showState(report.state);
    showVersion(report.version);
    showHeard(report.seen_at);
    gates.forEach((gate) => gate.show(report.gates[gate.name], report.state === "serving"));
  }
  return { element, show };
}
