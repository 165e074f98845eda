// Finds out what the finished page says about itself, and what help it needs to be printed.
function inspect() {
  const styles = [...document.querySelectorAll('style')].map(style => style.textContent).join('');
  const has = selector => document.querySelector(selector) !== null;
  // A plain page is spared the search through its elements and rules.
  const hasOtherStyles = styles.includes('@import') || has('link, script');
  const mayHyphenate = hasOtherStyles || styles.includes('hyphens') || has('[style*=hyphens]');
  const meta = (...names) => {
    const found = document.querySelector(names.map(name => `meta[name="${name}" i]`).join());
    return found?.getAttribute('content')?.trim().slice(0, 2000).toWellFormed() ?? '';
  };
  const inlinePhoto = /data:image\/(jpe?g|webp|avif)/i;
  return {
    metadata: {
      author: meta('author', 'dc.creator', 'dcterms.creator'),
      description: meta('description', 'dc.description', 'dcterms.description'),
      keywords: meta('keywords'),
      language: document.documentElement?.getAttribute('lang')?.trim().slice(0, 40) ?? '',
    },
    languages: mayHyphenate ? hyphenatedLanguages() : [],
    hasSoftHyphens: document.documentElement?.textContent.includes('\xad') ?? false,
    hasTables: has('.tympan-fit-tables table'),
    hasPhotos: inlinePhoto.test(styles) || has('img[src^="blob:"], [src^="data:image" i]')
      || has('[style*="data:image" i], [*|href^="data:image" i]'),
    hasDroppedCss: /target-(counter|text)|leader\(/i.test(styles)
      || /(?<![\w-])size\s*:[^;{}]{0,60}?(auto|\ba[0-26-8]\b)/i.test(styles),
    ...ownPaper(hasOtherStyles || styles.includes('@page')),
  };
}

function hyphenatedLanguages() {
  const languages = new Set(), texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    if (text.data.trim().length > 4 && getComputedStyle(text.parentElement).hyphens === 'auto') {
      languages.add(text.parentElement.closest('[lang]')?.getAttribute('lang').slice(0, 40));
    }
  }
  return [...languages].filter(Boolean).slice(0, 20);
}

// The sizes that the page's @page rules give in lengths, and whether any of them has no margin.
function ownPaper(mayHaveRules) {
  const rules = mayHaveRules ? pageRules().map(rule => rule.cssText) : [];
  const written = rules.map(rule => rule.match(/ size: ([\d.][^;!]*)/)?.[1]);
  const sizes = written.map(size => size?.trim().split(' ').map(pixels));
  return {
    sizes: sizes.filter(size => size?.every(Number.isFinite)).slice(0, 20)
      .map(([width, height = width]) => [width, height]),
    reachesEdge: rules.some(rule => / margin[\w-]*:[^;]* 0[a-z]*\b(?!\.)/.test(rule)),
  };
}
