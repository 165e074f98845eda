// The part of the document that a reader can scroll to, in CSS pixels. `left` and `top` are
// measured from the viewport at its first position, and are negative if the page begins elsewhere
// than at its upper left corner, as one in Arabic does. `hiddenLeft` is the width that the page
// hides to the left of that part, which Chromium counts when it is told what to capture.
function pageArea() {
  const root = document.documentElement, scroller = document.scrollingElement ?? root;
  if (!root) return {left: 0, top: 0, width: innerWidth, height: innerHeight, hiddenLeft: 0};
  const rootStyle = getComputedStyle(root), bodyStyle = getComputedStyle(document.body ?? root);
  const {overflowX} = rootStyle.overflow === 'visible' ? bodyStyle : rootStyle;
  const fullWidth = Math.max(scroller.scrollWidth, innerWidth);
  const height = Math.max(scroller.scrollHeight, innerHeight);
  // Pages hide their side menus in this way. A hidden height is more often a dialog's doing.
  const width = /hidden|clip/.test(overflowX) ? innerWidth : fullWidth;
  const {writingMode, direction} = bodyStyle, isVertical = writingMode !== 'horizontal-tb';
  const beginsRight = isVertical ? writingMode.endsWith('rl') : direction === 'rtl';
  return {
    left: beginsRight ? innerWidth - width : 0,
    top: isVertical && direction === 'rtl' ? innerHeight - height : 0,
    width,
    height,
    hiddenLeft: beginsRight ? fullWidth - width : 0,
  };
}

function nextFrame() {
  return new Promise(done => { requestAnimationFrame(done); setTimeout(done, 250); });
}

// Shows the page one screen at a time, if its scripts watch for what comes into sight. A page that
// grows without end is followed for a few screens. Returns null if it was not scrolled, and else
// whether its end was reached.
async function reveal(patience) {
  const EXTRA_SCREENS = 5, end = performance.now() + patience, {height} = pageArea();
  const isWatched = !dispatchEvent(new Event('tympan-ask-scrolling', {cancelable: true}));
  if (!isWatched || height <= innerHeight) return null;
  const lowest = height + EXTRA_SCREENS * innerHeight;
  let top = 0;
  for (; top < Math.min(pageArea().height, lowest) && performance.now() < end; top += innerHeight) {
    scrollTo({top, behavior: 'instant'});
    await nextFrame();
    await nextFrame();
  }
  scrollTo({top: 0, behavior: 'instant'});
  return top >= pageArea().height;
}
