// Keeps an element under the pointer while what is above it grows or shrinks.

/** Gives `{inside, release()}`. `onleave` is called when the pointer has left. */
export function followPointer(element, onleave) {
  const pointer = { inside: false, release };
  const { style } = document.documentElement;
  let held;

  function release() {
    pointer.inside = false;
    style.removeProperty("min-height");
  }

  function place() {
    const { top } = element.getBoundingClientRect();
    return { inWindow: top, inPage: top + scrollY };
  }

  // A scroll is the person's own only if the layout stayed as it was.
  function keep() {
    if (!pointer.inside) return false;
    const now = place();
    const hasMoved = Math.abs(now.inPage - held.inPage) >= 1;
    if (hasMoved) {
      const top = now.inPage - held.inWindow;
      style.setProperty("min-height", `${top + innerHeight}px`); // A short page has no room to scroll.
      scrollTo({ top });
    }
    held = place();
    return hasMoved;
  }

  element.addEventListener("pointerenter", () => ([pointer.inside, held] = [true, place()]));
  element.addEventListener("pointerleave", ({ clientX, clientY }) => {
    // The browser may tell of a layout that has slid away before the observer does.
    if (keep() && element.contains(document.elementFromPoint(clientX, clientY))) return;
    release();
    onleave();
  });
  addEventListener("scroll", keep, { passive: true });
  new ResizeObserver(keep).observe(document.body);
  return pointer;
}
