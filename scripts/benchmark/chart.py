"""Tympan's time as a share of each peer's, drawn as SVG."""

from html import escape

from .findings import Finding

WIDTH, LEFT, BARS, TOP, ROW = 860, 330, 430, 64, 38
# On a card of its own, as a picture cannot know the colour of the page around it.
STYLE = """text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.card { fill: #fff; stroke: #d1d9e0 } .peer { fill: #dfe4ea }
.note { fill: #59636e; font-size: 12px }
.met { fill: #0969da } .missed { fill: #bc4c00 } line { stroke: #1f2328; stroke-width: 2 }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .card { fill: #0d1117; stroke: #3d444d } .peer { fill: #2f3742 }
.note { fill: #9198a1 } .met { fill: #4493f8 } .missed { fill: #f0883e }
line { stroke: #f0f6fc } }"""
TITLE = "Tympan's time as a share of its peer's"
LEGEND = "Shorter is faster. The grey bar is the peer, and the upright line is the target."


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {attributes}>{escape(words.replace("`", ""))}</text>'


def _bar(y: int, width: float, kind: str, height: int = 20) -> str:
    return f'<rect class="{kind}" x="{LEFT}" y="{y}" width="{width:.1f}" height="{height}"/>'


def draw(findings: list[Finding]) -> str:
    races = [finding for finding in findings if finding.peer]
    scale, height = BARS / max(1, *(race.figure for race in races)), TOP + ROW * len(races) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{TITLE}</title><style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="6"/>',
        _text(16, 26, TITLE, 'style="font-weight: 600; font-size: 15px"'),
        _text(16, 45, LEGEND, 'class="note"'),
    ]
    for number, race in enumerate(races):
        y, target = TOP + ROW * number, LEFT + race.limit * scale
        parts += [
            _text(16, y + 8, race.name),
            _text(16, y + 23, f"against {race.peer}", 'class="note"'),
            _bar(y, scale, "peer"),
            _bar(y + 4, race.figure * scale, "missed" if race.missed else "met", 12),
            f'<line x1="{target:.1f}" x2="{target:.1f}" y1="{y - 3}" y2="{y + 23}"/>',
            _text(LEFT + BARS + 10, y + 15, race.spell(race.figure) + " missed" * race.missed),
        ]
    return "\n".join([*parts, "</svg>\n"])
