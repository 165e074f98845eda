// The export page: a document and its options on one side, and the PDF or the picture on the other.

import { request } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { keep, recall } from "../core/tab-memory.js";
import { Unfit } from "../core/unfit.js";
import { createChoices } from "../finish/choices.js";
import { createData } from "./data.js";
import { createFiles } from "./files.js";
import { createOptions } from "./options.js";
import { createPaste } from "./paste.js";
import { t } from "./text.js";
import { createUrl } from "./url.js";
import { createWebhook } from "./webhook.js";
import { createWorkspace, refusal } from "./workspace.js";

const MARK = ["text", "position"];
const CHOICES = { factur_x: [], pdfa: null, pdfua: null, stamp: MARK, watermark: MARK, encrypt: ["user_password"] };
const STANDARDS = ["factur_x", "pdfa", "pdfua"];

export function create() {
  const [sourceOutlet, extra] = [h("div.outlet"), h("div")];
  const complain = (unfit) => fill(sourceOutlet, unfit && refusal(unfit.reason));
  const data = createData(complain, showWhatApplies);
  const sources = { files: createFiles(complain, showWhatApplies), url: createUrl(), paste: createPaste(), data };
  const webhook = createWebhook();
  const options = createOptions(showWhatApplies, webhook.element);
  const choices = createChoices(CHOICES);
  const finishing = h("fieldset.export-group", { onchange: showWhatApplies }, h("legend", t("finishing")), choices.element);
  const blame = (problem) => options.blame(problem) ?? choices.blame(problem) ?? webhook.blame(problem) ?? source.blame?.(problem);
  const workspace = createWorkspace({ page: "export", kinds: ["export", "screenshot", "office"], path: "api/exports", words: t, blame });
  const sample = h("button", { type: "button", onclick: (event) => event.detail < 2 && workspace.start(trySample) }, t("sample"));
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
    workspace.clearRefusal();
    source.prepare?.();
    showWhatApplies();
  }

  function showWhatApplies() {
    options.showFor(source.describeChoice?.());
    finishing.hidden = options.format() !== "pdf";
    workspace.labelButton(t(finishing.hidden ? "submitPicture" : "submit"));
    choices.offer("factur_x", source === data && data.template() === "invoice");
    data.keepApart(choices.has("factur_x"));
  }

  async function trySample() {
    const fetched = async (name) => (await request("GET", `static/samples/${name}`)).blob();
    if (source === data) {
      await data.offer([{ path: `${t("sampleName")}.json`, file: await fetched("invoice-data.json") }], "invoice");
    } else {
      const file = await fetched("page.html");
      use("files");
      sources.files.offer([{ path: `${t("sampleName")}.html`, file }]);
    }
    await send();
  }

  async function send() {
    complain(null);
    let chosen;
    try {
      chosen = await source.read();
    } catch (unfit) {
      if (!(unfit instanceof Unfit)) throw unfit;
      complain(unfit);
      return source.focus();
    }
    const { name, ending, steps = [], asRequest, isWithheld } = chosen;
    const [sender, allSteps] = [source, finishing.hidden ? [] : [...steps, ...choices.read().steps]];
    const sent = asRequest({ ...options.read(name, ending), ...asOptions(allSteps) });
    const failure = await workspace.run({ ...sent, headers: { ...sent.headers, ...webhook.read() } }, isWithheld);
    if (failure) sender.hearFailure?.(failure);
  }

  const tabs = h("div.export-tabs", { role: "radiogroup", "aria-label": t("source") }, Object.keys(sources).map(tab));
  const form = h(
    "form.card.stack.export-form",
    { ondragenter: (event) => event.dataTransfer.types.includes("Files") && [sources.paste, sources.url].includes(source) && use("files") },
    h("div.row.apart", tabs, extra),
    Object.values(sources).map(({ element }) => element),
    sourceOutlet,
    options.element,
    finishing,
  );
  use(recall("source") ?? "files");
  return workspace.around(form, send, sample);
}

/** An export has an option for each standard, as these also bear on how the page is printed. */
function asOptions(steps) {
  const standards = steps.filter(({ op }) => STANDARDS.includes(op));
  const finish = steps.filter((step) => !standards.includes(step));
  return {
    ...Object.fromEntries(standards.map(({ op, level }) => [op, level ?? true])),
    ...(finish.length > 0 && { finish: JSON.stringify(finish) }),
  };
}
