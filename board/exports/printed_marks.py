"""Prints the marks that need the browser: texts, which may be in any script, and SVG pictures.

Each piece is printed as a link on a large page. The link's rectangle tells a task where it is.
"""

import codecs
from collections.abc import Mapping, Sequence
from html import escape

from ...supervisor.browser.messages import Document, PrintOptions
from ..basics import KIB
from ..jobs.run import Run
from ..problems import mistake
from .printer import Printer
from .steps import AnyStep
from .steps.marks import PRINTED_SIZE, Lettering, Mark, svg_key

_OPTIONS = PrintOptions(paper=(150, 150), margin=(2, 2, 2, 2))
_GENERIC_FONTS = ("serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui")
_LINK = '<a href="https://mark.invalid/">'
_SVG_PAGE = f"""<!doctype html><style>
a {{ display: block; width: fit-content }}
img {{ display: block; height: 1000px; max-width: 12000px }}
</style>{_LINK}<img src="mark.svg"></a>""".encode()


async def print_marks(
    run: Run, printer: Printer, steps: Sequence[AnyStep], assets: Mapping[str, bytes]
) -> tuple[dict[str, bytes], list[dict[str, object]]]:
    """A PDF for each mark that needs the browser, by its key, and the warnings of those prints."""
    marks: dict[str, bytes] = {}
    warnings: list[dict[str, object]] = []
    for step in (step for step in steps if isinstance(step, Mark)):
        if lettering := step.lettering:
            key, files = lettering.key, {"index.html": _page_of(lettering).encode()}
        elif step.file and _is_svg(assets[step.file]):
            key = svg_key(step.file)
            files = {"index.html": _SVG_PAGE, "mark.svg": assets[step.file]}
        else:
            continue
        if key not in marks:
            printed = await printer.print(run, Document(files), _OPTIONS)
            if any(warning.code == "asset_unreadable" for warning in printed.warnings):
                raise mistake("finish", f"{step.file} is not an SVG that a browser can read")
            marks[key] = printed.pdf
            warnings += [warning.as_json() for warning in printed.warnings]
    return marks, warnings


def _is_svg(content: bytes) -> bool:
    start = content[: 16 * KIB].removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith(b"<") and b"<svg" in start


def _page_of(lettering: Lettering) -> str:
    font, is_numbered = lettering.font, lettering.is_numbered
    family = font if font.lower() in _GENERIC_FONTS else f'"{font}", sans-serif'
    # A piece between two numbers may have no letter that shows its direction.
    direction = ("rtl" if lettering.is_right_to_left else "ltr") if is_numbered else "auto"
    pieces = (f"<p dir={direction}>{_LINK}{escape(piece)}</a></p>" for piece in lettering.pieces)
    return f"""<!doctype html><meta charset="utf-8"><style>
p {{
  margin: 0; break-after: page; overflow-wrap: anywhere; text-rendering: geometricPrecision;
  font: {"italic" * lettering.italic} {"bold" * lettering.bold} {PRINTED_SIZE}pt/1.25 {family};
  text-align: {lettering.align};
  white-space: {"pre" if is_numbered else "pre-line"};
  text-wrap-style: balance;
  width: {"auto" if is_numbered else f"{lettering.line_ems}em"};
}}
p:last-of-type {{ break-after: auto }}
a {{ color: {lettering.color}; text-decoration: none; print-color-adjust: exact }}
</style>{"".join(pieces)}"""
