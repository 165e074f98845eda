// The invoice with some of its lines marked: a picture of a page, or the page that is drawn from its XML.

import { fill, h, set } from "../core/dom.js";
import { emptyState } from "../core/widgets.js";
import { openWide } from "./dialog.js";
import { t } from "./text.js";
import { xmlPage } from "./xml/page.js";

const MARGIN = 2.5; // Points around a line's letters.
const XML = 0; // The page that a cite into XML has.
const MARKS = ".compare-mark, .compare-cited";

/** Gives a function from a page's number to the address of its picture, if the comparison made one. */
export const picturesOf = (job) => (page) => job.outputs.includes(`page-${page}.png`) && `api/jobs/${job.id}/outputs/page-${page}.png`;

/** All that there is to see of the invoice. The other invoices of its file are left out. */
export function pagesToSee(pictureOf, { xml, pages = [], available, position }) {
  const own = available?.[position - 1].pages;
  const numbers = own?.length ? own : pages.map((_, at) => at + 1);
  return [...(xml ? [XML] : []), ...numbers.filter(pictureOf)];
}

/** With `offersAll`, the pages that have no mark can be turned to as well. */
export function sheet(pictureOf, result, { offersAll = false } = {}) {
  const { invoice } = result;
  const sizes = invoice.pages ?? [];
  const turner = h("div.row");
  const unmarked = h("p.hint", { hidden: true }, t("unmarked"));
  const frame = h("div.compare-frame", { tabindex: 0, role: "group", "aria-label": t("invoice") });
  const papers = new Map(); // Kept, so that no picture is fetched twice.
  let drawn = null;
  new ResizeObserver(centre).observe(frame);

  /** Without `lines`, it shows the whole invoice. */
  function show(lines) {
    const offered = offersAll || !lines || (invoice.xml && lines.length) ? pagesToSee(pictureOf, invoice) : [];
    const pages = [...new Set([...offered, ...(lines ?? []).map((line) => line.page)])];
    const buttons = pages.map((page) => h("button.small", { onclick: () => turnTo(page) }, page === XML ? t("xml") : t("page", { page })));
    function turnTo(page) {
      buttons.forEach((button, at) => set(button, { "aria-pressed": pages[at] === page }));
      const here = (lines ?? []).filter((line) => line.page === page);
      if (page === XML) drawXml(here);
      else drawPicture(page, here.filter((line) => line.box));
      unmarked.hidden = !here.length || frame.querySelector(`${MARKS}, .empty`) !== null;
      centre();
    }
    fill(set(turner, { hidden: pages.length < 2 }), buttons);
    if (pages.length) return turnTo((lines?.find((line) => line.differs) ?? lines?.[0])?.page ?? pages[0]);
    unmarked.hidden = true;
    fill(frame, emptyState(t("notOnInvoice")));
  }

  function put(paper) {
    if (paper.parentNode !== frame) fill(frame, paper).scrollTo(0, 0);
  }

  function drawXml(lines) {
    drawn ??= xmlPage(result);
    put(drawn.element);
    drawn.mark(lines);
  }

  function drawPicture(page, lines) {
    if (!pictureOf(page) || !sizes[page - 1]) return put(withoutPicture(page));
    if (!papers.has(page)) papers.set(page, paperOf(page));
    const paper = papers.get(page);
    fill(paper.lastChild, lines.map((line) => mark(line, sizes[page - 1])));
    put(paper);
  }

  function paperOf(page) {
    const { width, height } = sizes[page - 1];
    function onerror() {
      papers.delete(page);
      if (paper.isConnected) fill(frame, withoutPicture(page));
    }
    const picture = h("img", { src: pictureOf(page), alt: t("picture", { page }), onerror });
    const paper = h("div.compare-paper", { style: { "--width": width, "--height": height } }, picture, h("div"));
    return paper;
  }

  function centre() {
    const marks = [...frame.querySelectorAll(MARKS)];
    const first = marks.find((each) => each.matches(".bad")) ?? marks[0];
    if (!first) return;
    const [inner, outer] = [first, frame].map((each) => each.getBoundingClientRect());
    const above = Math.max(0, frame.clientHeight - inner.height) / 2;
    frame.scrollBy(inner.right - outer.left - frame.clientWidth + 12, inner.top - outer.top - above);
  }

  return { element: h("div.compare-sheet", turner, unmarked, frame), show };
}

/** Opens the invoice with `places` marked, or else the whole of it. `title` and `about` say what stands there. */
export function showPlaces(job, result, title, places, about) {
  const paper = sheet(picturesOf(job), result);
  openWide(title, about, paper.element).classList.add("compare-place");
  paper.show(places);
}

const withoutPicture = (page) => emptyState(t("noPicture"), t("lookItUp", { page }));

/** A picture's own scale varies, so a mark is placed by shares of the page's size in points. */
function mark({ box: [left, top, right, bottom], differs }, { width, height }) {
  const share = (points, whole) => `${(100 * points) / whole}%`;
  const style = {
    left: share(left - MARGIN, width),
    top: share(top - MARGIN, height),
    width: share(right - left + 2 * MARGIN, width),
    height: share(bottom - top + 2 * MARGIN, height),
  };
  return h(differs ? "div.compare-mark.bad" : "div.compare-mark", { style });
}
