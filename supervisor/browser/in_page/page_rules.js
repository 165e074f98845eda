// Chromium lets a page's own @page rule win, so what the caller asked for goes in as one too.
function overridePage(declarations, turn) {
  const sizes = pageRules().filter(rule => !rule.selectorText).map(rule => rule.style.size);
  const own = turn && sizes.findLast(Boolean);
  if (own) {
    const words = own.split(' ').filter(word => !/^(auto|portrait|landscape)$/.test(word));
    const size = /^[\d.]/.test(own)
      ? words.sort((a, b) => pixels(b) - pixels(a)) : [...words, 'landscape'];
    declarations.push(`size: ${size.join(' ')}`);
  }
  // Of two important declarations in @page rules, Chromium takes the first. So there is one rule.
  state.ourPageRule ??= addStyle('@page {}').cssRules[0];
  state.ourPageRule.style.cssText += declarations.map(text => `${text} !important;`).join('');
}

// Widens the page's own @page margins to the given pixels. A margin of zero is a design that
// reaches the paper's edge, and is left alone.
function makeRoom(room) {
  const own = pageRules().filter(rule => !rule.selectorText);
  for (const [name, needed] of Object.entries(room)) {
    const style = own.findLast(rule => rule.style.getPropertyValue(name))?.style;
    const length = style?.getPropertyValue(name);
    if (parseFloat(length) > 0) {
      style.setProperty(name, `max(${length}, ${needed}px)`, style.getPropertyPriority(name));
    }
  }
}

// The width that the page's own @page rules leave for its content, given the paper's and the
// margins' where they say nothing. All are in pixels.
function printableWidth(paper, left, right, hasOwnSize) {
  const NAMED = {a5: [148, 210], a4: [210, 297], a3: [297, 420], b5: [176, 250], b4: [250, 353],
    letter: [215.9, 279.4], legal: [215.9, 355.6], ledger: [279.4, 431.8]};
  const rules = pageRules().filter(rule => !rule.selectorText).map(rule => rule.style);
  const own = name => {
    const given = rules.filter(style => style.getPropertyValue(name));
    const last = given.findLast(style => style.getPropertyPriority(name)) ?? given.at(-1);
    return last?.getPropertyValue(name) ?? '';
  };
  const [size, turn] = hasOwnSize ? own('size').toLowerCase().split(' ') : [];
  const named = NAMED[size]?.[turn === 'landscape' ? 1 : 0] * 96 / 25.4;
  const first = (...lengths) => lengths.find(Number.isFinite);
  return first(named, pixels(size), size === 'landscape' ? paper * Math.SQRT2 : paper)
    - first(pixels(own('margin-left')), left) - first(pixels(own('margin-right')), right);
}

// One page has no window to fill, and no foot but the end of its content.
function releaseFromWindow() {
  const end = Math.max(document.documentElement.getBoundingClientRect().bottom, innerHeight);
  const changes = [...document.querySelectorAll('body *')].flatMap(element => {
    if (!/absolute|fixed/.test(getComputedStyle(element).position)) return [];
    const box = element.getBoundingClientRect(), declared = element.computedStyleMap();
    const around = element.offsetParent?.getBoundingClientRect();
    const isOnPage = element.offsetParent === document.body || !around || around.bottom > end - 50;
    const isInSight = box.left < innerWidth && box.right > 0;
    if (!isOnPage || !isInSight || !element.textContent.trim()) return [];
    if (Math.abs(box.height - innerHeight) < innerHeight / 5 && box.width > innerWidth / 2) {
      return [[element, {position: 'absolute', bottom: 'auto', height: 'auto'}]];
    }
    const isFoot = `${declared.get('top')}` === 'auto' && `${declared.get('bottom')}` !== 'auto';
    return isFoot ? [[element, {position: 'static'}]] : [];
  });
  for (const [element, values] of changes) {
    for (const name in values) element.style?.setProperty(name, values[name], 'important');
  }
}

// Takes out whatever would start a second page, or would grow with the first. What is measured
// in `vh` is measured against `height` instead, and what only fills the page no longer does.
function unpaginate(height) {
  state.postponing?.replaceSync('');
  releaseFromWindow();
  const inline = [...document.querySelectorAll('[style*=vh i]')];
  for (const {style} of [...allRules(), ...inline]) {
    for (const name of /\d[dls]?vh\b/i.test(style?.cssText) ? [...style] : []) {
      const value = style.getPropertyValue(name), whole = name.startsWith('min-') ? 0 : height;
      const inPixels = (_, hundredths) => `${hundredths * whole / 100}px`;
      const fixed = value.replace(/(?<![\w+/])([\d.]+)[dls]?vh\b/gi, inPixels);
      if (fixed !== value) style.setProperty(name, fixed, style.getPropertyPriority(name));
    }
  }
  // Among important declarations, those in a layer beat the page's own.
  addStyle(`@layer {
    *, ::before, ::after { break-before: auto !important; break-after: auto !important }
    * { page: auto !important; column-fill: balance !important }
    html, body { height: max-content !important; min-height: 0 !important }
    html { position: relative !important }
  }`);
}
