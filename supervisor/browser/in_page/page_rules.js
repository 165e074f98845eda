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

// Takes out whatever would start a second page, or would grow with the first. What is measured
// in `vh` is measured against `height` instead, and what only fills the page no longer does.
function unpaginate(height) {
  const inline = [...document.querySelectorAll('[style*=vh i]')];
  for (const {style} of [...allRules(), ...inline]) {
    for (const name of /\d[dls]?vh\b/i.test(style?.cssText) ? [...style] : []) {
      const value = style.getPropertyValue(name), whole = name.startsWith('min-') ? 0 : height;
      const fixed = value.replace(/(?<![\w+/])([\d.]+)[dls]?vh\b/gi, (_, n) => `${n * whole / 100}px`);
      if (fixed !== value) style.setProperty(name, fixed, style.getPropertyPriority(name));
    }
  }
  // Among important declarations, those in a layer beat the page's own.
  addStyle(`@layer {
    *, ::before, ::after { break-before: auto !important; break-after: auto !important }
    * { page: auto !important }
    html, body { height: max-content !important; min-height: 0 !important }
    html { position: relative !important }
  }`);
}
