// Keeps an element under the pointer while what is above it grows or shrinks.

/** Gives `{inside, release()}`. `onleave` is called when the pointer has left. */
export function followPointer(element, onleave) {
  const top = () => element.getBoundingClientRect().top;
  const pointer = { inside: false, release: () => (pointer.inside = false) };
  let heldAt = 0;

  element.addEventListener("pointerenter", () => ([pointer.inside, heldAt] = [true, top()]));
  element.addEventListener("pointerleave", () => {
    pointer.release();
    onleave();
  });
  addEventListener("scroll", () => pointer.inside && (heldAt = top()), { passive: true });
  new ResizeObserver(() => {
    if (!pointer.inside) return;
    scrollBy(0, top() - heldAt);
    heldAt = top();
  }).observe(document.body);
  return pointer;
}
