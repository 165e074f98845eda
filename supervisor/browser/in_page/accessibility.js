// Makes the tags of the PDF say what the page says about its pictures. Where the page says too
// little, a note takes the place of the description, and the check for PDF/UA refuses it by name.
function describePictures() {
  const ICON = 48;  // pixels. A drawing that is no larger is taken for decoration.
  const SHAPES = 'path, rect, circle, ellipse, polygon, polyline, line, image, use';
  const EMBEDDED = 'input[type=image i], video[poster], embed, object[data]';
  state.postponing?.replaceSync('');
  const isMeant = element => element.checkVisibility({visibilityProperty: true})
    && !element.closest('[aria-hidden=true i]') && !element.parentElement?.closest('[role=img]');
  const isDecoration = element => /^(none|presentation)$/i.test(element.getAttribute('role'))
    || element.getAttribute('alt')?.trim() === '';
  const description = element => [
    ...['aria-label', 'alt', 'title', 'aria-labelledby'].map(name => element.getAttribute(name)),
    element.querySelector(':scope > title')?.textContent,
    element.localName === 'canvas' ? element.textContent : '',
  ].find(text => text?.trim())?.trim();
  const nameOf = element => {
    const source = ['poster', 'src', 'srcset', 'data']
      .map(name => element.getAttribute(name)).find(Boolean);
    const id = element.id ? ` id="${element.id}"` : '';
    return source && !/^\s*(data|blob):/i.test(source) ? source : `<${element.localName}${id}>`;
  };
  const describe = (element, text) => {
    element.setAttribute('role', 'img');
    element.setAttribute('aria-label', text.slice(0, 2000));
  };

  for (const image of document.images) if (image.alt && !image.alt.trim()) image.alt = '';
  const pictures = [...document.querySelectorAll('img, svg:not(svg svg), canvas')]
    .filter(picture => isMeant(picture) && !isDecoration(picture));
  const sizes = pictures.map(picture => picture.getBoundingClientRect());
  const lost = [...document.body?.querySelectorAll(':not(svg *)') ?? []].flatMap(element => {
    if (!isRasterised(element) || !isMeant(element)) return [];
    const inside = pictures.filter(picture => element.contains(picture)).map(nameOf);
    return [element.innerText?.trim(), ...inside].filter(Boolean).slice(0, 1);
  });
  pictures.forEach((picture, at) => {
    const {width, height} = sizes[at], text = description(picture);
    if (picture.localName === 'img') {
      if (!text) describe(picture, `tympan-undescribed:${nameOf(picture)}`);
    } else if (picture.hasAttribute('aria-labelledby')) {
      picture.setAttribute('role', 'img');
    } else if (text) {
      // As a picture it hides the words in it, which a screen reader has read until now.
      const words = picture.matches('[role=img]') ? [] : [...picture.querySelectorAll('text')];
      describe(picture, [text, ...words.map(word => word.textContent)].join(' '));
    } else if (picture.localName === 'canvas'
        || (Math.min(width, height) > ICON && picture.querySelector(SHAPES))) {
      describe(picture, `tympan-undescribed:${nameOf(picture)}`);
    }
  });
  const framed = [...document.querySelectorAll('iframe, object')].filter(isMeant)
    .filter(frame => frame.contentDocument?.contentType === 'text/html')
    .flatMap(frame => [...frame.contentDocument.images]);
  const embedded = [...document.querySelectorAll(EMBEDDED)]
    .filter(element => element.contentDocument?.contentType !== 'text/html');
  const unnamed = [...framed, ...embedded]
    .filter(picture => isMeant(picture) && !isDecoration(picture) && !description(picture));
  for (const element of embedded) {
    if (description(element)) describe(element, description(element));
  }
  // These get no tag at all, so a dot carries the note of each. The PDF is never delivered.
  const notes = [
    ...lost.map(text => `tympan-unreadable:${text}`),
    ...unnamed.map(picture => `tympan-undescribed:${nameOf(picture)}`),
  ];
  for (const note of notes.slice(0, 10)) {
    const dot = document.documentElement.appendChild(document.createElement('canvas'));
    dot.style.cssText = 'all: initial; position: fixed; inset: 0; width: 1px; height: 1px';
    dot.getContext('2d').fillRect(0, 0, dot.width, dot.height);
    describe(dot, note);
  }
}

function isRasterised(element) {
  const {filter, transform} = getComputedStyle(element);
  if (filter !== 'none') return true;
  if (!transform.startsWith('matrix3d')) return false;
  const {m14, m24} = new DOMMatrix(transform);
  return m14 !== 0 || m24 !== 0;
}
