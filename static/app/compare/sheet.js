// A page of the invoice, with some of its lines marked.

import { fill, h, set } from "../core/dom.js";
import { emptyState } from "../core/widgets.js";
import { t } from "./text.js";

const MARGIN = 2.5; // Points around a line's letters.

/** `sizes` are those of the pages, in points. A picture's own scale varies, so a mark is placed by shares. */
export function sheet(job, sizes = []) {
  const turner = h("div.row");
  const frame = h("div.compare-frame", { tabindex: 0, role: "group", "aria-label": t("invoice") });
  const papers = new Map(); // Kept, so that no picture is fetched twice.
  new ResizeObserver(centre).observe(frame);

  function show(lines) {
    const pages = [...new Set(lines.map((line) => line.page))];
    const buttons = pages.map((page) => h("button.small", { onclick: () => turnTo(page) }, t("page", { page })));
    function turnTo(page) {
      buttons.forEach((button, at) => set(button, { "aria-pressed": pages[at] === page }));
      draw(page, lines.filter((line) => line.page === page && line.box));
    }
    fill(set(turner, { hidden: pages.length < 2 }), buttons);
    if (pages.length) turnTo((lines.find((line) => line.differs) ?? lines[0]).page);
    else fill(frame, emptyState(t("notOnInvoice")));
  }

  function draw(page, lines) {
    if (!job.outputs.includes(`page-${page}.png`) || !sizes[page - 1]) return fill(frame, withoutPicture(page));
    if (!papers.has(page)) papers.set(page, paperOf(page));
    const paper = papers.get(page);
    fill(paper.lastChild, lines.map((line) => mark(line, sizes[page - 1])));
    if (!paper.isConnected) fill(frame, paper);
    centre();
  }

  function paperOf(page) {
    const { width, height } = sizes[page - 1];
    function onerror() {
      papers.delete(page);
      if (paper.isConnected) fill(frame, withoutPicture(page));
    }
    const picture = h("img", { src: `api/jobs/${job.id}/outputs/page-${page}.png`, alt: t("picture", { page }), onerror });
    const paper = h("div.compare-paper", { style: { "--width": width, "--height": height } }, picture, h("div"));
    return paper;
  }

  function centre() {
    const first = frame.querySelector(".compare-mark.bad") ?? frame.querySelector(".compare-mark");
    if (!first) return;
    const above = Math.max(0, frame.clientHeight - first.offsetHeight) / 2;
    frame.scrollTo(first.offsetLeft + first.offsetWidth - frame.clientWidth + 12, first.offsetTop - above);
  }

  return { element: h("div.compare-sheet", turner, frame), show };
}

const withoutPicture = (page) => emptyState(t("noPicture"), t("lookItUp", { page }));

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
