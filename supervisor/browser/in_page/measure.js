// Measures the document during the next print, and leaves the result in `state.measured`.
//
// Media queries are told of the paper after the pages are laid out, and before they are drawn.
// That is the only moment at which a script can see where everything ends up.
function watchPrint(withHeight) {
  state.measured = null;
  const near = (name, size) => `(${size - 1}px <= ${name} <= ${size + 1}px)`;
  state.screenQuery = matchMedia(`${near('width', innerWidth)} and ${near('height', innerHeight)}`);
  state.screenQuery.addEventListener('change', () => { state.measured = measure(withHeight); }, {once: true});
}

function measure(withHeight) {
  const root = document.documentElement;
  const view = document.compatMode === 'BackCompat' && document.body ? document.body : root;
  // The root has a rectangle on each page, and the pages follow each other without a gap.
  const pages = [...root?.getClientRects() ?? []], {writingMode} = getComputedStyle(document.body ?? root);
  const isHorizontal = writingMode === 'horizontal-tb';
  const pageAt = box => Math.max(0, pages.findLastIndex(page => isHorizontal
    ? page.top <= box.top + 0.5
    : writingMode === 'vertical-rl' ? page.right >= box.right - 0.5 : page.left <= box.left + 0.5));
  state.references?.measure(target => {
    const contents = new Range();
    contents.selectNodeContents(target);
    const box = target.getClientRects()[0] ?? contents.getClientRects()[0];
    return box ? pageAt(box) : null;
  });
  const {clientWidth, clientHeight} = view;
  const paperAt = box => ({
    left: -scrollX,
    right: -scrollX + clientWidth + pages[pageAt(box)].width - pages[0].width,
    top: -scrollY,
    bottom: Infinity,
  });
  return {
    pages: pages.length,
    room: clientHeight,
    height: withHeight ? scrollY + lowestEdge(root) + parseFloat(getComputedStyle(root).marginBottom) : 0,
    cut: isHorizontal && pages.length && document.body ? findCut(paperAt, clientHeight) : null,
  };
}

function lowestEdge(element) {
  const {position, overflowY} = getComputedStyle(element);
  if (position === 'fixed') return 0;
  let lowest = element.getBoundingClientRect().bottom;
  for (const child of overflowY === 'visible' || element.matches('html, body') ? element.children : []) {
    lowest = Math.max(lowest, lowestEdge(child));
  }
  return lowest;
}
