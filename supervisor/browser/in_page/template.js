// Chromium loads nothing for a header or footer, so its assets go into it as data. This runs on
// the blank page, and returns the finished template with its height in CSS pixels.
async function prepareTemplate(html, base, width, dating, isOnTheWeb) {
  const load = async (address, from) => {
    try {
      const response = await fetch(new URL(address, from));
      return response.ok ? response : null;
    } catch { return null; }
  };
  const inline = async (address, from) => {
    if (/^\s*(data:|#)/i.test(address)) return address;
    const response = await load(address, from);
    if (!response) return 'data:,';
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    await new Promise(done => reader.onloadend = done);
    return reader.result;
  };
  const inlineCss = async (css, from, depth = 0) => {
    const imports = /@import\s*(?:url\(\s*)?["']?([^"')]+)["']?\s*\)?[^;]*;/gi;
    let imported = '';
    for (const [, address] of css.matchAll(imports)) {
      const response = depth < 4 && await load(address, from);
      if (response) imported += await inlineCss(await response.text(), response.url, depth + 1);
    }
    css = css.replace(imports, '');
    const urls = /url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)/gi;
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
  for (const field of isOnTheWeb ? [] : all('.url')) {  // Chromium would fill in the made-up origin
    field.classList.remove('url');
    field.textContent = decodeURIComponent(new URL(base).pathname.slice(1));
  }
  for (const field of dating ? all('.date') : []) {  // Chromium would cut the year to two digits
    const two = '2-digit';
    field.classList.remove('date');
    field.textContent = new Date().toLocaleString(dating.locale ?? [], {
      year: 'numeric', month: two, day: two, hour: two, minute: two,
      timeZone: dating.timezone ?? undefined,
    });
  }

  const template = parsed.head.innerHTML + parsed.body.innerHTML;
  const box = document.createElement('div');
  box.style = `display: flex; align-items: start; width: ${width}px`;
  box.innerHTML = template;
  document.body.replaceChildren(box);
  for (const field of box.querySelectorAll('.pageNumber, .totalPages, .date, .title, .url')) {
    field.textContent = '0';
  }
  await Promise.allSettled([...document.images].map(image => image.decode()));
  box.getBoundingClientRect();
  await document.fonts.ready;
  return {html: template, height: box.getBoundingClientRect().height};
}
