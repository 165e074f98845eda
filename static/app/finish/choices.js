// The steps as a list to tick. A ticked one shows its fields, and one that cannot be had with another says why.

import { fill, h, set } from "../core/dom.js";
import { asLine } from "../core/file-names.js";
import { optionLabel } from "../core/option-names.js";
import { Unfit } from "../core/unfit.js";
import { createField, wording } from "./fields.js";
import { CONFLICTS, Mistake, NEED_3B, STEPS } from "./steps.js";
import { t } from "./text.js";

let notes = 0;

/** `offered` names the steps in the order in which they are shown. Each has the names of its fields, or null for all. */
export function createChoices(offered) {
  const rows = new Map(Object.entries(offered).map(([op, names]) => [op, createRow(op, names)]));
  const element = h("div.finish", { onchange: update }, [...rows.values()].map((row) => row.element));
  const has = (op) => Boolean(rows.get(op)?.tick.checked);

  function update() {
    for (const [op, row] of rows) {
      const excludes = (pair) => pair.includes(op) && pair.some((other) => other !== op && has(other));
      row.show(Object.keys(CONFLICTS).find((reason) => excludes(CONFLICTS[reason])));
    }
    limitLevel(rows.get("pdfa").fields.level.input, NEED_3B.some(has));
  }

  /** Takes a step off the list, or puts it back unticked. */
  function offer(op, isOffered) {
    const row = rows.get(op);
    row.element.hidden = !isOffered;
    row.tick.checked &&= isOffered;
    update();
  }

  /** Gives the `steps`, and the `assets` that they name as `{path, file}`. Throws Unfit. */
  function read() {
    const assets = [];
    function send(file) {
      let path = asLine(file.name, 200).replaceAll('"', "'").normalize(); // A form would escape a quotation mark.
      while (assets.some((asset) => asset.path === path)) path = `_${path}`;
      assets.push({ path, file });
      return path;
    }
    element.querySelectorAll("[aria-invalid]").forEach((input) => set(input, { "aria-invalid": null }));
    return { steps: Object.keys(STEPS).filter(has).flatMap((op) => rows.get(op).read(send)), assets };
  }

  /** If the server refused one of the fields, goes to it and gives what to say. */
  function blame(problem) {
    const [, op, name] = /finish\.\d+\.(\w+)\.(\w+)/.exec(problem.errors?.[0]?.field) ?? [];
    return rows.get(op)?.fields[name] ? rows.get(op).point(name) : null;
  }

  update();
  return { element, has, offer, read, blame, focus: () => element.querySelector(":not([hidden]) > label > :enabled").focus() };
}

function createRow(op, names) {
  const { fields: specs = {}, steps = (values) => [values] } = STEPS[op];
  const fields = Object.fromEntries((names ?? Object.keys(specs)).map((name) => [name, createField(op, name, specs[name])]));
  const note = h("p.hint.outlet", { id: `finish-note-${++notes}` });
  const tick = h("input", { type: "checkbox", name: op, "aria-describedby": note.id });
  const label = optionLabel.has(op) ? optionLabel(op) : t(op);
  const group = h("div.finish-fields.outlet", { role: "group", "aria-label": label }, Object.values(fields).map(({ element }) => element));
  const element = h("div.finish-step", h("label.export-tick", tick, label), note, group);

  function entered() {
    const all = Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.read()]));
    return Object.entries(all).filter(([name]) => specs[name].when?.(all) ?? true);
  }

  function show(conflict) {
    const asked = new Map(entered());
    tick.disabled = Boolean(conflict);
    group.hidden = !tick.checked;
    fill(note, conflict ? t(conflict) : tick.checked && t.has(`${op}_means`) && t(`${op}_means`));
    for (const [name, field] of Object.entries(fields)) field.element.hidden = !asked.has(name);
  }

  function point(name) {
    set(fields[name].input, { "aria-invalid": true }).focus();
    return wording(op, name, "_rule");
  }

  function read(send) {
    try {
      const values = entered();
      const [missing] = values.find(([name, value]) => specs[name].required && value === undefined) ?? [];
      if (missing) throw new Mistake(missing);
      return steps(Object.fromEntries(values.filter(([, value]) => value !== undefined)), send).map((step) => ({ op, ...step }));
    } catch (mistake) {
      if (!(mistake instanceof Mistake)) throw mistake;
      throw new Unfit(point(mistake.field));
    }
  }

  return { element, tick, fields, show, point, read };
}

/** The version that was chosen comes back when the limit is lifted. */
function limitLevel(select, needs3b) {
  if (select.disabled === needs3b) return;
  if (needs3b) select.dataset.chosen = select.value;
  select.value = needs3b ? "3b" : select.dataset.chosen;
  select.disabled = needs3b;
}
