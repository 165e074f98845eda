import { h } from "../core/dom.js";

export function create() {
  return { element: h("div.stack"), show() {} };
}
