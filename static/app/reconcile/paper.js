// A document's invoice, with the places that its reasons cite marked. It is fetched when the row is opened.

import { canBeShown, locator, placeKey } from "../compare/places.js";
import { sheet } from "../compare/sheet.js";
import { t as compareText } from "../compare/text.js";
import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { explain } from "../core/problems.js";
import { emptyState } from "../core/widgets.js";
import { needsAttention } from "./decisions.js";
import { t } from "./text.js";

/** Each place once. One that only a remark cites is not marked as a fault. */
function citedBy({ reasons, differences }) {
  const cites = [
    ...reasons.filter(({ decision }) => needsAttention(decision)).map(({ cite }) => cite && { ...cite, differs: true }),
    ...[...reasons, ...differences].map(({ cite }) => cite),
  ].filter(Boolean);
  return [...new Map(cites.toReversed().map((cite) => [placeKey(cite), cite])).values()].reverse();
}

/** `mark(document)` marks all that it cites, and `point(cite)` brings one place into sight. */
export function markedPage(address, { file, pages, reasons }) {
  let places = [];
  let draw = () => {};
  const element = h("div.compare-sheet", { tabindex: -1 });
  const blank = (...content) => fill(element, h("div.compare-frame", content));

  async function load() {
    blank(h("p.empty", h("span.spinner"), t("loading")));
    try {
      const invoice = await call("GET", `${address}/invoice`);
      if (!invoice) return showUnread();
      const pictureOf = (page) => (!pages?.length || pages.includes(page)) && `${address}/pages/${page}`;
      const paper = sheet(pictureOf, { invoice, rows: [] }, { offersAll: true });
      const locate = locator(invoice);
      fill(element, paper.element);
      draw = () => paper.show(places.filter((place) => canBeShown(invoice, place)).map(locate));
      draw();
    } catch (problem) {
      const onclick = () => [element.focus(), load()];
      fill(element, explain(problem, h("p", h("button.small", { onclick }, compareText("retry")))));
    }
  }

  /** A PDF that could not be read can often be drawn all the same, and these are the ones that a person must look at. */
  function showUnread() {
    const sayOnly = () => blank(emptyState(t("unread"), t("unreadMeans")));
    const page = reasons.find(({ cite }) => cite?.page)?.cite.page ?? pages[0] ?? (/\.pdf$/i.test(file) && 1);
    if (!page) return sayOnly();
    const picture = h("img.month-unread", { src: `${address}/pages/${page}`, alt: compareText("picture", { page }), onload, onerror: sayOnly });
    function onload() {
      const frame = h("div.compare-frame", { tabindex: 0, role: "group", "aria-label": compareText("invoice") }, picture);
      fill(element, h("p", h("strong", t("unread")), " ", t("onlyThisPage", { page })), frame);
    }
  }

  function mark(shown) {
    places = citedBy(shown);
    draw();
  }

  function point(cite) {
    places = [cite];
    draw();
    element.scrollIntoView({ block: "nearest" });
  }

  load();
  return { element, mark, point };
}
