// A document as a template and a JSON file: one record, or a list of them for a mail merge.

import { call } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { optionLabel } from "../core/option-names.js";
import { Unfit } from "../core/unfit.js";
import { field } from "../core/widgets.js";
import { chosenCard } from "./files.js";
import { readRecords, withPictures } from "./records.js";
import { t } from "./text.js";

/** `complain(unfit?)` is called whenever files were offered, and `onchange()` when the template or the records may have changed. */
export function createData(complain, onchange) {
  let [records, pictures, latest] = [null, [], 0];
  let [templates, isOneFileWanted] = [null, true];
  const zone = dropzone({ name: "data", multiple: true, onfiles: offer }, h("strong", t("dropData")), h("span.hint", t("dropDataWhat")));
  const summary = h("div.outlet", { role: "status" });
  const template = h("select", { name: "template", onchange }, templateOptions(["invoice", "cv"]));
  const forms = [h("option", { value: "" }, t("oneFile")), h("option", { value: "true" }, t("fileEach"))];
  const separate = h("select", { name: "separate", onchange: chooseForm }, forms);
  const recordName = h("input", { name: "record_name", maxlength: 200, autocomplete: "off", spellcheck: "false", placeholder: t("automatic") });
  const [whyApart, nameHint] = [h("span", { hidden: true }, t("invoicesApart")), h("span")];
  const nameField = set(field(optionLabel("record_name"), recordName, nameHint), { hidden: true });
  const merging = h("div.stack.export-source", { hidden: true }, field(optionLabel("separate"), separate, whyApart), nameField);
  const focus = () => zone.querySelector("input").focus();

  /** The operator may have added templates. If the list does not come, the next visit to the tab asks again. */
  async function prepare() {
    templates ??= call("GET", "api/templates").catch(() => (templates = null));
    const { templates: names } = (await templates) ?? {};
    if (!names) return;
    const { value } = template;
    set(fill(template, templateOptions(names)), { value });
  }

  async function offer(chosen, wantedTemplate) {
    const turn = ++latest;
    try {
      const found = await readRecords(chosen, records);
      if (turn !== latest) return;
      pictures = [...new Map([...(found.records === records ? pictures : []), ...found.pictures].map((each) => [each.path, each])).values()];
      const isBuiltIn = t.has(`template_${template.value}`);
      template.value = wantedTemplate ?? ((found.records !== records && isBuiltIn && found.records.template) || template.value);
      show(found.records);
      complain();
    } catch (unfit) {
      if (!(unfit instanceof Unfit)) throw unfit;
      complain(unfit);
    }
  }

  function show(now) {
    records = now;
    const facts = now && [t("records", { count: now.count }), pictures.length > 0 && [" · ", t("pictures", { count: pictures.length })]];
    fill(summary, now && chosenCard(now.path, facts, clear));
    fill(nameHint, now && t("recordNameHint", { example: now.nameField }));
    merging.hidden = !now?.isList;
    onchange();
  }

  function clear() {
    pictures = [];
    show(null);
    focus();
  }

  function chooseForm() {
    isOneFileWanted = !separate.value;
    nameField.hidden = isOneFileWanted;
  }

  /** An electronic invoice carries the XML of one invoice, so each needs a file of its own. */
  function keepApart(must) {
    [separate.disabled, whyApart.hidden] = [must, !must];
    separate.value = must || !isOneFileWanted ? "true" : "";
    nameField.hidden = !separate.value;
  }

  async function read() {
    if (!records) throw new Unfit(t("noData"));
    set(recordName, { "aria-invalid": null });
    const isZip = records.isList && Boolean(separate.value);
    const merge = isZip ? { separate: true, record_name: recordName.value.trim() || undefined } : {};
    const asBody = await withPictures(records, pictures);
    return {
      name: records.name,
      ending: isZip ? "zip" : undefined,
      asRequest: (options) => ({ body: asBody(template.value, { ...options, ...merge }), headers: { "Content-Type": "application/json" } }),
    };
  }

  /** The server's own words say what is wrong with the name, so they are left to be shown. */
  function blame(problem) {
    if (problem.errors?.[0]?.field.endsWith("record_name")) set(recordName, { "aria-invalid": true }).focus();
  }

  const describeChoice = () => ({ isPdfOnly: records?.isList });
  const element = h("div.stack.export-source", zone, summary, field(t("template"), template), merging);
  return { element, prepare, offer, keepApart, template: () => template.value, describeChoice, focus, read, blame };
}

const templateOptions = (names) => names.map((value) => h("option", { value }, t.has(`template_${value}`) ? t(`template_${value}`) : value));
