// Guesses whether a text is HTML or Markdown. Each may hold pieces of the other.

const SAMPLE_CHARACTERS = 50_000;
const WHOLE_PAGE = /^\s*<(!doctype|\?xml|html|head|body|meta|title)\b/i;
const FENCE = /^ {0,3}(```|~~~)/m;
// Inside these, a line that begins with * or # says nothing about the text around them.
const VERBATIM = /<(style|script|pre|code|textarea|svg)\b[^]*?(<\/\1>|$)/gi;
const BLOCK_TAG =
  /<(\/?)(?:p|div|table|[uod]l|h[1-6]|section|article|main|header|footer|nav|aside|figure|form|blockquote|center|details|address|body)(?:\s[^<>]*)?>/gi;
const LAYOUT_TAG = /<(br|hr|link|style|script|pre|svg|canvas|iframe)[\s/>]/i;
const MARKDOWN_BLOCK = /^(#{1,6} |[-*+] |\d{1,3}[.)] |> |\|.*\|[ \t]*$|={3,}[ \t]*$|-{3,}[ \t]*$|\[[^\]\n]{1,99}\]: )/m;
const MARKDOWN_SPAN = /\*\*[^*\n]+\*\*|\[[^[\]\n]*\]\([^()\s]+[) ]|`[^`\n]+`|(^|\s)([*_])[^\s*_][^*_\n]*\2(?!\w)/;

/** Gives "html" or "markdown". */
export function guessFormat(whole) {
  const text = whole.slice(0, SAMPLE_CHARACTERS).replace(/<!--[^]*?(-->|$)/g, "").trimStart();
  if (WHOLE_PAGE.test(text)) return "html";
  const shown = text.replace(/`[^`\n]+`/g, "`code`").replace(VERBATIM, (_, name, __, at, all) => (FENCE.test(all.slice(0, at)) ? "" : `<${name}>`));
  if (FENCE.test(shown)) return "markdown";
  const { loose, hasBlocks } = outsideBlocks(shown);
  // Markdown goes on inside an element after a blank line, as in many a README.
  const afterBlanks = shown.split(/\n[ \t]*\n/).slice(1).map((part) => part.split("\n", 1)[0]).join("\n");
  const words = loose.replace(/<[^<>]*>/g, "<>");
  if (MARKDOWN_BLOCK.test(words) || MARKDOWN_SPAN.test(words) || MARKDOWN_BLOCK.test(afterBlanks)) return "markdown";
  const hasBareParagraphs = /[^\s>][ \t]*\n[ \t]*\n[^\s<]/.test(words);
  const hasLayout = hasBlocks || LAYOUT_TAG.test(shown) || /^<[a-z][a-z0-9-]*[\s>]/i.test(shown);
  return hasLayout && !hasBareParagraphs ? "html" : "markdown";
}

/** The text that stands in no block element, with `<>` for each such element. */
function outsideBlocks(text) {
  let [loose, depth, position, hasBlocks] = ["", 0, 0, false];
  for (const { 0: tag, 1: isEnd, index } of text.matchAll(BLOCK_TAG)) {
    if (!depth) loose += `${text.slice(position, index)}<>`;
    [depth, position, hasBlocks] = [Math.max(0, depth + (isEnd ? -1 : 1)), index + tag.length, true];
  }
  return { loose: depth ? loose : loose + text.slice(position), hasBlocks };
}
