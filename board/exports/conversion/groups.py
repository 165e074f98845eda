"""Puts the pages of several invoices into one, which the browser prints in much less time.

This is right only for a page that has no script, no id, nothing fixed, and no style that depends
on what is around it. Only the built-in invoice is known to be such a page.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....supervisor.browser.messages import PrintOptions
from ....supervisor.browser.sections import TOTAL_COUNTER
from ...basics import KIB
from ..bundles import as_page
from ..options import Options
from ..records import Group, Heading

MAX_RECORDS = 50
MAX_BYTES = 400 * KIB

# The data is escaped, so it can hold none of these marks.
_PAGE = re.compile(
    r'\s*<!doctype html>\s*<html lang="(?P<language>[\w-]+)">(?P<first>.*?)'
    r"<title>(?P<title>[^<]*)</title>(?P<second>.*?)"
    r"<style>\s*@page\s*(?P<margins>\{[^<@]*(?:@(?:top|bottom)-[^<@]*)*\})\s*</style>\s*"
    r"(?P<body><(?:header|main)\b.*)</html>\s*",
    re.DOTALL,
)
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="([\w.-]+)">')
# A group in which a picture fails gets a warning, and its records are then printed one by one.
_ON_ERROR = ' onerror="this.remove()">'
# Every other option counts or measures the pages of a document, or may look into it.
_OF_EACH_PAGE = (
    *("paper", "landscape", "margin", "scale", "background", "media", "locale", "timezone"),
    *("pixel_ratio", "strict", "strict_assets"),
)


@dataclass(frozen=True)
class _Parts:
    heading: Heading
    head: str  # But for the title and the margin boxes, which are the record's own.
    margins: str
    body: str


def can_group(options: Options) -> bool:
    """Tags and bookmarks stay as they are only if the PDF is not divided again."""
    allowed = _OF_EACH_PAGE + (() if options.separate else ("tagged", "accessible", "outline"))
    printing = options.for_printing()
    return printing == PrintOptions(**{name: getattr(printing, name) for name in allowed})


def groups_of(pages: Sequence[bytes], files: Mapping[str, bytes]) -> Iterator[tuple[int, Group]]:
    """Each with the index of its first record. A record that is in none is printed alone."""
    run: list[_Parts] = []
    size = 0
    for index, page in enumerate([*pages, b""]):
        parts = _parts_of(page)
        size += len(page)
        fits = len(run) < MAX_RECORDS and size <= MAX_BYTES
        if run and not (parts and fits and parts.head == run[0].head):
            if len(run) > 1:
                yield index - len(run), _group(run, files)
            run = []
        if not run:
            size = len(page)
        if parts:
            run.append(parts)


def _parts_of(page: bytes) -> _Parts | None:
    if not (found := _PAGE.fullmatch(page.decode("utf-8-sig"))):
        return None
    title = re.sub(r"[ \t\n\r\f]+", " ", html.unescape(found["title"])).strip(" ")
    head, body = found["first"] + found["second"], found["body"].replace(_ON_ERROR, ">")
    return _Parts(Heading(title, found["language"]), head, found["margins"], body)


def _group(run: Sequence[_Parts], files: Mapping[str, bytes]) -> Group:
    rules, sections = [], []
    for number, parts in enumerate(run):
        name = f"record-{number}"
        margins = parts.margins.replace("counter(page)", f"counter({name})")
        rules.append(f"@page {name} " + margins.replace("(pages)", f"({TOTAL_COUNTER})"))
        opening = f'<div lang="{parts.heading.language}" style="page: {name}">'
        sections.append(f"{opening}{parts.body}</div>")
    first = run[0]
    # A page that links to nothing is laid out only for the paper, and not for a screen first.
    head = _STYLESHEET.sub(lambda link: f"<style>{files[link[1]].decode()}</style>", first.head)
    page = (
        f'<!doctype html><html lang="{first.heading.language}">{head}'
        f"<title>{html.escape(first.heading.title)}</title>"
        f"<style>{''.join(rules)}</style><body>{''.join(sections)}"
    )
    return Group(as_page(page), [parts.heading for parts in run])
