"""Documents that are each one job's own, and the reading of what comes back."""

import hashlib
import json
import re

from tests.pairs import strict_csv, strict_pdf
from tests.pdfs import text_of

# The page prints when it was in the browser, which shows overlaps without asking the server.
CLOCK = """<p id=clock></p><script>
const loaded = Date.now();
onbeforeprint = () => clock.textContent = `from ${loaded} to ${Date.now()}`;
</script>"""


def mark(number):
    return f"SOAK-{number:07}"


def page(number):
    rows = "".join(f"<tr><td>Item {row}<td>{row * number}" for row in range(number % 60))
    return f"<h1>{mark(number)}</h1>{CLOCK}<table>{rows}</table>"


def pair(number, more_lines=0):
    """An invoice that bills 1.50 more than its order."""
    same = [(f"ITEM-{row}", row + 1, "0.25") for row in range(number % 40 + more_lines)]
    invoice = strict_pdf([(mark(number), 3, "1.50"), *same])
    return invoice, strict_csv([(mark(number), 2, "1.50"), *same])


def read_export(number, pdf):
    """When the page was in the browser, or None if the PDF is not this job's."""
    text = text_of(pdf)
    clock = re.search(r"from (\d+) to (\d+)", text)
    if clock and re.findall(r"SOAK-\d+", text) == [mark(number)]:
        return int(clock[1]), int(clock[2])
    return None


def is_comparison_of(number, sources, content):
    result = json.loads(content)
    differing = [(row["key"], row["delta"]) for row in result["rows"] if row["status"] != "match"]
    digests = [hashlib.sha256(source).hexdigest() for source in sources]
    cited = [result[side]["sha256"] for side in ("invoice", "order")]
    return differing == [(mark(number), "1.50")] and cited == digests


def most_at_once(spans):
    edges = sorted(edge for start, end in spans for edge in ((start, 1), (end, -1)))
    most = now = 0
    for _, step in edges:
        now += step
        most = max(most, now)
    return most
