const PAGE_RULE = 6;

// Every rule in a stylesheet, at any depth. With `applying`, only those whose media query holds.
function* rulesIn(group, applying) {
  if (applying && group.media?.length && !matchMedia(group.media.mediaText).matches) return;
  let rules = [];
  try { rules = group.cssRules ?? []; } catch {}  // another host's sheet, or a blocked one
  for (const rule of rules) {
    yield rule;
    yield* rulesIn(rule.styleSheet ?? rule, applying);
  }
}

function allRules(applying = false) {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  return sheets.flatMap(sheet => [...rulesIn(sheet, applying)]);
}

function pageRules() {
  return allRules(true).filter(rule => rule.type === PAGE_RULE);
}

// The CSS pixels in a length, or NaN if it is not an absolute length.
function pixels(length) {
  try { return CSSNumericValue.parse(length).to('px').value; } catch { return NaN; }
}

// Adds CSS that comes after the page's own.
function addStyle(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return sheet;
}
