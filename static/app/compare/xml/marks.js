// Which parts of the drawn page stand for an element of the XML.

import { set } from "../../core/dom.js";

const parentOf = (path) => path.slice(0, path.lastIndexOf("/"));
const isInside = (path, outer) => path.startsWith(`${outer}/`);

export function marks() {
  const parts = new Map(); // For each path, the elements that show it.
  let marked = [];

  /** Notes that `element` shows the XML at these paths, and gives it back. */
  function shows(element, ...paths) {
    for (const path of new Set(paths.filter(Boolean))) parts.set(path, [...(parts.get(path) ?? []), element]);
    return element;
  }

  /** What is drawn of the element itself, or else of what it holds, what holds it, or what stands beside it. */
  function partsAt(path) {
    if (parts.has(path)) return parts.get(path);
    const parent = parentOf(path);
    const isBelowRoot = (each) => parentOf(each) !== ""; // All is in the root, so that says nothing of a place.
    const relations = [
      (drawn) => isInside(drawn, path),
      (drawn) => isBelowRoot(drawn) && isInside(path, drawn),
      (drawn) => isBelowRoot(parent) && parentOf(drawn) === parent,
    ];
    const found = relations.map((isRelated) => [...parts.keys()].filter(isRelated)).find((paths) => paths.length);
    return (found ?? []).flatMap((each) => parts.get(each));
  }

  function markOnly(cites) {
    for (const element of marked) set(element, { "aria-current": null }).classList.remove("compare-cited", "bad");
    marked = cites.flatMap(({ path, differs }) => {
      const elements = partsAt(path);
      for (const element of elements) set(element, { "aria-current": "location" }).classList.add("compare-cited", ...(differs ? ["bad"] : []));
      return elements;
    });
  }

  return { shows, markOnly };
}
