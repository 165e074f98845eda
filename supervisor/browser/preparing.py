"""Doing for a finished page what Chromium does not, such as hyphenating it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import trio

from . import in_page
from .devtools import Refused
from .pdf_update import Metadata
from .site import Site
from .tab import Tab

PHOTO_PATIENCE = 20.0
# Languages whose plain name does not lead to the dictionary that most of their writers expect.
_DICTIONARIES = {"de": "de_DE", "en": "en_US", "no": "nb_NO", "pt": "pt_PT"}
# These are written without hyphens, so nothing is amiss if they get none.
_NEVER_HYPHENATED = ("ar", "fa", "he", "ja", "ko", "th", "ur", "vi", "zh", "und", "zxx")
_MISPLACED_REFERENCE = (
    "A target-counter() or target-text() is left empty. It works only if it stands directly in "
    "the `content` of a rule, and not in a variable or a nested @media."
)


@dataclass
class Prepared:
    """What the page turned out to be. Lengths are in CSS pixels."""

    metadata: Metadata
    sizes: list[tuple[float, float]]  # those that its @page rules give in lengths
    reaches_edge: bool  # whether one of those rules has no margin
    has_soft_hyphens: bool
    roll_width: float | None = None  # if its own size has the height `auto`
    has_references: bool = False  # whether it uses target-counter() and the like


async def prepare(tab: Tab, site: Site) -> Prepared:
    found = await tab.run(in_page.INSPECT)
    page = Prepared(
        Metadata(**found["metadata"]), found["sizes"], found["reachesEdge"], found["hasSoftHyphens"]
    )
    if found["hasDroppedCss"] or site.sources.stylesheets:
        with attempt(site, "reading the page's CSS"):
            restored = await tab.run(in_page.RESTORE_CSS, site.sources.stylesheets)
            page.sizes, page.roll_width = restored["sizes"], restored["rollWidth"]
            page.has_references = restored["hasReferences"]
            if restored["isIncomplete"]:
                site.warn_of_page("print_differs", _MISPLACED_REFERENCE)
    if found["hasPhotos"] or site.sources.photos:
        with suppress(Refused):  # The photos are right as they are, only larger.
            await tab.run(in_page.REPLACE_PHOTOS, site.sources.photos, PHOTO_PATIENCE * 1000)
    if found["languages"]:
        with attempt(site, "hyphenating the text"):
            page.has_soft_hyphens |= await _hyphenate(tab, site, found["languages"])
    if found["hasTables"]:
        with attempt(site, "fitting the tables"):
            await tab.run(in_page.FIT_TABLES)
    return page


async def prepare_for_reading(tab: Tab, site: Site, page: Prepared, locale: str | None) -> None:
    """Pass on to the PDF what a screen reader needs, and what the page fails to say."""
    if not page.metadata.language:  # Chromium would claim its own. "und" is "undetermined".
        page.metadata = replace(page.metadata, language=(locale or "und").partition("-u-")[0])
    with attempt(site, "finding the pictures' descriptions"):
        await tab.run(in_page.DESCRIBE_PICTURES)


@contextmanager
def attempt(site: Site, work: str) -> Iterator[None]:
    """A page that defeats one of our scripts is still printed."""
    try:
        yield
    except Refused:
        site.warn_of_page("print_differs", f"Tympan failed at {work}, and printed it as it was.")


async def _hyphenate(tab: Tab, site: Site, languages: list[str]) -> bool:
    has_hyphens = False
    for patterns, users in (await trio.to_thread.run_sync(_by_patterns, languages)).items():
        if patterns:
            has_hyphens |= await tab.run(in_page.HYPHENATE, users, patterns)
        elif lacking := [it for it in users if it.lower().split("-")[0] not in _NEVER_HYPHENATED]:
            message = f"Text in {', '.join(lacking)} is not hyphenated, for want of a dictionary."
            site.warn_of_page("print_differs", message)
    return has_hyphens


def _by_patterns(languages: list[str]) -> dict[str, list[str]]:
    """The languages, under the text of their dictionary, which is empty if there is none."""
    import pyphen  # Only its files are used. They are applied in the browser, where the text is.

    by_patterns = defaultdict(list)
    for language in languages:
        patterns = ""
        if name := pyphen.language_fallback(language) or _DICTIONARIES.get(language[:3].strip("-")):
            data = pyphen.LANGUAGES[_DICTIONARIES.get(name, name)].read_bytes()
            encoding, _, rest = data.partition(b"\n")
            patterns = rest.decode(encoding.decode().strip().removeprefix("microsoft-"))
        by_patterns[patterns].append(language)
    return by_patterns
