// Finds content that does not get onto the paper, unless its author has put it away on purpose.

const TOLERANCE = 3;  // pixels, by which a slanted letter or a hanging mark may stick out
const PICTURES = 'img, svg, canvas, video, iframe, object, embed, input, select, textarea';
// What the others hold shows in the size of the block around them, and there are very many of them.
const BLOCKS = ':not(tr, td, th, col, br, span, a, b, i, em, strong, code, tt, svg *)';

// Gives the first thing that is cut off, and how much wider the paper would have to be for all.
// `paperAt` gives the edges of the printable area around a rectangle.
function findCut(paperAt, pageHeight) {
  state.cuttingBoxes = new Set();
  const end = performance.now() + 3000;
  let first = null, widening = 1, examined = null;
  for (const block of document.querySelectorAll(`body, body ${BLOCKS}`)) {
    const doubt = !examined?.contains(block) && doubtAbout(block, paperAt, pageHeight);
    if (doubt === 'whole') examined = block;
    for (const content of doubt ? contentsOf(block, doubt === 'whole') : []) {
      const cut = cutOf(content, paperAt, pageHeight);
      if (cut) {
        const text = cut.text?.slice(0, 40).trim().toWellFormed();
        first ??= {edge: cut.scrolls ? 'box' : cut.edge, text};
        widening = Math.max(widening, cut.widening ?? 1);
        if (cut.box && cut.edge === 'side') state.cuttingBoxes.add(cut.box);
      }
      if (first && performance.now() > end) break;
    }
  }
  return first && {...first, widening, boxes: state.cuttingBoxes.size};
}

// Lets the boxes that cut something off in the last print show all that they hold.
function openBoxes() {
  for (const box of state.cuttingBoxes) box.style.setProperty('overflow', 'visible', 'important');
}

// Whether to look at the 'whole' of a block, only at what is its 'own', or at nothing.
// Every job pays for this, so it asks for a style only when the sizes give a reason to.
function doubtAbout(block, paperAt, pageHeight) {
  const {scrollWidth, scrollHeight, clientWidth, clientHeight} = block;
  const box = block.getBoundingClientRect(), excess = scrollWidth - clientWidth;
  if (block.shadowRoot || block.localName === 'iframe') return 'whole';
  if (!box.width && !scrollWidth) return null;
  const overflows = Math.max(excess, scrollHeight - clientHeight) > TOLERANCE;
  if (overflows && getComputedStyle(block).overflow !== 'visible') return 'whole';
  const mayBeFixed = block.offsetParent === null && block !== document.body;
  if (mayBeFixed && box.top + scrollHeight > pageHeight) return 'whole';
  const {left, right, top, bottom} = box;
  const reach = {left: left - excess, right: right + excess, top, bottom};
  return beyond(reach, paperAt(box)) && 'own';
}

// Each picture and each run of text that shows, with or without those of the blocks inside.
function* contentsOf(element, withInner) {
  const shows = () => element.checkVisibility({opacityProperty: true, visibilityProperty: true});
  if (element.matches(PICTURES)) {
    // A photo may be cropped, but a chart or a field loses some of what it says.
    const isChart = element.matches('canvas, svg:has(text), input, select, textarea');
    if (shows()) yield {element, isChart, box: element.getBoundingClientRect()};
    return;
  }
  for (const node of [...element.childNodes, ...element.shadowRoot?.children ?? []]) {
    if (node.nodeType === Node.ELEMENT_NODE) {
      if (withInner || !node.matches(BLOCKS)) yield* contentsOf(node, withInner);
    } else if (node.nodeType === Node.TEXT_NODE && node.data.trim() && shows()) {
      const range = state.range ??= new Range();
      range.selectNode(node);
      yield {element, text: node.data.trim(), box: range.getBoundingClientRect(), node};
    }
  }
}

function* wordsOf({element, node}) {
  const {range} = state;
  for (const {0: word, index} of node.data.matchAll(/\S+/g)) {
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    // The words after it help the author to find the place.
    const text = node.data.slice(index, index + 200).replace(/\s+/g, ' ').trim();
    yield {element, text, box: range.getBoundingClientRect()};
  }
}

// The edge of `limits` that the box passes, if any. A line is taller than its letters.
function beyond(box, limits, lineHeight = 0) {
  const upright = Math.max(TOLERANCE, lineHeight / 3);
  if (box.right > limits.right + TOLERANCE || box.left < limits.left - TOLERANCE) return 'side';
  if (box.bottom > limits.bottom + upright) return 'bottom';
  return box.top < limits.top - upright ? 'top' : null;
}

function isOutside(box, limits) {
  return box.left >= limits.right - TOLERANCE || box.right <= limits.left + TOLERANCE
    || box.top >= limits.bottom - TOLERANCE || box.bottom <= limits.top + TOLERANCE;
}

function cutOf(content, paperAt, pageHeight) {
  const cut = cutOfBox(content, paperAt, pageHeight);
  if (!content.node) return cut ?? cutInside(content);
  // Spaces may hang over an edge, so text counts as cut only if one of its words is.
  for (const word of cut ? wordsOf(content) : []) {
    if (cutOfBox(word, paperAt, pageHeight)) return {...cut, text: word.text};
  }
  return null;
}

// A text area and a frame scroll by themselves.
function cutInside({element, box}) {
  const isField = element.localName === 'textarea';
  const inner = isField ? element : element.contentDocument?.scrollingElement;
  const text = (inner?.value ?? inner?.innerText ?? '').trim().replace(/\s+/g, ' ');
  if (!text || element.scrolling === 'no' || box.width < 10 || box.right < 0) return null;
  const {scrollHeight, clientHeight, scrollWidth, clientWidth} = inner;
  const excess = Math.max(scrollHeight - clientHeight, scrollWidth - clientWidth);
  return excess > 20 ? {edge: 'bottom', scrolls: true, text: text.slice(-40)} : null;
}

// Follows the content outward through the boxes that hold it, to the first that cuts it.
function cutOfBox(content, paperAt, pageHeight) {
  const {element, text, box} = content;
  if (!box.width || !box.height) return null;
  const paper = paperAt(box), {fontSize, writingMode} = getComputedStyle(element);
  const lineHeight = text ? parseFloat(fontSize) * 1.3 : 0;
  // Vertical text goes on to the next page sideways.
  if (writingMode !== 'horizontal-tb' && isVertical()) return null;
  const placed = [];  // The boxes so far that their author has moved.
  let clips = true, containing = null;
  for (let holder = element; holder; holder = holder.parentElement ?? holder.parentNode.host) {
    const style = getComputedStyle(holder);
    if (isHiddenOnPurpose(holder, style)) return null;
    clips ||= holder === containing;
    if (clips && (text || holder !== element) && hasOwnOverflow(holder, style)) {
      const limits = holder.getBoundingClientRect(), edge = beyond(box, limits, lineHeight);
      const overflow = edge === 'side' ? style.overflowX : style.overflowY;
      if (edge && overflow !== 'visible') {
        const scrolls = /auto|scroll/.test(overflow);  // Nobody can scroll on paper.
        const isLost = Math.min(limits.width, limits.height) >= 10
          && !placed.some(moved => isPutAway(moved, limits))
          && (scrolls || isClippedByMistake(content, placed, limits, edge, paper, pageHeight));
        return isLost && style.textOverflow === 'clip' ? {edge, box: holder, scrolls} : null;
      }
    }
    if (isPlaced(style)) placed.push(holder);
    if (/absolute|fixed/.test(style.position)) [clips, containing] = [false, holder.offsetParent];
    if (style.position === 'fixed' && !containing) paper.bottom = paper.top + pageHeight;
  }
  const edge = beyond(box, paper, lineHeight);
  return edge && cutAtPaper(content, placed, edge, paper);
}

// A box that hides its overflow mostly does so on purpose. It does not if it is as large as the
// paper, or if what runs out of it is the end of a table or a chart.
function isClippedByMistake(content, placed, limits, edge, paper, pageHeight) {
  const {element, text, isChart, box} = content;
  const overBothSides = box.left < limits.left - TOLERANCE && box.right > limits.right + TOLERANCE;
  if (isChart) return edge === 'side' && !overBothSides && !isOutside(box, limits);
  if (!text || placed.length) return false;
  if (edge !== 'side') return limits.height > 0.8 * pageHeight;
  const table = element.closest('table')?.getBoundingClientRect();
  if (table && beyond(table, limits) === 'side' && table.width > limits.width * 1.02) {
    return !isOutside(table, limits) && limits.height >= box.height && limits.width > 200;
  }
  return !isOutside(box, limits) && limits.width > 0.7 * (paper.right - paper.left);
}

function cutAtPaper({element, text, isChart, box}, placed, edge, paper) {
  const isRightToLeft = getComputedStyle(document.body).direction === 'rtl';
  const isBeforeStart = box.bottom <= paper.top
    || (isRightToLeft ? box.left >= paper.right : box.right <= paper.left);
  const isMeant = moved => !(text || isChart) || isPutAway(moved, paper);
  const bleeds = !text && !isChart && parseFloat(getComputedStyle(element).marginLeft) < 0;
  if (isBeforeStart || bleeds || placed.some(isMeant)) return null;
  const reach = element.closest('table')?.getBoundingClientRect() ?? box;
  const left = Math.min(reach.left, box.left), right = Math.max(reach.right, box.right);
  const room = paper.right - paper.left;
  // Shrinking does not bring back what was pulled out over the edge where the lines begin.
  const isPulledOut = isRightToLeft ? box.right > paper.right : box.left < paper.left;
  if (isPulledOut && right - left <= room) return {edge: 'start'};
  const needed = Math.max(right, paper.right) - Math.min(left, paper.left);
  return {edge, widening: edge === 'side' ? needed / room : 1};
}

// The overflow of the root, or else of the body, is that of the paper.
function hasOwnOverflow(holder, style) {
  const root = document.documentElement;
  if (style.overflow === 'visible' || holder === root || style.display === 'inline') return false;
  return holder !== document.body || getComputedStyle(root).overflow !== 'visible';
}

function isHiddenOnPurpose(holder, style) {
  return style.clip !== 'auto' || style.clipPath !== 'none' || style.scrollSnapType !== 'none'
    || style.webkitLineClamp !== 'none' || holder.inert || holder.localName === 'marquee'
    || (holder.ariaHidden === 'true' && !holder.matches('svg:has(text), :has(> svg text)'))
    || Math.abs(parseFloat(style.textIndent)) > 500 || style.textIndent === '100%'
    || style.animationIterationCount.includes('infinite');
}

function isPlaced(style) {
  const {position, left, top, transform, translate, rotate, marginLeft} = style;
  return /absolute|fixed/.test(position) || parseFloat(marginLeft) < -100
    || (position === 'relative' && Boolean(parseFloat(left) || parseFloat(top)))
    || !new DOMMatrix(transform).isIdentity || /[1-9]/.test(translate + rotate);
}

// A moved box is put away if it is turned like a ribbon, faint like a watermark, or wholly outside
// the limits. But one that keeps within a wide box around it is part of a layout that does not fit.
function isPutAway(holder, limits) {
  const {transform, rotate, opacity} = getComputedStyle(holder);
  if (/[1-9]/.test(rotate) || Math.abs(new DOMMatrix(transform).b) > 0.01) return true;
  if (opacity < 0.3) return true;
  const box = holder.getBoundingClientRect();
  const around = holder.offsetParent?.getBoundingClientRect();
  return isOutside(box, limits) && !(around && !beyond(box, around) && !isOutside(around, limits));
}
