import { h } from "../../core/dom.js";

export function createJobs() {
  return { element: h("section.card.jobs"), show() {}, hide() {} };
}
