"""Prints several documents as the sections of one page, each with page numbers of its own.

Each child of the body is a section, and has a `page` name that no other has. Its margin boxes
write `counter(THAT_NAME)` for the page's number, and `counter(section-pages)` for their count.
"""

from .devtools import Refused
from .tab import Tab

TOTAL_COUNTER = "section-pages"

# Media queries are told of the paper after the pages are laid out, and before they are drawn. A
# count that is written then spares a second print. A new @page rule alone causes no new layout,
# so an empty element is added as well.
_NUMBER_PAGES = """total => {
  const sections = [...document.body.children], sheet = new CSSStyleSheet();
  const count = () => sections.map(section => section.getClientRects().length);
  const write = counts => sheet.replaceSync(sections.map(({style: {page}}, at) =>
    `@page ${page} { counter-increment: ${page}; counter-reset: ${total} ${counts[at]} }`
  ).join(''));
  write(sections.map(() => 1));
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const state = globalThis[Symbol.for('tympan.sections')] = {counts: []};
  state.onScreen = matchMedia(`(width: ${innerWidth}px) and (height: ${innerHeight}px)`);
  state.onScreen.onchange = ({matches}) => {
    if (matches) return;
    const counts = count();
    if (counts.some(pages => pages !== 1)) {
      write(counts);
      sections.at(-1).append(document.createElement('div'));
    }
    state.counts = `${count()}` === `${counts}` ? counts : [];
  };
}"""
_COUNTS = "() => globalThis[Symbol.for('tympan.sections')].counts"


async def number_pages(tab: Tab) -> None:
    """Call it before the print."""
    await tab.run(_NUMBER_PAGES, TOTAL_COUNTER)


async def page_counts(tab: Tab) -> tuple[int, ...]:
    """Of each section in the last print. Empty if the pages could not be numbered."""
    try:
        counts = await tab.run(_COUNTS)
    except Refused:
        return ()
    is_sound = isinstance(counts, list) and all(type(n) is int and n > 0 for n in counts)
    return tuple(counts) if is_sound else ()
