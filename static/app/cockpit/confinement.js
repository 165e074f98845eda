// Which layers of confinement the server found to hold when it started.

import { call } from "../core/api.js";
import { board } from "../core/board.js";
import { fill, h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { explain } from "../core/problems.js";
import { icon } from "../core/widgets.js";
import { t as gateText } from "./text.js";

const t = texts({
  title: ["Confinement", "Isolering"],
  count: [({ active, all }) => `${active} of ${all} layers active`, ({ active, all }) => `${active} av ${all} lag er aktive`],
  tried: [
    "Documents are opened in separate, restricted processes. The server tried each layer when it started.",
    "Dokumenter åpnes i egne, begrensede prosesser. Serveren prøvde hvert lag da den startet.",
  ],
  active: ["Active:", "Aktivt:"],
  inactive: ["Not active:", "Ikke aktivt:"],
  browser: ["The browser starts and prints a trial page", "Nettleseren starter og skriver ut en prøveside"],
  browser_network_cut: ["A page cannot open connections", "En side kan ikke åpne forbindelser"],
  browser_network_namespace: ["The browser is cut off from the network by the system", "Systemet stenger nettleseren ute fra nettverket"],
  browser_sandbox: ["Pages run in Chromium's own sandbox", "Sider kjører i Chromiums egen sandkasse"],
  subreaper: ["No process can slip away from its job", "Ingen prosess kan stikke av fra jobben sin"],
  parser_memory_limit: ["The invoice reader has a fixed memory limit", "Fakturaleseren har en fast minnegrense"],
  parser_no_files: ["The invoice reader cannot open files", "Fakturaleseren kan ikke åpne filer"],
  parser_no_network: ["The invoice reader cannot use the network", "Fakturaleseren kan ikke bruke nettverket"],
  parser_seccomp: ["The invoice reader's system calls are filtered (seccomp)", "Fakturaleserens systemkall filtreres (seccomp)"],
  parser_landlock: ["A second lock keeps the invoice reader from files (Landlock)", "En ekstra lås holder fakturaleseren unna filer (Landlock)"],
});

export function createConfinement() {
  const [badge, body] = [h("span"), h("div.stack")];
  const element = h("details.card.confinement", h("summary", h("h2", t("title")), badge), body);

  async function load() {
    try {
      const { node, confinement } = await call("GET", "api/status");
      const layers = Object.entries(confinement);
      const [active, all] = [layers.filter(([, layer]) => layer.active).length, layers.length];
      fill(badge, h(`span.badge.${active === all ? "good" : "warn"}`, t("count", { active, all }), board.nodes && gateText("onNode", { node })));
      fill(body, h("p.hint", t("tried")), h("ul", layers.map(layer)));
    } catch (problem) {
      fill(badge);
      fill(body, explain(problem));
    }
  }
  return { element, load };
}

function layer([name, { active, reason }]) {
  const state = active ? h("span.visually-hidden", t("active")) : h("strong", t("inactive"));
  return h(
    `li.${active ? "good" : "warn"}`,
    { "data-layer": name },
    icon(active ? "check" : "alert"),
    h("div", h("p", state, " ", t.has(name) ? t(name) : name), reason && h("p.hint", { lang: "en" }, reason)),
  );
}
