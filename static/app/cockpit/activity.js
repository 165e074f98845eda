// Recent activity. The whole span is asked for once; after that, events prompt a look at its end.

import { board } from "../core/board.js";
import { fill, h } from "../core/dom.js";
import { explain } from "../core/problems.js";
import { durationChart, outcomeChart } from "./charts.js";
import { GATES } from "./orders.js";
import { t } from "./text.js";

const SPANS = { minutes: { step: 10, count: 60 }, hour: { step: 60, count: 60 }, day: { step: 1800, count: 48 } };
const PAUSE_MS = 500;
const QUIET = { succeeded: 0, failed: 0, cancelled: 0, blocked: 0, refused: 0 };

export function createActivity() {
  const [charts, outlet] = [h("div.activity-charts.cockpit-live"), h("div.outlet")];
  const options = Object.keys(SPANS).map((value) => h("option", { value }, t(value)));
  const choice = h("select", { "aria-label": t("span"), value: "hour", onchange: load }, options);
  let series = null; // Null while nobody looks. Periods are keyed by their start, in server time.
  let rolling;

  function load() {
    rest();
    series = { ...SPANS[choice.value], ...Object.fromEntries(GATES.map((gate) => [gate, new Map()])), askedAt: null };
    update();
  }

  function rest() {
    clearTimeout(rolling);
    series = null;
  }

  /** One request at a time, and a pause after it, however many events come. */
  async function update() {
    const mine = series;
    if (!mine) return;
    mine.isBehind = true;
    if (mine.isAsking) return;
    mine.isAsking = true;
    try {
      while (mine.isBehind && mine === series) {
        mine.isBehind = false;
        await ask(mine);
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
    } catch (problem) {
      if (problem.code !== "unreachable") fill(outlet, explain(problem));
    }
    mine.isAsking = false;
  }

  async function ask(mine) {
    const [askedAt, stepMs] = [performance.now(), mine.step * 1000];
    const missed = mine.askedAt === null ? Infinity : Math.ceil((askedAt - mine.askedAt) / stepMs) + 1;
    const reply = await board.call("board.activity", { step: mine.step, count: Math.min(mine.count, missed) });
    if (mine !== series) return;
    for (const gate of GATES) {
      reply[gate].forEach((period, index) => mine[gate].set(Date.parse(reply.start) + index * stepMs, period));
    }
    mine.askedAt = askedAt;
    fill(outlet);
    draw(Date.parse(reply.now) - performance.now());
  }

  function draw(serverAhead) {
    clearTimeout(rolling);
    if (board.status !== "live") return;
    const [now, stepMs] = [performance.now() + serverAhead, series.step * 1000];
    const first = now - (now % stepMs) - (series.count - 1) * stepMs;
    const starts = Array.from({ length: series.count }, (_, index) => first + index * stepMs);
    const groups = GATES.map((gate) => {
      for (const at of series[gate].keys()) if (at < first) series[gate].delete(at);
      const periods = starts.map((at) => ({ at, ...QUIET, ...series[gate].get(at) }));
      const ago = t(`${choice.value}Ago`);
      return h("div.activity-gate", { "data-activity": gate }, outcomeChart(gate, periods, ago), durationChart(gate, periods, ago));
    });
    fill(charts, groups);
    rolling = setTimeout(() => draw(serverAhead), stepMs - (now % stepMs));
  }

  let refusals = null;
  board.on("job", ({ job }) => job.ended_at && update());
  board.on("gates", (gates) => {
    const before = refusals;
    refusals = GATES.reduce((sum, name) => sum + gates[name].refused, 0);
    if (refusals !== before) update();
  });

  const heading = h("h2", { id: "activity" }, t("activity"));
  const note = h("p.hint.outlet");
  const element = h("section.card.activity", { "aria-labelledby": heading.id }, h("div.row.apart", heading, choice), outlet, charts, note);
  return { element, note, load, rest };
}
