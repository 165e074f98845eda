// Measures the document during the next print, and only then gives its result.
//
// Media queries are told of the paper after the pages are laid out, and before they are drawn.
// That is the only moment at which a script can see where everything ends up.
function watchPrint(withHeight) {
  const near = (name, size) => `(${size - 1}px <= ${name} <= ${size + 1}px)`;
  const onScreen = `${near('width', innerWidth)} and ${near('height', innerHeight)}`;
  state.postponing?.replaceSync(`@media ${onScreen} { :root { display: none !important } }`);
  state.screenQuery = matchMedia(onScreen);
  return new Promise(done => state.screenQuery.onchange = done).then(() => measure(withHeight));
}

function isVertical() {
  const {writingMode} = getComputedStyle(document.body ?? document.documentElement);
  return writingMode !== 'horizontal-tb';
}

function measure(withHeight) {
  const root = document.documentElement;
  const {clientWidth, clientHeight} = document.compatMode === 'BackCompat' && document.body || root;
  // The root has a rectangle on each of its pages, and the pages follow each other without a gap.
  const pages = [...root.getClientRects()].map(({left, top, width}) => ({left, top, width}));
  const across = pages[1]?.top === pages[0]?.top && Math.sign(pages[1]?.left - pages[0]?.left);
  const pageAt = ({left, right, top}) => Math.max(0, pages.findLastIndex(page =>
    across > 0 ? page.left <= left + 0.5
      : across < 0 ? page.left + page.width >= right - 0.5 : page.top <= top + 0.5));
  state.references?.measure(box => {
    const page = pageAt(box);
    if (across || page < pages.length - 1) return page;
    // What is positioned can go on for pages after the root has ended.
    const begins = page ? pages[page].top : -scrollY;
    const height = page > 1 ? begins - pages[page - 1].top : clientHeight;
    const isInRoot = box.top < root.getBoundingClientRect().bottom;
    return page + (isInRoot ? 0 : Math.floor((box.top + 0.5 - begins) / height));
  });
  const left = -scrollX, top = -scrollY;
  const areAlike = pages.every(page => page.width === pages[0].width);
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
  const {top, bottom} = element.getBoundingClientRect();
  const isOutermost = element.matches('html, body');
  if (overflowY !== 'visible' && !isOutermost) return bottom;
  const overflows = !isOutermost && element.scrollHeight > element.clientHeight;
  let lowest = overflows ? Math.max(bottom, top + element.scrollHeight) : bottom;
  for (const child of element.children) lowest = Math.max(lowest, lowestEdge(child));
  return lowest;
}
