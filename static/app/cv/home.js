// The ways to begin a CV, and those that are saved.

import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dropzone } from "../core/dropzone.js";
import { moment } from "../core/format.js";
import { language } from "../core/language.js";
import { explain } from "../core/problems.js";
import { attempt, emptyState, icon } from "../core/widgets.js";
import { Draft } from "./draft.js";
import { deleteOnConsent } from "./questions.js";
import { Unreadable, readResume } from "./resume.js";
import { SECTION_KEYS } from "./sections.js";
import { t } from "./text.js";

/** `begin(draft)` opens a new one, and `forget(id)` hears of a deletion. */
export function home({ begin, forget }) {
  const [outlet, unfinished, saved] = [h("div.outlet"), h("div.outlet"), h("div")];
  const heading = h("h2", { tabindex: -1 }, t("yours"));

  function way(name, picture, data) {
    const onclick = () => attempt(button, outlet, async () => begin(new Draft({ data: await data() })));
    const button = h("button.cv-way", { onclick }, icon(picture), caption(name));
    return button;
  }

  async function onfiles([{ file }]) {
    fill(outlet);
    try {
      await begin(new Draft({ data: await readResume(file, SECTION_KEYS) }, { isWork: true }));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const refusal = h("strong", t("notImported", { name: file.name }));
      fill(outlet, h("div.notice.bad", { role: "alert" }, refusal, h("p", error.reason)));
    }
  }

  function row({ id, name, updated_at, publication }) {
    async function remove() {
      if (!(await deleteOnConsent(id, name))) return;
      forget(id);
      heading.focus();
    }
    const onclick = () => attempt(remover, outlet, remove);
    const remover = h("button.quiet.small", { "aria-label": t("deleteNamed", { name }), onclick }, icon("trash"));
    return h(
      "li",
      h("div", h("a", { href: `cv?document=${id}` }, name), h("p.hint", t("changedAt", { at: moment(updated_at) }))),
      publication && h("span.badge.good", t("published")),
      remover,
    );
  }

  async function list() {
    try {
      const cvs = await storedCvs();
      fill(saved, cvs.length ? h("ul.cv-saved", cvs.map(row)) : emptyState(t("none"), h("p", t("noneHint"))));
    } catch (problem) {
      fill(saved, explain(problem));
    }
  }

  function show(draft, notice) {
    fill(outlet, notice);
    fill(unfinished, draft?.isUnsaved && reminder(draft));
    list();
  }

  const element = h(
    "div.stack",
    h("div", h("h1", { tabindex: -1 }, "CV"), h("p.muted", t("lead"))),
    unfinished,
    h(
      "div.cv-ways",
      way("blank", "plus", () => ({ meta: { language } })),
      way("sample", "file", () => call("GET", "static/samples/cv.json")),
      dropzone({ name: "resume", accept: ".json,application/json", onfiles }, caption("import")),
    ),
    outlet,
    h("section.card.stack", heading, saved),
  );
  return { element, show };
}

const caption = (name) => [h("strong", t(name)), h("span.hint", t(`${name}Hint`))];

function reminder({ title, address }) {
  const onward = h("a.button.small", { href: address }, t("resume"));
  return h("div.notice.warn", h("div.row.apart", h("strong", t("unfinished", { name: title })), onward));
}

async function storedCvs() {
  const cvs = [];
  let after = null;
  do {
    const { documents, next } = await call("GET", "api/documents", { query: { after } });
    cvs.push(...documents.filter(({ template }) => template === "cv"));
    after = next;
  } while (after);
  return cvs;
}
