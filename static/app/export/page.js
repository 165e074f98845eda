// The export page: a document and its options on one side, and the PDF on the other.

import { pageName, remember } from "../core/address.js";
import { request } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { history } from "../core/history.js";
import { keep, recall } from "../core/tab-memory.js";
import { attempt } from "../core/widgets.js";
import { createFiles } from "./files.js";
import { createOptions } from "./options.js";
import { createPaste } from "./paste.js";
import { createResult } from "./result.js";
import { Unfit } from "./selection.js";
import { t } from "./text.js";

const refusal = (reason) => h("div.notice.bad", { role: "alert" }, reason);

export function create() {
  const [sourceOutlet, outlet, extra] = [h("div.outlet"), h("div.outlet"), h("div")];
  const complain = (unfit) => fill(sourceOutlet, unfit && refusal(unfit.reason));
  const sources = { files: createFiles(complain), paste: createPaste() };
  const [options, result] = [createOptions(), createResult(noteOpen)];
  const earlier = history({ kind: "export", describe, open: reopen });
  const button = h("button.primary", { onclick: ignoreSecondClick }, t("export"));
  const sample = h("button", { type: "button", onclick: trySample }, t("sample"));
  const radios = {};
  let source;

  function tab(name) {
    radios[name] = h("input.visually-hidden", { type: "radio", name: "source", value: name, onchange: () => use(name) });
    return h("label", radios[name], t(`${name}Tab`));
  }

  function use(name) {
    source = sources[name];
    radios[name].checked = true;
    keep("source", name);
    Object.values(sources).forEach((each) => set(each.element, { hidden: each !== source }));
    fill(extra, source.extra);
    complain(null);
  }

  function trySample(event) {
    if (event.detail < 2) start(chooseSample);
  }

  async function chooseSample() {
    const file = await (await request("GET", "static/samples/page.html")).blob();
    use("files");
    sources.files.offer([{ path: `${t("sampleName")}.html`, file }]);
  }

  function start(prepare) {
    return attempt(button, outlet, async () => {
      complain(null);
      await prepare?.();
      await send().catch(explainRefusal);
    });
  }

  async function send() {
    const { name, asRequest, isWithheld } = await source.read();
    await result.run(asRequest(options.read(name)), isWithheld);
  }

  function explainRefusal(problem) {
    if (problem instanceof Unfit) {
      complain(problem);
      return source.focus();
    }
    const rule = options.blame(problem);
    if (!rule) throw problem;
    fill(outlet, refusal(rule));
  }

  async function reopen(job) {
    await result.open(job.id);
    result.element.focus({ preventScroll: true });
    result.reveal();
  }

  function noteOpen(job) {
    earlier.mark(job);
    if (pageName() === "export") remember({ job });
  }

  function onsubmit(event) {
    event.preventDefault();
    start();
  }

  const tabs = h("div.export-tabs", { role: "radiogroup", "aria-label": t("source") }, Object.keys(sources).map(tab));
  const form = h(
    "form.card.stack.export-form",
    { onsubmit, novalidate: true, ondragenter: (event) => event.dataTransfer.types.includes("Files") && use("files") },
    h("div.row.apart", tabs, extra),
    Object.values(sources).map(({ element }) => element),
    sourceOutlet,
    options.element,
    outlet,
    h("div.row.export-actions", button, sample),
  );
  use(recall("source") ?? "files");

  return {
    element: h(
      "div.stack",
      h("header", h("h1", t("title")), h("p.muted", t("lead"))),
      h("div.export-layout", form, result.element, earlier.element),
    ),
    show(parameters) {
      earlier.refresh();
      const job = parameters.get("job");
      if (job) result.open(job).then(result.reveal);
      else remember({ job: result.id() });
    },
  };
}

/** A refusal can be back before the second half of a double click. */
function ignoreSecondClick(event) {
  if (event.detail > 1) event.preventDefault();
}

function describe({ details }) {
  const count = details.warnings?.length;
  return [details.label, count > 0 && h("span.badge.warn", t("warnings", { count }))];
}
