const SEEN = {visibilityProperty: true, opacityProperty: true};

// Gets the page ready for its picture. Gives the `fault` of the selector, or else the `clip` to
// capture, whether that is `beyond` the viewport, and what the picture will lack.
async function frame(capture, selector, padding) {
  if (padding) addStyle(`:where(html) { padding: ${padding}px }`);
  document.activeElement?.style?.setProperty('caret-color', 'transparent', 'important');
  const outermost = document.body ?? document.documentElement;
  const isHidden = !!outermost && !outermost.checkVisibility(SEEN)
    && ![...outermost.querySelectorAll('*')].some(element => element.checkVisibility(SEEN));
  if (capture === 'viewport' && !selector) return {isHidden};

  scrollTo({left: 0, top: 0, behavior: 'instant'});
  const area = pageArea(), elements = [...elementsIn(document)];
  const isLarger = area.width > innerWidth || area.height > innerHeight;
  if (isLarger) {
    holdStill(elements);
    moveToTheEdges(elements, area);
  }
  const found = selector ? await find(selector, area) : {box: area, inside: elements};
  if (found.fault) return found;
  const {left, top, width, height} = found.box;
  return {
    clip: {x: left - area.left + area.hiddenLeft, y: top - area.top, width, height},
    beyond: left < 0 || top < 0 || left + width > innerWidth || top + height > innerHeight,
    matches: found.matches,
    isClipped: found.isClipped,
    scroller: largestScroller(found.inside),
    isHidden,
  };
}

function* elementsIn(root) {
  for (const element of root.querySelectorAll('*')) {
    yield element;
    // A form's members give way to its fields of the same names.
    if (element.shadowRoot instanceof ShadowRoot) yield* elementsIn(element.shadowRoot);
  }
}

function setImportant(element, values) {
  for (const name in values) element.style?.setProperty(name, values[name], 'important');
}

// The window's moment at one pixel (see watchers.js) would start transitions and animations anew.
// This also ends the animations that follow the scrolling, such as those that fade a section in.
function holdStill(elements) {
  const tell = view => {
    try { view.dispatchEvent(new Event('tympan-hold')); } catch {}  // another origin's frame
    for (let index = 0; index < view.length; index++) tell(view[index]);
  };
  tell(window);
  for (const {playState, effect} of document.getAnimations()) {
    if (playState !== 'paused' || !effect?.target || effect.pseudoElement) continue;
    const {animationDuration, animationDelay} = getComputedStyle(effect.target);
    setImportant(effect.target,
      {'animation-duration': animationDuration, 'animation-delay': animationDelay});
  }
  const sheet = addStyle(`@layer { *, ::before, ::after {
    transition: none !important; animation-timeline: auto !important;
    animation-duration: 0s !important; animation-delay: 0s !important } }`);
  for (const {shadowRoot} of elements) shadowRoot?.adoptedStyleSheets?.push(sheet);
}

// What clings to the foot of the window would cover the middle of the page, and what waits outside
// the window would come into sight. Both go where they are once the reader has scrolled to the end.
function moveToTheEdges(elements, area) {
  const below = area.top + area.height - innerHeight, beside = area.left + area.width - innerWidth;
  const changes = elements.flatMap(element => {
    const style = getComputedStyle(element);
    if (style.position === 'sticky' && style.bottom !== 'auto') {
      return [[element, {bottom: 'auto'}]];
    }
    if (style.position !== 'fixed' || element.offsetParent) return [];
    if (!element.getClientRects().length) return [];
    const box = element.getBoundingClientRect(), declared = element.computedStyleMap();
    const isOnFoot = `${declared.get('top')}` === 'auto' && `${declared.get('bottom')}` !== 'auto';
    const down = box.top >= innerHeight || (isOnFoot && box.top > 0) ? below : 0;
    const across = box.left >= innerWidth ? beside : box.right <= 0 ? area.left : 0;
    const moved = (near, far, by) =>
      by && {[near]: `calc(${style[near]} + ${by}px)`, [far]: `calc(${style[far]} - ${by}px)`};
    return [[element, {...moved('top', 'bottom', down), ...moved('left', 'right', across)}]];
  });
  for (const [element, values] of changes) setImportant(element, values);
}

// The first visible match, brought into sight inside any box that scrolls.
async function find(selector, area) {
  let matches;
  try { matches = [...document.querySelectorAll(selector)]; } catch { return {fault: 'invalid'}; }
  const hasArea = ({width, height}) => width > 0 && height > 0;
  const visible = matches.filter(
    it => it.checkVisibility(SEEN) && hasArea(it.getBoundingClientRect()));
  if (!visible.length) return {fault: matches.length ? 'hidden' : 'missing'};
  const [element] = visible;
  let part = await shownPart(element, area);
  for (const place of ['center', 'start']) {
    if (!part.isClipped) break;
    element.scrollIntoView({block: place, inline: place, behavior: 'instant'});
    scrollTo({left: 0, top: 0, behavior: 'instant'});
    part = await shownPart(element, area);
  }
  if (!hasArea(part.box)) return {fault: 'outside'};
  return {...part, matches: visible.length, inside: [element, ...elementsIn(element)]};
}

// Only an observer knows of every box that clips an element.
async function shownPart(element, area) {
  const {intersectionRect: shown, boundingClientRect: whole} = await new Promise(done => {
    const everywhere = {root: document, rootMargin: `${Math.max(area.width, area.height)}px`};
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      done(entry);
    }, everywhere);
    observer.observe(element);
  });
  // Chromium paints the edge of a box at the nearest pixel.
  const left = Math.round(Math.max(shown.left, area.left));
  const top = Math.round(Math.max(shown.top, area.top));
  const width = Math.round(Math.min(shown.right, area.left + area.width)) - left;
  const height = Math.round(Math.min(shown.bottom, area.top + area.height)) - top;
  const isClipped = width < whole.width - 1.5 || height < whole.height - 1.5;
  return {box: {left, top, width, height}, isClipped};
}

// The largest box that shows only a part of its content, with the number of pixels that it hides.
function largestScroller(elements) {
  const SLACK = 4, root = document.documentElement;
  const bodyIsWindow = root && getComputedStyle(root).overflow === 'visible';
  let largest = null;
  for (const element of elements) {
    if (element === root || (element === document.body && bodyIsWindow)) continue;
    const {overflowX, overflowY} = getComputedStyle(element);
    const hidden = (overflow, side) =>
      /auto|scroll/.test(overflow) ? element[`scroll${side}`] - element[`client${side}`] : 0;
    const across = hidden(overflowX, 'Width'), down = hidden(overflowY, 'Height');
    if (Math.max(across, down) <= SLACK || !element.checkVisibility(SEEN)) continue;
    const size = element.clientWidth * element.clientHeight;
    if (size > (largest?.size ?? 0)) {
      const id = element.getAttribute('id');
      const name = `${element.localName}${id ? `#${id}` : ''}`.slice(0, 60);
      const side = down > across ? 'height' : 'width';
      largest = {size, name, side, pixels: Math.max(across, down)};
    }
  }
  return largest;
}
