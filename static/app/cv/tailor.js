// Makes a copy of a stored CV for one application.

import { call } from "../core/api.js";
import { h, set } from "../core/dom.js";
import { attempt, field, openDialog } from "../core/widgets.js";
import { asName } from "./draft.js";
import { label } from "./labels.js";
import { asText } from "./resume.js";
import { entriesOf, extraSectionsFor, headingOf, sectionTitle, sectionsOf } from "./sections.js";
import { t } from "./text.js";

/** Gives the copy's description, or null if none was made. */
export function tailor({ id, name, data }) {
  const naming = h("input", { value: asName(t("copyOf", { name })), required: true, maxlength: 200 });
  const rewritten = {
    label: h("input", { value: asText(data.basics?.label) }),
    summary: h("textarea", { value: asText(data.basics?.summary) }),
  };
  const choices = sectionsOf(data).map((section) => choice(data, section)).filter(({ boxes }) => boxes.length);
  const outlet = h("div.outlet");
  const maker = h("button.primary", t("makeCopy"));
  const canceller = h("button", { type: "button", onclick: () => dialog.close() }, t("cancel"));
  let copy = null;

  function patch() {
    const changed = Object.entries(rewritten).filter(([key, { value }]) => value !== asText(data.basics?.[key]));
    const basics = Object.fromEntries(changed.map(([key, { value }]) => [key, value || null]));
    const lists = Object.fromEntries(choices.map(({ kept }) => kept()));
    const extraSections = extraSectionsFor({ ...data, ...lists }, sectionsOf(data));
    return { ...lists, ...(changed.length && { basics }), ...(extraSections && { meta: { extraSections } }) };
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(maker, outlet, async () => {
      const json = { name: asName(naming.value) || name, from: id, tailor: patch() };
      copy = await call("POST", "api/documents", { json });
      dialog.close();
    });
  }

  const form = h(
    "form.stack",
    { onsubmit },
    field(t("copyName"), naming),
    Object.entries(rewritten).map(([key, control]) => field(label(key), control)),
    choices.length > 0 && [h("h3", t("include")), choices.map(({ element }) => element)],
    h("div.stack.cv-foot", outlet, h("div.row.end", canceller, maker)),
  );
  const dialog = openDialog(t("tailor"), h("p.muted", t("tailorLead")), form);
  dialog.classList.add("cv-tailor");
  naming.select();
  // Escape is too easily pressed to throw a rewritten summary away.
  set(form, { oninput: () => (dialog.oncancel = (event) => event.preventDefault()) });
  return new Promise((resolve) => set(dialog, { onclose: () => resolve(copy) }));
}

function choice(data, section) {
  const entries = entriesOf(data, section);
  const boxes = entries.map(() => h("input", { type: "checkbox", checked: true }));
  const rows = entries.map((entry, index) => {
    const { title, when } = headingOf(entry, section);
    return h("label", boxes[index], h("span", title, " ", h("span.hint", when)));
  });
  return {
    boxes,
    element: h("fieldset", h("legend", sectionTitle(section)), rows),
    kept: () => [section.path[0], entries.filter((_, index) => boxes[index].checked)],
  };
}
