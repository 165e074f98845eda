// A document as pasted text, in HTML or Markdown. The tab keeps it over a reload.

import { fill, h } from "../core/dom.js";
import { keep, recall } from "../core/tab-memory.js";
import { Unfit } from "../core/unfit.js";
import { guessFormat } from "./format.js";
import { t } from "./text.js";

const FORMATS = { html: "HTML", markdown: "Markdown" };
const TITLES = [
  /<title\b[^>]*>([^<]+)/i,
  /^title\s*[:=]\s*["']?(.+?)["']?$/m,
  /^#{1,6} +(.+)/m,
  /<h1\b[^>]*>([^]*?)<\/h1/i,
];
const ENTITIES = { "&amp;": "&", "&quot;": '"', "&#39;": "'" };

export function createPaste() {
  const kept = recall("paste");
  const text = h("textarea.mono", {
    name: "text",
    value: kept?.text,
    rows: 8,
    spellcheck: "false",
    placeholder: t("pasteHere"),
    "aria-label": t("pasteHere"),
    oninput: note,
  });
  const guessed = h("option", { value: "" });
  const formats = Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name));
  const format = h("select.export-format", { name: "format", value: kept?.format, "aria-label": t("format"), onchange: note }, guessed, formats);
  const unkept = h("p.hint", { hidden: true }, t("tooLongToKeep"));

  function showGuess() {
    fill(guessed, text.value.trim() ? t("detected", { format: FORMATS[guessFormat(text.value)] }) : t("detect"));
  }

  function note() {
    showGuess();
    unkept.hidden = keep("paste", { text: text.value, format: format.value });
    if (!unkept.hidden) keep("paste", undefined);
  }

  function read() {
    const { value } = text;
    if (!value.trim()) throw new Unfit(t("noText"));
    const source = { [format.value || guessFormat(value)]: value };
    return { name: titleOf(value), asRequest: (options) => ({ json: { ...source, options } }) };
  }

  showGuess();
  return { element: h("div.stack.export-source", text, unkept), extra: format, focus: () => text.focus(), read };
}

/** The title, or else the first words. */
function titleOf(text) {
  const start = text.slice(0, 50_000).replace(/<(style|script)\b[^]*?(<\/\1>|$)/gi, "");
  const title = TITLES.map((pattern) => pattern.exec(start)?.[1]).find(Boolean) ?? start;
  const plain = title.replace(/<[^<>]*>|\]\([^()]*\)/g, " ").replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? " ");
  const [line] = plain.replace(/[*`#[\]|]/g, "").trim().split("\n");
  return line.split(/\s+/, 8).join(" ").replace(/[.:,]+$/, "");
}
