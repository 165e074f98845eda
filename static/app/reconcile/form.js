// The files and the tolerance of a run, and their way to the server.

import { t as compareText } from "../compare/text.js";
import { fill, h, set } from "../core/dom.js";
import { attempt, field } from "../core/widgets.js";
import { chooser } from "./chooser.js";
import { t } from "./form-text.js";
import { refusalNotice } from "./refusal.js";
import { Unfit, pack, sampleMonth, send } from "./sender.js";

const FIGURES = { price_tolerance: /^(100|\d{1,2}([.,]\d{1,4})?)\s*%?$/, tolerance_limit: /^\d{1,12}([.,]\d{1,2})?$/ };

/** `onstart(id)` is called when the server has made a job of the files. */
export function runForm(onstart) {
  let named = null; // The columns that the user has named, and the file that they are of.
  let sending = null;

  const outlet = h("div.outlet");
  const files = chooser(() => [fill(outlet), showColumns()]);
  const figures = Object.keys(FIGURES).map(figureField);
  const go = h("button.primary", t("start"));
  const sample = h("button", { type: "button", onclick: () => start(sample, sampleMonth) }, t("sample"));
  const forget = h("button.small", { type: "button", onclick: forgetColumns }, compareText("forgetColumns"));
  const keptColumns = h("p.row.hint", { hidden: true }, compareText("columnsKept"), forget);
  const [bar, share] = [h("progress", { max: 100, "aria-label": t("sendingName") }), h("span.hint")];
  const stop = h("button.small", { type: "button", onclick: () => sending.abort() }, t("stop"));
  const progress = h("div.month-sending", { hidden: true }, share, bar, stop);
  const element = h(
    "form.card.stack.month-form",
    { novalidate: true, onsubmit },
    files.element,
    keptColumns,
    h("div.month-boxes.month-optional", figures.map((figure) => figure.element)),
    outlet,
    h("div.row", go, sample, progress),
  );

  function onsubmit(event) {
    event.preventDefault();
    start(go, chosen);
  }

  async function chosen() {
    const parcel = await pack(await files.entries());
    files.complain(null);
    const wrong = figures.filter((figure) => !figure.check());
    if (wrong.length) return wrong[0].input.focus();
    return [parcel, { ...Object.fromEntries(figures.map(({ input }) => [input.name, input.value.trim()])), columns: columns() }];
  }

  /** `prepare()` promises the files and the choices, or nothing if it has said what is wrong. */
  function start(button, prepare) {
    if (sending) return;
    sending = new AbortController();
    return attempt(button, outlet, async () => {
      try {
        const run = await prepare();
        if (!run) return;
        onprogress(0);
        progress.hidden = false;
        await onstart(await send(...run, { signal: sending.signal, onprogress }));
      } catch (problem) {
        if (problem instanceof Unfit) files.complain(problem.role, problem.phrase);
        else if (!sending.signal.aborted) fill(outlet, refusalNotice(problem)).scrollIntoView({ block: "nearest" });
      } finally {
        if (document.activeElement === stop) button.focus();
        [sending, progress.hidden] = [null, true];
      }
    });
  }

  function onprogress(sent) {
    bar.value = Math.floor(100 * sent);
    fill(share, t("sending", { percent: bar.value }));
  }

  const columns = () => (named?.file === files.orders() ? named?.columns : undefined);
  const showColumns = () => (keptColumns.hidden = !Object.keys(columns() ?? {}).length);

  function forgetColumns() {
    named = null;
    showColumns();
    go.focus();
  }

  function startWith(chosenColumns) {
    named = { file: files.orders(), columns: chosenColumns };
    showColumns();
    return start(go, chosen);
  }

  return { element, columns, startWith, hasOrders: () => Boolean(files.orders()) };
}

function figureField(name) {
  const input = h("input", { name, inputmode: "decimal", autocomplete: "off", placeholder: t("none"), oninput: () => input.ariaInvalid && check() });
  const complaint = h("div.outlet");
  function check() {
    const isRight = !input.value.trim() || FIGURES[name].test(input.value.trim());
    set(input, { "aria-invalid": !isRight || null });
    if (isRight || !complaint.firstChild) fill(complaint, !isRight && h("p.notice.bad", { role: "alert" }, t(`${name}Wrong`)));
    return isRight;
  }
  return { input, check, element: h("div.month-box", field(t(name), input, t(`${name}Means`)), complaint) };
}
