// An operator's orders to a gate. Behind a load balancer any node may answer, so `node` is named.

import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { attempt, confirm } from "../core/widgets.js";
import { t } from "./text.js";

export const GATES = ["export", "compare"];
export const TONES = { open: "good", paused: "warn", stopping: "warn", disabled: "bad", unavailable: "bad" };

export const order = (action, gate, node) => call("POST", `api/gates/${gate}/${action}`, { query: { node } });

export function recovery(gate, node, selector = "button.danger") {
  const refusal = h("div.outlet");
  const button = h(selector, { onclick: recover }, t("recover"));
  async function recover() {
    if (!(await confirm(t(node ? "recoverOnTitle" : "recoverTitle", { node }), t("recoverMeans"), t("recover")))) return;
    await attempt(button, refusal, () =>
      order("recover", gate, node).catch((problem) => {
        if (!problem.pids) throw problem;
        fill(refusal, h("strong", t("stillAlive", { pids: problem.pids.join(", ") })));
      }),
    );
  }
  return [refusal, h("div", button)];
}
