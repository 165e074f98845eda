// Chromium drops the declarations that it does not know. This reads them from the source of each
// stylesheet, spells them in a way that it knows, and puts them back in the rules they came from.
// `linked` has the sources of other files, by address.
function restoreCss(linked) {
  state.postponing?.replaceSync('');
  state.references = {expressions: [], uses: []};
  let isIncomplete = false;  // whether a reference stands where we cannot fill it in
  const imported = allRules().map(rule => rule.styleSheet).filter(Boolean);
  for (const sheet of [...document.styleSheets, ...imported]) {
    const source = (sheet.href ? linked[sheet.href] : sheet.ownerNode?.textContent) ?? '';
    const copy = new CSSStyleSheet();
    copy.replaceSync(withKnownSizes(withReferenceVariables(source)));
    const live = byPlace(sheet);
    for (const [place, {style}] of byPlace(copy)) {
      // Only a sheet of another host cannot be changed.
      if (live.size) restoreRule(style, live.get(place)?.style);
      else if (isRestored(style)) addRestored(style);
    }
    isIncomplete ||= [...rulesIn(copy)].some(({style, selectorText}) => {
      const isSupported = name => name === 'content' && selectorText !== undefined;
      const refers = name => style.getPropertyValue(name).includes('--tympan-target-');
      return [...style ?? []].some(name => refers(name) && !isSupported(name));
    });
  }
  findReferences();
  const size = pageRules().filter(rule => !rule.selectorText && rule.style.size).pop()?.style.size;
  const [width, height] = size?.split(' ').map(pixels) ?? [];
  return {
    rollWidth: Math.abs(height - AUTO_HEIGHT) < 0.01 && width > 0 ? width : null,
    isIncomplete,
    hasReferences: state.references.uses.length > 0,
    ...ownPaper(true),
  };
}

// It stands for `auto`, and is near enough to the height of A4 where that is ignored.
const AUTO_HEIGHT = 1122.25;
const A_SERIES = [1189, 841, 594, 420, 297, 210, 148, 105, 74, 52];

function withKnownSizes(css) {
  return css.replace(/(?<![\w-])size\s*:\s*([^;{}!]{1,60})/gi, (whole, value) => {
    const roll = value.match(/^([\d.]+[a-z]+)\s+auto\s*$/i);
    if (roll) return `size: ${roll[1]} ${AUTO_HEIGHT}px`;
    const number = value.match(/\ba([0-26-8])\b/i)?.[1];
    if (number === undefined) return whole;
    const sides = [A_SERIES[+number + 1], A_SERIES[number]];
    if (/landscape/i.test(value)) sides.reverse();
    return `size: ${sides[0]}mm ${sides[1]}mm`;
  });
}

// A sheet's own rules, each by its selector and the number of times that this has come before.
function byPlace(sheet) {
  const places = new Map(), seen = new Map();
  for (const rule of rulesIn(sheet)) {
    if (rule.selectorText === undefined || rule.parentStyleSheet !== sheet) continue;
    const name = `${rule.constructor.name} ${rule.selectorText}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    places.set(`${name} ${seen.get(name)}`, rule);
  }
  return places;
}

function isRestored(style) {
  return style.content?.includes('--tympan-') || style.parentRule instanceof CSSPageRule;
}

function restoreRule(copy, live) {
  if (!live || !isRestored(copy)) return;
  const name = copy.parentRule instanceof CSSPageRule ? 'size' : 'content';
  const value = copy.getPropertyValue(name);
  if (value) live.setProperty(name, value, copy.getPropertyPriority(name));
  if (value.includes('--tympan-leader')) {
    Object.assign(live, {float: 'inline-end', clear: 'inline-end', position: 'relative'});
  }
}

function addRestored(copy) {
  const rule = copy.parentRule;
  const sheet = addStyle(`${rule instanceof CSSPageRule ? '@page' : ''} ${rule.selectorText} {}`);
  restoreRule(copy, sheet.cssRules[0]?.style);
}
