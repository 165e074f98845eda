"""From print options to paper, margins, header and footer."""

from . import in_page
from .devtools import Json
from .emulation import SCREEN
from .long_messages import LongString
from .messages import PrintOptions
from .site import Site
from .tab import Tab

A4 = (210 / 25.4, 297 / 25.4)
DEFAULT_MARGIN = 0.4
PIXELS_PER_INCH = 96

_WIDEST_SCREEN = 4000
# Chromium's own distance from the paper's edge to a header, and ours from there to the body.
_TEMPLATE_INSET = 15 / 72
_TEMPLATE_GAP = 0.15
# Left alone, a template's text is too small to read, touches the edge and loses its colours.
_TEMPLATE_STYLE = """<style>
:where(html) {{ font: 9pt sans-serif; print-color-adjust: exact }}
:where(#header, #footer) {{ padding-left: {left}in; padding-right: {right}in }}
</style>"""


async def print_parameters(tab: Tab, site: Site, options: PrintOptions) -> Json:
    """The parameters of Page.printToPDF. The tab must not have opened the document yet."""
    width, height = _paper(options)
    top, right, bottom, left = options.margin or (DEFAULT_MARGIN,) * 4
    dating = {"locale": options.locale, "timezone": options.timezone}

    async def prepare(html: str | None, margin: float) -> tuple[str | LongString, float]:
        if not html:
            return "<span></span>", margin  # an empty template would get Chromium's own
        await tab.show_blank()
        template = await tab.run(
            in_page.PREPARE_TEMPLATE,
            html if options.verbatim else _TEMPLATE_STYLE.format(left=left, right=right) + html,
            site.entry_url,
            (width - left - right) * PIXELS_PER_INCH,
            dating if any(dating.values()) else None,
            site.url is not None,
        )
        needed = _TEMPLATE_INSET + template["height"] / PIXELS_PER_INCH + _TEMPLATE_GAP
        return template["html"], margin if options.margin else max(margin, min(needed, height / 3))

    header, top = await prepare(options.header_html, top)
    footer, bottom = await prepare(options.footer_html, bottom)
    return {
        "paperWidth": width,
        "paperHeight": height,
        "preferCSSPageSize": options.prefer_css_size,
        "marginTop": top,
        "marginRight": right,
        "marginBottom": bottom,
        "marginLeft": left,
        "scale": options.scale,
        "pageRanges": options.page_ranges or "",
        "printBackground": options.background,
        "displayHeaderFooter": bool(options.header_html or options.footer_html),
        "headerTemplate": header,
        "footerTemplate": footer,
        "generateTaggedPDF": options.tagged or options.outline,  # the outline comes from the tags
        "generateDocumentOutline": options.outline,
        # As a stream, the PDF would pass through a temporary file.
        "transferMode": "ReturnAsBase64",
    }


async def override_page_rules(tab: Tab, options: PrintOptions, parameters: Json) -> None:
    """Make the options that were given win over the document's own @page rules."""
    if options.verbatim:
        return
    if (options.header_html or options.footer_html) and not options.margin:
        sides = {"top": options.header_html, "bottom": options.footer_html}
        room = {
            f"margin-{side}": parameters[f"margin{side.title()}"] * PIXELS_PER_INCH
            for side, html in sides.items()
            if html
        }
        await tab.run(in_page.MAKE_ROOM, room)
    declarations = []
    if options.paper:
        declarations.append("size: {:f}in {:f}in".format(*_paper(options)))
    if options.margin:
        declarations.append("margin: {:f}in {:f}in {:f}in {:f}in".format(*options.margin))
    turn_own_size = options.landscape and not options.paper
    if declarations or turn_own_size:
        await tab.run(in_page.OVERRIDE_PAGE, declarations, turn_own_size)


def screen_for(options: PrintOptions, printable: float | None = None) -> tuple[int, int]:
    """A screen as wide as the printed page, so that a script draws its charts to fit the paper.

    `printable` is the width between the margins in pixels, once the page's own rules are known.
    """
    _, right, _, left = options.margin or (DEFAULT_MARGIN,) * 4
    printable = printable or (_paper(options)[0] - left - right) * PIXELS_PER_INCH
    return min(max(int(printable / max(options.scale, 0.1)), 50), _WIDEST_SCREEN), SCREEN[1]


async def fit_screen(tab: Tab, options: PrintOptions, parameters: Json) -> None:
    """The page's own @page rules may have another paper in mind than the options."""
    given = (
        parameters[name] * PIXELS_PER_INCH for name in ("paperWidth", "marginLeft", "marginRight")
    )
    printable = await tab.run(in_page.PRINTABLE_WIDTH, *given, options.prefer_css_size)
    if isinstance(printable, int | float):
        await tab.emulate(options, screen_for(options, printable))


def _paper(options: PrintOptions) -> tuple[float, float]:
    paper = options.paper or A4
    return (max(paper), min(paper)) if options.landscape and not options.one_page else paper
