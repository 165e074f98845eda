// Finds out what the finished page says about itself, and what help it needs to be printed.
function inspect() {
  const meta = (...names) => {
    const found = names.map(name => document.querySelector(`meta[name="${name}" i][content]`));
    return (found.find(Boolean)?.content ?? '').trim().slice(0, 2000).toWellFormed();
  };
  const languages = new Set();
  let hasSoftHyphens = false;
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    hasSoftHyphens ||= text.data.includes('\xad');
    if (/\p{L}{5}/u.test(text.data) && getComputedStyle(text.parentElement).hyphens === 'auto') {
      languages.add(text.parentElement.closest('[lang]')?.getAttribute('lang').slice(0, 40));
    }
  }
  const styles = [...document.querySelectorAll('style')].map(style => style.textContent).join('');
  const inlinePhoto = /data:image\/(jpe?g|webp|avif)/i;
  return {
    metadata: {
      author: meta('author', 'dc.creator', 'dcterms.creator'),
      description: meta('description', 'dc.description', 'dcterms.description'),
      keywords: meta('keywords'),
      language: document.documentElement?.getAttribute('lang')?.trim().slice(0, 40) ?? '',
    },
    languages: [...languages].filter(Boolean).slice(0, 20),
    hasSoftHyphens,
    hasTables: document.querySelector('.tympan-fit-tables table') !== null,
    hasPhotos: inlinePhoto.test(styles) || document.querySelector('[style*="data:image" i]') !== null
      || [...document.images].some(image => /^blob:/.test(image.currentSrc)
        || inlinePhoto.test(image.currentSrc.slice(0, 20))),
    hasDroppedCss: /target-(counter|text)|leader\(|(?<![\w-])size\s*:[^;{}]{0,60}?(auto|\ba[0-26-8]\b)/i
      .test(styles),
    ...ownPaper(),
  };
}

// The sizes that the page's @page rules give in lengths, and whether any of them has no margin.
function ownPaper() {
  const rules = pageRules();
  const sizes = rules.map(rule => rule.style.size.split(' ').map(pixels));
  return {
    sizes: sizes.filter(size => size.every(Number.isFinite)).slice(0, 20)
      .map(([width, height = width]) => [width, height]),
    reachesEdge: rules.some(({style}) => parseFloat(style.marginRight) === 0),
  };
}
