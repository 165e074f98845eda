// The whole form of one CV.

import { h } from "../core/dom.js";
import { LANGUAGES } from "../core/language.js";
import { field } from "../core/widgets.js";
import { sectionForm } from "./entries.js";
import { controls, write } from "./fields.js";
import { label } from "./labels.js";
import { photoControl } from "./photo.js";
import { PERSON, PLACE, PROFILES, SUMMARY, keyIn, sectionsOf } from "./sections.js";
import { t } from "./text.js";

export function cvForm(draft) {
  const about = h(
    "div.cv-fields",
    controls(draft, ["basics"], PERSON),
    controls(draft, ["basics", "location"], PLACE),
    controls(draft, ["basics"], SUMMARY),
    photoControl(draft),
  );
  return h(
    "div.stack",
    h("div.card.cv-fields", nameField(draft), languageField(draft)),
    h("section.card.stack", h("h2", label("basics")), about),
    h("div.card.cv-sections", [...sectionsOf(draft.data), PROFILES].map((section) => sectionForm(draft, section))),
  );
}

function nameField(draft) {
  const input = h("input", { maxlength: 200, "data-field": "name", oninput: () => draft.change({ name: input.value }) });
  draft.watch(() => {
    if (input.value !== draft.name) input.value = draft.name;
  });
  return field(t("name"), input, t("nameHint"));
}

function languageField(draft) {
  const { meta, language } = draft.data;
  const key = keyIn(meta, { keys: ["language", "lang", "locale"] });
  const [given = ""] = [meta?.[key], language].flat().filter((code) => typeof code === "string" && code.trim());
  const select = h(
    "select",
    { value: /^\s*(nb|nn|no)([-_]|\s*$)/i.test(given) ? "nb" : "en", "data-field": "data.meta", onchange },
    Object.entries(LANGUAGES).map(([value, name]) => h("option", { value, lang: value }, name)),
  );
  function onchange() {
    write(draft.data, ["meta", key], select.value);
    draft.change();
  }
  return field(t("headings"), select);
}
