// Finds content that does not get onto the paper, unless its author has put it away on purpose.

const TOLERANCE = 3;  // pixels, by which a slanted letter or a hanging mark may stick out
const PICTURES = 'img, svg, canvas, video, iframe, object, embed';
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
        first ??= {edge: cut.scrolls ? 'box' : cut.edge, text: cut.text?.slice(0, 40).toWellFormed()};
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
function* contentsOf(block, withInner) {
  const shows = element => element.checkVisibility({opacityProperty: true, visibilityProperty: true});
  if (block.matches(PICTURES)) {
    if (shows(block)) yield {element: block, text: '', box: block.getBoundingClientRect()};
    return;
  }
  for (const node of block.childNodes) {
    if (node.nodeType === Node.ELEMENT_NODE) {
      if (withInner || !node.matches(BLOCKS)) yield* contentsOf(node, withInner);
    } else if (node.nodeType === Node.TEXT_NODE && node.data.trim() && shows(block)) {
      const range = state.range ??= new Range();
      range.selectNode(node);
      yield {element: block, text: node.data.trim(), box: range.getBoundingClientRect(), node};
    }
  }
}

function* wordsOf({element, node}) {
  const {range} = state;
  for (const {0: text, index} of node.data.matchAll(/\S+/g)) {
    range.setStart(node, index);
    range.setEnd(node, index + text.length);
    // The words after it help the author to find the place.
    const onward = node.data.slice(index, index + 200).replace(/\s+/g, ' ').trim();
    yield {element, text: onward, box: range.getBoundingClientRect()};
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

// Spaces may hang over an edge, so text counts as cut only if one of its words is.
function cutOf(content, paperAt, pageHeight) {
  const cut = cutOfBox(content, paperAt, pageHeight);
  if (!cut || !content.node) return cut;
  for (const word of wordsOf(content)) {
    if (cutOfBox(word, paperAt, pageHeight)) return {...cut, text: word.text};
  }
  return null;
}

// Follows the content outward through the boxes that hold it, to the first that cuts it.
function cutOfBox({element, text, box}, paperAt, pageHeight) {
  if (!box.width || !box.height) return null;
  const paper = paperAt(box), {fontSize, writingMode} = getComputedStyle(element);
  const lineHeight = text ? parseFloat(fontSize) * 1.3 : 0;
  // Vertical text goes on to the next page sideways.
  if (writingMode !== 'horizontal-tb' && isVertical()) return null;
  const placed = [];  // The boxes so far that their author has moved.
  let clips = true, containing = null;
  for (let holder = element; holder; holder = holder.parentElement) {
    const style = getComputedStyle(holder);
    if (isHiddenOnPurpose(holder, style)) return null;
    clips ||= holder === containing;
    if (clips && (text || holder !== element) && hasOwnOverflow(holder, style)) {
      const limits = holder.getBoundingClientRect(), edge = beyond(box, limits, lineHeight);
      const overflow = edge === 'side' ? style.overflowX : style.overflowY;
      if (edge && overflow !== 'visible') {
        if (placed.length || Math.min(limits.width, limits.height) < 10) return null;
        // Nobody can scroll on paper.
        if (/auto|scroll/.test(overflow)) return {edge, box: holder, scrolls: true};
        // A box that hides its overflow does so on purpose, unless it is as large as the paper.
        const isPaperSized = edge === 'side'
          ? limits.width > 0.7 * (paper.right - paper.left) : limits.height > 0.8 * pageHeight;
        const runsOver = edge === 'bottom' || !isOutside(box, limits) || element.closest('table');
        return text && isPaperSized && runsOver && style.textOverflow === 'clip' ? {edge, box: holder} : null;
      }
    }
    if (isPlaced(style)) placed.push(holder);
    if (/absolute|fixed/.test(style.position)) [clips, containing] = [false, holder.offsetParent];
    if (style.position === 'fixed' && !containing) paper.bottom = paper.top + pageHeight;
  }
  const edge = beyond(box, paper, lineHeight);
  const isRightToLeft = getComputedStyle(document.body).direction === 'rtl';
  const isBeforeStart = box.bottom <= paper.top
    || (isRightToLeft ? box.left >= paper.right : box.right <= paper.left);
  if (!edge || isBeforeStart || placed.some(holder => !text || isPutAway(holder, paper))) return null;
  const reach = element.closest('table')?.getBoundingClientRect() ?? box;
  const fits = Math.max(reach.width, box.width) <= paper.right - paper.left;
  // Shrinking does not bring back what was pulled out over the edge where the lines begin.
  if (fits && (isRightToLeft ? box.right > paper.right : box.left < paper.left)) return {edge: 'start'};
  const width = Math.max(reach.right, box.right, paper.right) - Math.min(reach.left, box.left, paper.left);
  return {edge, widening: edge === 'side' ? width / (paper.right - paper.left) : 1};
}

// The overflow of the root, or else of the body, is that of the paper.
function hasOwnOverflow(holder, style) {
  const root = document.documentElement;
  if (style.overflow === 'visible' || holder === root || style.display === 'inline') return false;
  return holder !== document.body || getComputedStyle(root).overflow !== 'visible';
}

function isHiddenOnPurpose(holder, style) {
  return style.clip !== 'auto' || style.clipPath !== 'none' || style.scrollSnapType !== 'none'
    || style.webkitLineClamp !== 'none' || holder.ariaHidden === 'true' || holder.inert
    || holder.localName === 'marquee' || Math.abs(parseFloat(style.textIndent)) > 500
    || style.textIndent === '100%' || style.animationIterationCount.includes('infinite');
}

function isPlaced(style) {
  const {position, left, top, transform, translate, rotate, marginLeft} = style;
  return /absolute|fixed/.test(position) || parseFloat(marginLeft) < -100
    || (position === 'relative' && Boolean(parseFloat(left) || parseFloat(top)))
    || [transform, translate, rotate].some(value => value !== 'none');
}

// A moved box is put away if it is turned, as a ribbon is, or if it lies wholly off the paper. But
// one that keeps within a wide box around it is part of a layout that does not fit.
function isPutAway(holder, paper) {
  const {transform, rotate} = getComputedStyle(holder), box = holder.getBoundingClientRect();
  if (rotate !== 'none' || Math.abs(new DOMMatrix(transform).b) > 0.01) return true;
  const around = holder.offsetParent?.getBoundingClientRect();
  return isOutside(box, paper) && !(around && !beyond(box, around) && !isOutside(around, paper));
}
