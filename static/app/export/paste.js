// A document as pasted text, in HTML or Markdown.

import { h } from "../core/dom.js";
import { Unfit } from "./selection.js";
import { t } from "./text.js";

const WHOLE_PAGE = /^\s*(<!--[^]*?-->\s*)?<(!doctype|\?xml|html|head|body|meta|title)\b/i;
const MARKDOWN_LINE = /^(#{1,6} |```|[-*] |\|.*\|\s*$)/m;
const TITLES = [
  /<title\b[^>]*>([^<]+)/i,
  /^title\s*[:=]\s*["']?(.+?)["']?$/m,
  /^#{1,6} +(.+)/m,
  /<h1\b[^>]*>([^]*?)<\/h1/i,
];
const ENTITIES = { "&amp;": "&", "&quot;": '"', "&#39;": "'" };

export function createPaste() {
  const text = h("textarea.mono", {
    name: "text",
    rows: 8,
    spellcheck: "false",
    placeholder: t("pasteHere"),
    "aria-label": t("pasteHere"),
  });
  const format = h(
    "select.export-format",
    { name: "format", "aria-label": t("format") },
    h("option", { value: "" }, t("detect")),
    h("option", { value: "html" }, "HTML"),
    h("option", { value: "markdown" }, "Markdown"),
  );

  function read() {
    const { value } = text;
    if (!value.trim()) throw new Unfit(t("noText"));
    const source = { [format.value || formatOf(value)]: value };
    return { name: titleOf(value), asRequest: (options) => ({ json: { ...source, options } }) };
  }

  return { element: h("div.stack.export-source", text), extra: format, focus: () => text.focus(), read };
}

/** Markdown may begin with HTML too, as many a README does. */
function formatOf(text) {
  return WHOLE_PAGE.test(text) || (/^\s*</.test(text) && !MARKDOWN_LINE.test(text)) ? "html" : "markdown";
}

/** The title, or else the first words. */
function titleOf(text) {
  const start = text.slice(0, 50_000).replace(/<(style|script)\b[^]*?(<\/\1>|$)/gi, "");
  const title = TITLES.map((pattern) => pattern.exec(start)?.[1]).find(Boolean) ?? start;
  const plain = title.replace(/<[^<>]*>|\]\([^()]*\)/g, " ").replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? " ");
  const [line] = plain.replace(/[*`#[\]|]/g, "").trim().split("\n");
  return line.split(/\s+/, 8).join(" ").replace(/[.:,]+$/, "");
}
