// What would make a visitor think that the page is broken: 'blank', 'malformed', or null.
function visibleFault() {
  const root = document.body ?? document.documentElement;
  if (document.contentType.endsWith('xml') && document.querySelector('parsererror')) {
    return 'malformed';
  }
  return root && showsSomething(root) ? null : 'blank';
}

function showsSomething(element) {
  const style = getComputedStyle(element);
  if (style.display === 'none' || style.opacity === '0') return false;
  const nodes = [...element.childNodes, ...element.shadowRoot?.childNodes ?? []];
  const hasText = nodes.some(node => node instanceof Text && node.data.trim());
  if (style.visibility === 'visible' && (hasText || isDrawn(element, style))) return true;
  return nodes.some(node => node instanceof Element && showsSomething(node));
}

function isDrawn(element, style) {
  const adds = side => !['none', 'normal'].includes(getComputedStyle(element, side).content);
  if (style.backgroundImage !== 'none' || adds('::before') || adds('::after')) return true;
  const {width, height} = element.getBoundingClientRect();
  if (element === document.body || !width || !height) return false;
  // A custom element may keep its content where no script can look.
  return element.localName.includes('-')
    || element.matches(`img, svg, canvas, video, audio, iframe, frame, object, embed, input, select,
      textarea, progress, meter`)
    || style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderWidth !== '0px';
}
