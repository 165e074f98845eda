// The nodes, for an operator whose server shares its database. Rows are kept and refilled.

import { h } from "../../core/dom.js";
import { attempt } from "../../core/widgets.js";
import { GATES, order } from "../orders.js";
import { t as gateText } from "../text.js";
import { figures, refiller } from "./gate.js";
import { createRow } from "./row.js";
import { t } from "./text.js";

export function createNodes() {
  const heading = h("h2", { id: "nodes", tabindex: -1 }, t("nodes"));
  const [badge, list] = [h("span", { role: "status" }), h("ul")];
  const totals = GATES.map(createTotal);
  const element = h(
    "section.card.nodes.cockpit-live",
    { "aria-labelledby": heading.id },
    h("div.node.nodes-all", h("div.row", heading, badge), totals.map((total) => total.element)),
    list,
  );
  const rows = new Map();
  const showCount = refiller(badge, (count) => {
    const tone = count.silent ? "bad" : count.serving < count.all ? "plain" : "good";
    return h(`span.badge.${tone}`, t("count", count));
  });

  function show(nodes) {
    for (const [name, row] of rows) {
      if (nodes.some((node) => node.name === name)) continue;
      if (row.element.contains(document.activeElement)) heading.focus({ preventScroll: true });
      row.element.remove();
      rows.delete(name);
    }
    nodes.forEach((node, place) => {
      if (!rows.has(node.name)) {
        rows.set(node.name, createRow(node.name));
        list.insertBefore(rows.get(node.name).element, list.children[place] ?? null);
      }
      rows.get(node.name).show(node);
    });
    const [serving, silent] = ["serving", "silent"].map((state) => nodes.filter((node) => node.state === state));
    showCount({ serving: serving.length, silent: silent.length, all: nodes.length });
    totals.forEach((total) => total.show(serving));
  }
  return { element, show };
}

/** Some nodes may be paused and others not, so both orders are always offered. */
function createTotal(gate) {
  const [use, outlet] = [h("span.hint"), h("div.outlet")];
  const buttons = ["pause", "resume"].map((action) => {
    const onclick = () => attempt(button, outlet, () => order(action, gate));
    const button = h("button.small", { onclick }, t(`${action}All`));
    return button;
  });
  const title = h("h3", { id: `nodes-${gate}` }, gateText(gate));
  const element = h(
    "div.node-gate",
    { role: "group", "aria-labelledby": title.id, "data-all-gates": gate },
    h("div.row", title, use),
    h("div.row", buttons),
    outlet,
  );
  const showUse = refiller(use, figures);
  function show(serving) {
    const sum = (figure) => serving.reduce((total, node) => total + node.gates[gate][figure], 0);
    showUse({ active: sum("active"), limit: sum("limit"), refused: sum("refused") });
  }
  return { element, show };
}
