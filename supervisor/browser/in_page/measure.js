// Measures the document during the next print, and only then gives its result.
//
// Media queries are told of the paper after the pages are laid out, and before they are drawn.
// That is the only moment at which a script can see where everything ends up.
function watchPrint(withHeight) {
  const near = (name, size) => `(${size - 1}px <= ${name} <= ${size + 1}px)`;
  const onScreen = `${near('width', innerWidth)} and ${near('height', innerHeight)}`;
  state.postponing?.replaceSync(`@media ${onScreen} { :root { display: none !important } }`);
  state.screenQuery = matchMedia(onScreen);
  return new Promise(done => state.screenQuery.onchange = done)
    .then(() => measure(withHeight));
}

function isVertical() {
  return getComputedStyle(document.body ?? document.documentElement).writingMode !== 'horizontal-tb';
}

function measure(withHeight) {
  const root = document.documentElement;
  const {clientWidth, clientHeight} = document.compatMode === 'BackCompat' && document.body || root;
  // The root has a rectangle on each page, and the pages follow each other without a gap.
  const pages = [...root.getClientRects()].map(({left, top, width}) => ({left, top, width}));
  const across = pages[1]?.top === pages[0]?.top ? Math.sign(pages[1]?.left - pages[0]?.left) : 0;
  const pageAt = ({left, right, top}) => Math.max(0, pages.findLastIndex(page =>
    across > 0 ? page.left <= left + 0.5
      : across < 0 ? page.left + page.width >= right - 0.5 : page.top <= top + 0.5));
  state.references?.measure(target => {
    const contents = state.range ??= new Range();
    contents.selectNodeContents(target);
    const box = target.getClientRects()[0] ?? contents.getClientRects()[0];
    return box ? pageAt(box) : null;
  });
  const left = -scrollX, top = -scrollY, areAlike = pages.every(page => page.width === pages[0].width);
  const paperAt = box => {
    const wider = areAlike ? 0 : pages[pageAt(box)].width - pages[0].width;
    return {left, top, right: left + clientWidth + wider, bottom: Infinity};
  };
  return {
    pages: pages.length,
    room: clientHeight,
    height: withHeight && lowestEdge(root) - top + parseFloat(getComputedStyle(root).marginBottom),
    cut: findCut(paperAt, clientHeight),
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
