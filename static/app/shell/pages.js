// Shows the page that the address names. A page is made once and kept, with whatever was entered.
//
// A page's module exports `create()`, which gives or promises `{element, show(parameters), hide?()}`.

import { navigate, pageName, parameters } from "../core/address.js";
import { fill, h } from "../core/dom.js";
import { explain } from "../core/problems.js";
import { t } from "./text.js";

export const PAGES = { "": "cockpit", export: "export", pdf: "pdf", cv: "cv", compare: "compare", reconcile: "reconcile", account: "account" };
/** These have no link in the header. Each is a tab beside the page that it names. */
export const TABS = { pdf: "export" };

/** A job is shown by the page of its kind's name, except for these kinds. */
const PAGES_OF_KINDS = { screenshot: "export", office: "export" };

/** Undefined for a kind of job that has no page. */
export const pageOfKind = (kind) => [PAGES_OF_KINDS[kind], kind].find((name) => Object.hasOwn(PAGES, name));

export const reloadButton = () => h("button.primary", { onclick: () => location.reload() }, t("reload"));

export function showPages(main) {
  const made = {};
  let shown = null;

  async function show() {
    const name = PAGES[pageName()];
    let page;
    try {
      page = await (made[name] ??= import(`../${name}/page.js`).then((module) => module.create()));
    } catch (error) {
      reportError(error);
      if (name !== PAGES[pageName()]) return;
      shown?.hide?.();
      shown = null;
      return fill(main, explain({ code: "unreachable" }, h("p", reloadButton())));
    }
    if (name !== PAGES[pageName()]) return;
    if (page !== shown) {
      shown?.hide?.();
      fill(main, page.element);
      if (shown) main.focus({ preventScroll: true });
      scrollTo(0, 0);
      shown = page;
    }
    fill(document.querySelector("title"), t(name), " · Tympan");
    page.show(parameters());
  }

  addEventListener("popstate", show);
  addEventListener("click", followLink);
  show();
}

function followLink(event) {
  const link = event.target.closest("a[href]");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || link.target || link.hasAttribute("download")) return;
  if (Object.keys(PAGES).some((name) => new URL(`./${name}`, location).href === link.href.split("?")[0])) {
    event.preventDefault();
    navigate(link.href);
  }
}
