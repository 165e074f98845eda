// The documents, with what needs attention first. The counts filter them, and the arrow keys move among them.

import { isZero } from "../compare/money.js";
import { pager } from "../compare/pager.js";
import { STEPS } from "../compare/table.js";
import { fill, h, set } from "../core/dom.js";
import { number } from "../core/format.js";
import { fileCell, joined, sum, supplierCell } from "./cells.js";
import { DECISIONS, TONES, decisionBadge, decisionName, meaningOf, reasonTitle, reasonsOf } from "./decisions.js";
import { t } from "./text.js";

const rank = ({ decision }) => DECISIONS.indexOf(decision);
const byAttention = (one, other) => rank(one) - rank(other) || (other.at_stake ?? 0) - (one.at_stake ?? 0) || one.id - other.id;
const titlesOf = (shown) => joined([...new Set(reasonsOf(shown).map(({ code }) => code))].map(reasonTitle));
const wordsOf = ({ file, supplier, number: own, amount_due, orders }) => [file, supplier, own, amount_due, ...orders].join(" ").toLowerCase();

/** `open(id)` is called for the row that is chosen. */
export function documentTable(open) {
  let [all, found, decision, wanted] = [[], [], null, []];
  let [buttons, current] = [new Map(), null]; // By id, the rows on show, and the one that the Tab key stops at.
  const filters = [null, ...DECISIONS].map(filterButton);
  const finder = h("input", { type: "search", "aria-label": t("search"), placeholder: t("searchExample"), oninput });
  const tally = h("span.visually-hidden", { role: "status" });
  const body = h("tbody", { onkeydown });
  const pages = pager(draw);
  const headings = [
    ["decision", "file", "supplier", "why"].map((name) => h(`th.month-${name}`, t(name))),
    ["amount_due", "at_stake"].map((name) => h("th.numeric.month-sum", t(name))),
  ];
  const element = h(
    "section.card.compare-list",
    h("div.row.apart", h("div.row", h("h2", t("documents")), tally), finder),
    h("div.month-filters", { role: "group", "aria-label": t("filter") }, filters.map(({ button }) => button)),
    h("table.month-table.month-rows.compare-rows", h("thead", h("tr", headings)), body),
    pages.element,
  );

  function filterButton(value) {
    const count = h("strong");
    function onclick() {
      decision = decision === value ? null : value;
      list();
    }
    const name = h("span", count, " ", value ? decisionName(value) : t("all"));
    const button = h(`button.${TONES[value] ?? "plain"}`, { "data-filter": value ?? "all", onclick }, name, " ", value && h("small", meaningOf(value)));
    return { value, button, count };
  }

  function oninput() {
    wanted = finder.value.toLowerCase().split(/\s+/).filter(Boolean);
    list();
  }

  function list(at = 0) {
    found = all.filter((each) => (!decision || each.decision === decision) && wanted.every((word) => wordsOf(each).includes(word)));
    for (const { value, button } of filters) set(button, { "aria-pressed": value === decision });
    fill(tally, t("found", { count: found.length }));
    pages.show(found, within(at));
  }

  const within = (at) => Math.max(0, Math.min(at, found.length - 1));
  const placeOf = (id) => found.findIndex((each) => each.id === id);

  function draw(part) {
    buttons = new Map();
    fill(body, part.length ? part.map(line) : h("tr", h("td.muted", { colspan: 6 }, t("noneFound"))));
    if (part.length) stopAt(buttons.has(current) ? current : part[0].id);
  }

  function line(shown) {
    const { id, currency, at_stake } = shown;
    const button = h("button.compare-key", { tabindex: -1, "aria-haspopup": "dialog" });
    buttons.set(id, button);
    function onclick() {
      if (!getSelection().isCollapsed && document.activeElement !== button) return; // Its text is being copied.
      stopAt(id).focus({ preventScroll: true });
      open(id);
    }
    const hasStake = at_stake && !isZero(at_stake);
    return h(
      "tr",
      { "data-document": id, "data-decision": shown.decision, onclick },
      h("td.month-decision", decisionBadge(shown.decision), shown.overruled && h("div.hint", t("overruled"))),
      h("th", { scope: "row" }, fileCell(shown, (name) => fill(button, name))),
      h("td.month-supplier", supplierCell(shown)),
      h("td.month-why", titlesOf(shown), shown.overruled && h("span.hint.compare-about", shown.overruled.by, ": ", shown.overruled.reason)),
      h("td.numeric.month-sum", sum(shown.amount_due, currency)),
      h("td.numeric.month-sum.month-stake", { "data-label": hasStake ? t("at_stake") : null }, hasStake && sum(at_stake, currency)),
    );
  }

  function stopAt(id) {
    if (buttons.has(current)) buttons.get(current).tabIndex = -1;
    return set(buttons.get((current = id)), { tabindex: 0 });
  }

  function focusAt(at) {
    if (!found.length) return filters.find(({ value }) => value === decision).button.focus();
    const { id } = found[within(at)];
    if (!buttons.has(id)) pages.show(found, within(at));
    stopAt(id).focus({ preventScroll: true });
    buttons.get(id).closest("tr").scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    focusAt(placeOf(current) + STEPS[event.key]);
  }

  /** The filter, the search and the page stay as they were. */
  function show({ documents, counts }) {
    const [id, at, hadFocus] = [current, placeOf(current), body.contains(document.activeElement)];
    all = documents.toSorted(byAttention);
    for (const { value, button, count } of filters) {
      const many = counts[value ?? "documents"] ?? 0;
      fill(count, number(many));
      button.classList.toggle("month-none", many === 0);
    }
    list(at);
    if (hadFocus) focus(id, at);
  }

  /** If the filter no longer lets the document through, the focus goes to the one that now stands at `otherwise`. */
  function focus(id, otherwise) {
    focusAt(placeOf(id) >= 0 ? placeOf(id) : otherwise);
  }

  return { element, show, focus, listed: () => found.map(({ id }) => id) };
}
