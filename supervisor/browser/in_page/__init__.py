"""The JavaScript functions that we run in a page.

All but CLOCK, FOLLOW_WATCHERS and HOLDS run in a world of our own, which the page's scripts cannot
see. That world lasts as long as the document, so one function can leave something in `state` for
the next.
"""

import re
from pathlib import Path


def _function(name: str, *files: str) -> str:
    """An expression for the function `name`, with what the files declare in its scope."""
    source = "".join((Path(__file__).parent / f"{file}.js").read_text("utf-8") for file in files)
    # It is sent for every job, and so goes without its comments and indentation.
    source = re.sub(r"(?m)^ *(?://.*\n)?", "", source)
    return f"(() => {{ {source} return {name} }})()"


def _with_state(name: str, *files: str) -> str:
    # A plain global name could be taken already, by an element that has it as its id.
    return f"(state => {_function(name, *files)})(globalThis[Symbol.for('tympan')] ??= {{}})"


CLOCK = _function("installClock", "wrap", "animations", "activity", "clock")
SETTLE = _function("settle", "animations", "settle")
PREPARE_TEMPLATE = _function("prepareTemplate", "template")
OVERRIDE_PAGE = _with_state("overridePage", "styles", "page_rules")
MAKE_ROOM = _function("makeRoom", "styles", "page_rules")
PRINTABLE_WIDTH = _function("printableWidth", "styles", "page_rules")
UNPAGINATE = _with_state("unpaginate", "styles", "page_rules")
INSPECT = _function("inspect", "styles", "inspect")
RESTORE_CSS = _with_state("restoreCss", "styles", "inspect", "references", "dropped_css")
FILL_REFERENCES = _with_state("fillReferences", "styles", "references")
FIT_TABLES = _with_state("fitTables", "styles", "tables")
HYPHENATE = _function("hyphenate", "hyphens")
REPLACE_PHOTOS = _with_state("replacePhotos", "styles", "photos")
DESCRIBE_PICTURES = _with_state("describePictures", "accessibility")
WATCH_PRINT = _with_state("watchPrint", "cuts", "measure")

OPEN_BOXES = _with_state("openBoxes", "cuts")

FOLLOW_WATCHERS = _function("followWatchers", "wrap", "watchers")
REVEAL = _function("reveal", "page_area")
FRAME = _function("frame", "styles", "page_area", "framing")
VISIBLE_FAULT = _function("visibleFault", "faults")

# An important declaration on the element itself beats every rule. A transition would beat that.
CLEAR_PAGE_BACKGROUND = """() => {
  for (const element of [document.documentElement, document.body]) {
    for (const name of ['transition', 'background']) {
      element?.style?.setProperty(name, 'none', 'important');
    }
  }
}"""

# Keeps a new document from being laid out, until it is printed. The blank page has its own uses.
POSTPONE_LAYOUT = _with_state("""() => {
  if (location.host.startsWith('blank.')) return;
  (state.postponing = new CSSStyleSheet()).replaceSync(':root { display: none !important }');
  document.adoptedStyleSheets = [state.postponing];
}""")

# Chromium's own scaling moves a right-to-left page off the paper. This scales such a page instead,
# and tells whether it was one.
SCALE_RIGHT_TO_LEFT = """scale => {
  const isRightToLeft = !!document.body && getComputedStyle(document.body).direction === 'rtl';
  if (isRightToLeft) document.body.style.setProperty('zoom', scale, 'important');
  return isRightToLeft;
}"""

NEXT_FRAME = "() => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 100) })"

KNOWS_LOCALE = """locale => {
  try { return Intl.DateTimeFormat.supportedLocalesOf(locale).length > 0; } catch { return false; }
}"""

# Shows the page one screen at a time, so that whatever loads on sight is loaded.
SCROLL = """async patience => {
  const end = performance.now() + patience;
  const frame = () => new Promise(requestAnimationFrame);
  const height = () => document.scrollingElement?.scrollHeight ?? 0;
  for (let top = 0; top < height() && performance.now() < end; top += innerHeight) {
    scrollTo({top, behavior: 'instant'});
    await frame();
    await frame();
  }
  scrollTo({top: 0, behavior: 'instant'});
}"""

# Whether the selector matches, or null if it is not a selector.
MATCHES = """selector => {
  try { return document.querySelector(selector) !== null; } catch { return null; }
}"""

# The caller's expression, if it gives a boolean, and otherwise its truth as 0 or 1.
HOLDS = "(async () => await (0, eval)({}))().then(it => it === !!it ? it : +!!it)"

# Leaves nothing of a page that has run no script but its random origin, which it returns.
# Only `open` also drops the handlers that would run as the page is left, and XML has no `open`.
EMPTY = """() => {
  if (document.contentType !== 'text/html') return null;
  stop();
  document.open();
  document.close();
  document.adoptedStyleSheets = [];
  history.replaceState(null, '', location.origin);
  return location.href;
}"""
