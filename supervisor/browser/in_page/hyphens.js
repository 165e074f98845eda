// Puts soft hyphens into the text that has `hyphens: auto` and is in one of the languages. Returns
// whether it found any place for one. `dictionary` holds TeX patterns, one on each line.
function hyphenate(languages, dictionary) {
  const patterns = new Map();
  let longest = 0;
  for (const line of dictionary.split('\n')) {
    const pattern = line.trim().replace(
      /\^\^([0-9a-f]{2})/g, (_, code) => String.fromCharCode(parseInt(code, 16)));
    // Left out are comments, settings, and breaks that change the spelling.
    if (!/\d/.test(pattern) || /[%#/ ]/.test(pattern)) continue;
    const letters = pattern.replace(/\d/g, '');
    patterns.set(letters, pattern);
    longest = Math.max(longest, letters.length);
  }
  const setting = name => Math.max(2, dictionary.match(`(?:^|\n)${name}HYPHENMIN (\\d)`)?.[1] ?? 0);
  const fewest = [5, setting('LEFT'), setting('RIGHT')];

  // Liang's method: the highest digit between two letters wins, and an odd one allows a break.
  const weighed = new Map();
  const weights = word => {
    const dotted = `.${word}.`, found = Array(dotted.length + 1).fill(0);
    for (let start = 0; start < dotted.length; start++) {
      for (let end = start + 1; end <= Math.min(start + longest, dotted.length); end++) {
        let at = start;
        for (const sign of patterns.get(dotted.slice(start, end)) ?? '') {
          if (sign >= '0' && sign <= '9') found[at] = Math.max(found[at], sign);
          else at++;
        }
      }
    }
    return found.slice(1);
  };
  const broken = (word, [shortest, before, after]) => {
    const lower = word.toLowerCase();
    // An address is left whole, and so is a word whose author has placed its hyphens.
    if (word.length < shortest || lower.length !== word.length || /[^\p{L}\p{M}]/u.test(word)) {
      return word;
    }
    if (!weighed.has(lower)) weighed.set(lower, weights(lower));
    const breaks = at => at >= before && at <= word.length - after && weighed.get(lower)[at] % 2;
    return word.replace(/\p{L}/gu, (letter, at) => breaks(at) ? `\xad${letter}` : letter);
  };

  const changes = [], texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    const parent = text.parentElement, style = getComputedStyle(parent);
    if (style.hyphens !== 'auto' || style.textWrapMode === 'nowrap') continue;
    if (!languages.includes(parent.closest('[lang]')?.getAttribute('lang'))) continue;
    if (parent.closest('script, style, title, textarea, select, svg, math')) continue;
    const [word, left, right = left] = (style.hyphenateLimitChars ?? '').split(' ');
    const limits = [word, left, right].map((limit, at) => +limit || fewest[at]);
    const data = text.data.replace(
      /[\p{L}\p{M}\d\xad@_]+(?:[./:]+[\p{L}\p{M}\d\xad@_]+)*/gu, word => broken(word, limits));
    if (data !== text.data) changes.push([text, data, style.hyphenateCharacter === 'auto']);
  }
  for (const [text, data, hasDefaultSign] of changes) {
    text.data = data;
    // PDF readers find a word across two lines only if the first ends in this sign.
    if (hasDefaultSign) text.parentElement.style?.setProperty('hyphenate-character', '"-"');
  }
  return changes.length > 0;
}
