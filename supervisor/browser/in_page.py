"""The JavaScript functions that we run in a page, in a world that its scripts cannot see."""

# Waits for fonts and images, and returns the addresses of those that are late or broken.
SETTLE = """async (frames, patience) => {
  const expired = new Promise(done => setTimeout(done, patience));
  const within = work => Promise.race([work, expired]);
  for (const lazy of document.querySelectorAll('[loading=lazy i]')) lazy.loading = 'eager';
  // What is out of sight would be printed without its backgrounds and fonts.
  for (const element of frames ? document.querySelectorAll('*') : []) {
    if (getComputedStyle(element).contentVisibility !== 'auto') continue;
    element.style?.setProperty('content-visibility', 'visible', 'important');
    element.style?.setProperty('contain', 'content', 'important');
  }
  for (let n = 0; n < frames; n++) await within(new Promise(requestAnimationFrame));
  // Layout is what makes the browser ask for fonts and backgrounds.
  document.documentElement?.getBoundingClientRect();
  const arrival = image => new Promise(done => {
    image.addEventListener('load', done);
    image.addEventListener('error', done);
  });
  const late = () => [...document.images].filter(image => !image.complete);
  await within(Promise.all([document.fonts.ready, ...late().map(arrival)]));
  // Content that fades in would otherwise be printed half way.
  for (const animation of document.getAnimations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playState === 'running' && animation.playbackRate) animation.finish();
  }
  const broken = [...document.images].filter(
    image => image.complete && image.currentSrc && !image.naturalWidth);
  const undecodable = await Promise.all(broken.map(
    image => within(image.decode().then(() => null, () => image))));
  const addresses = images => images.filter(Boolean).slice(0, 100).map(
    image => (image.currentSrc || image.src).slice(0, 1000));
  return {late: addresses(late()), broken: addresses(undecodable)};
}"""

# Shows the page one screen at a time, so that whatever loads on sight is loaded.
SCROLL = """async patience => {
  const end = performance.now() + patience;
  const frame = () => new Promise(requestAnimationFrame);
  const height = () => document.scrollingElement?.scrollHeight ?? 0;
  for (let top = 0; top < height() && performance.now() < end; top += innerHeight) {
    scrollTo({top, behavior: 'instant'});
    await frame();
    await frame();
  }
  scrollTo({top: 0, behavior: 'instant'});
}"""

# Whether the selector matches, or null if it is not a selector.
MATCHES = """selector => {
  try { return document.querySelector(selector) !== null; } catch { return null; }
}"""

# The one piece that runs among the page's scripts: the caller's expression, if it gives a boolean,
# and otherwise its truth as 0 or 1.
HOLDS = "(async () => await (0, eval)({}))().then(it => it === !!it ? it : +!!it)"

# Leaves nothing of a page that has run no script but its random origin, which it returns.
# Only `open` also drops the handlers that would run as the page is left, and XML has no `open`.
EMPTY = """() => {
  if (document.contentType !== 'text/html') return null;
  stop();
  document.open();
  document.close();
  document.adoptedStyleSheets = [];
  history.replaceState(null, '', location.origin);
  return location.href;
}"""

ADD_STYLE = """css => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}"""

# Chromium lets a page's own @page rule win, so what the caller asked for goes in as one too.
OVERRIDE_PAGE = """(declarations, turn) => {
  const sizes = sheet => {
    try {
      return [...sheet.cssRules].flatMap(rule => rule instanceof CSSPageRule
        ? (rule.selectorText ? [] : [rule.style.getPropertyValue('size')])
        : sizes(rule.styleSheet ?? rule));
    } catch { return []; }  // a rule that holds no rules, or a sheet that was blocked
  };
  const own = turn && [...document.styleSheets].flatMap(sizes).filter(Boolean).pop();
  if (own) {
    const words = own.split(' ').filter(word => !/^(auto|portrait|landscape)$/.test(word));
    const pixels = length => CSSNumericValue.parse(length).to('px').value;
    let size = [...words, 'landscape'];
    if (/^[\\d.]/.test(own)) {
      try { size = words.sort((a, b) => pixels(b) - pixels(a)); } catch { size = words; }
    }
    declarations.push(`size: ${size.join(' ')}`);
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`@page { ${declarations.map(text => text + ' !important;').join('')} }`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}"""

# Widens the page's own @page margins to the given pixels. A margin of zero is a design that
# reaches the paper's edge, and is left alone.
MAKE_ROOM = """room => {
  const rules = sheet => {
    try {
      if (sheet.media?.length && !/print|all/.test(sheet.media.mediaText)) return [];
      return [...sheet.cssRules].flatMap(rule => rule instanceof CSSPageRule
        ? (rule.selectorText ? [] : [rule]) : rules(rule.styleSheet ?? rule));
    } catch { return []; }  // a rule that holds no rules, or a sheet that was blocked
  };
  const own = [...document.styleSheets].flatMap(rules);
  for (const [name, pixels] of Object.entries(room)) {
    const style = own.findLast(rule => rule.style.getPropertyValue(name))?.style;
    const length = style?.getPropertyValue(name);
    if (parseFloat(length) > 0) {
      style.setProperty(name, `max(${length}, ${pixels}px)`, style.getPropertyPriority(name));
    }
  }
}"""

# Chromium loads nothing for a header or footer, so its assets go into it as data. This runs on
# the blank page, and returns the finished template with its height in CSS pixels.
PREPARE_TEMPLATE = """async (html, base, width) => {
  const load = async (address, from) => {
    try {
      const response = await fetch(new URL(address, from));
      return response.ok ? response : null;
    } catch { return null; }
  };
  const inline = async (address, from) => {
    if (/^\\s*(data:|#)/i.test(address)) return address;
    const response = await load(address, from);
    if (!response) return 'data:,';
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    await new Promise(done => reader.onloadend = done);
    return reader.result;
  };
  const inlineCss = async (css, from, depth = 0) => {
    const imports = /@import\\s*(?:url\\(\\s*)?["']?([^"')]+)["']?\\s*\\)?[^;]*;/gi;
    let imported = '';
    for (const [, address] of css.matchAll(imports)) {
      const response = depth < 4 && await load(address, from);
      if (response) imported += await inlineCss(await response.text(), response.url, depth + 1);
    }
    css = css.replace(imports, '');
    const urls = /url\\(\\s*(?:"([^"]*)"|'([^']*)'|([^)\\s]*))\\s*\\)/gi;
    const data = await Promise.all([...css.matchAll(urls)].map(async ([whole, ...forms]) => {
      const address = forms.join(''), inlined = await inline(address, from);
      return inlined === address ? whole : `url("${inlined}")`;
    }));
    return imported + css.replace(urls, () => data.shift());
  };

  const parsed = new DOMParser().parseFromString(html, 'text/html');
  const all = selector => parsed.querySelectorAll(selector);
  for (const style of all('style')) style.textContent = await inlineCss(style.textContent, base);
  for (const link of all('link[rel~=stylesheet i][href]')) {
    const response = await load(link.getAttribute('href'), base);
    const style = parsed.createElement('style');
    if (response) style.textContent = await inlineCss(await response.text(), response.url);
    link.replaceWith(style);
  }
  for (const inert of all('script, link, meta, base, iframe, object, embed, source, title')) {
    inert.remove();
  }
  for (const element of all('[style*="url(" i]')) {
    element.setAttribute('style', await inlineCss(element.getAttribute('style'), base));
  }
  for (const image of all('img, image')) {
    for (const name of ['srcset', 'loading']) image.removeAttribute(name);
    for (const name of ['src', 'href', 'xlink:href']) {
      const address = image.getAttribute(name);
      if (address) image.setAttribute(name, await inline(address, base));
    }
  }
  for (const field of all('.url')) {  // Chromium would fill in the made-up origin
    field.classList.remove('url');
    field.textContent = decodeURIComponent(new URL(base).pathname.slice(1));
  }

  const template = parsed.head.innerHTML + parsed.body.innerHTML;
  const box = document.createElement('div');
  box.style = `display: flex; align-items: start; width: ${width}px`;
  box.innerHTML = template;
  document.body.replaceChildren(box);
  for (const field of box.querySelectorAll('.pageNumber, .totalPages, .date, .title')) {
    field.textContent = '0';
  }
  await Promise.allSettled([...document.images].map(image => image.decode()));
  box.getBoundingClientRect();
  await document.fonts.ready;
  return {html: template, height: box.getBoundingClientRect().height};
}"""
