// Elements are built here, and never from markup, so whatever users wrote stays text.

import { Phrase } from "./language.js";

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "selected"]);
const spoken = new WeakMap(); // For each node, how to say its phrases again, by attribute.

/** `h("a.button.primary", {href, onclick}, ...children)`. Null and false are left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) => build((tag) => document.createElementNS(SVG, tag), selector, rest);

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  set(fill(element, children), attributes);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...shown.map(asNode));
  return element;
}

/** `style` is an object of CSS properties, as the content security policy forbids the attribute. */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    spoken.get(element)?.delete(name);
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else if (PROPERTIES.has(name)) element[name] = value ?? "";
    else if (value instanceof Phrase) speak(element, name, () => element.setAttribute(name, value));
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  return element;
}

function asNode(child) {
  if (child instanceof Node) return child;
  const node = new Text(child);
  if (child instanceof Phrase) speak(node, "text", () => (node.data = child));
  return node;
}

function speak(node, name, say) {
  spoken.set(node, (spoken.get(node) ?? new Map()).set(name, say));
  say();
}

export function sayAgain(root) {
  const walker = document.createTreeWalker(root);
  do spoken.get(walker.currentNode)?.forEach((say) => say());
  while (walker.nextNode());
}

// What was out of the document at a switch is said again when it returns.
const returns = new MutationObserver((changes) => changes.forEach(({ addedNodes }) => addedNodes.forEach(sayAgain)));

addEventListener("language", () => {
  sayAgain(document);
  returns.observe(document, { childList: true, subtree: true });
});
