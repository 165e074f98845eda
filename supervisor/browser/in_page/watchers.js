// Runs among the page's scripts, before any of them, if a picture is to be made. Our own world
// speaks to it in events.
//
// To capture more than the viewport, Chromium shrinks the window to one pixel for a moment. A
// script that heard of this would redraw its chart, or switch to its layout for phones.
function followWatchers() {
  let isHeld = false, watchesScrolling = false;
  const withhold = event => isHeld && event.stopImmediatePropagation();
  addEventListener('tympan-hold', () => { isHeld = true; });
  addEventListener('tympan-ask-scrolling', event => {
    if (watchesScrolling || globalThis.onscroll || document.onscroll) event.preventDefault();
  });
  for (const name of ['resize', 'scroll']) addEventListener(name, withhold, true);
  globalThis.visualViewport?.addEventListener('resize', withhold);
  wrap(globalThis, 'matchMedia', (...call) => {
    const query = Reflect.apply(...call);
    query.addEventListener('change', withhold);
    return query;
  });
  for (const name of ['ResizeObserver', 'IntersectionObserver']) {
    globalThis[name] = new Proxy(globalThis[name], {construct(kind, [callback, ...rest], made) {
      const unlessHeld = function (...given) { if (!isHeld) callback.apply(this, given); };
      return Reflect.construct(kind, [callback?.apply ? unlessHeld : callback, ...rest], made);
    }});
  }
  wrap(IntersectionObserver.prototype, 'observe', (...call) => {
    watchesScrolling = true;
    return Reflect.apply(...call);
  });
  wrap(EventTarget.prototype, 'addEventListener', (method, target, given) => {
    watchesScrolling ||= given[0] === 'scroll' && (!target || [window, document].includes(target));
    return Reflect.apply(method, target, given);
  });
}
