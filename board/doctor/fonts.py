"""Which scripts the browser has letters for. Two letters that it lacks come out as the same box."""

import json
import re

from ...supervisor.browser.messages import Document
from .findings import Finding

_CORE, _CJK = "fonts-noto-core", "fonts-noto-cjk"
# Two letters of each script, and a Debian package that has them.
SCRIPTS = {
    "Latin": ("łő", "fonts-liberation"),
    "Greek": ("λξ", "fonts-liberation"),
    "Cyrillic": ("жя", "fonts-liberation"),
    "Hebrew": ("אש", _CORE),
    "Arabic": ("عش", _CORE),
    "Devanagari": ("कह", _CORE),
    "Bengali": ("কহ", _CORE),
    "Tamil": ("கழ", _CORE),
    "Thai": ("กฬ", _CORE),
    "Chinese": ("汉語", _CJK),
    "Japanese": ("あカ", _CJK),
    "Korean": ("한글", _CJK),
    "emoji": ("🧾🦊", "fonts-noto-color-emoji"),
}

# The answer comes back as the PDF's title, so that nothing has to parse the PDF.
_PAGE = """<!doctype html><p>Tympan</p><script>
function drawn(letter) {
  const pen = new OffscreenCanvas(64, 64).getContext("2d");
  pen.font = "32px sans-serif";
  pen.fillText(letter, 8, 44);
  return pen.getImageData(0, 0, 64, 64).data.join();
}
document.title = "scripts-" + PAIRS.map(([one, other]) => +(drawn(one) !== drawn(other))).join("");
</script>"""


def specimen() -> Document:
    pairs = json.dumps([letters for letters, _ in SCRIPTS.values()])
    return Document({"index.html": _PAGE.replace("PAIRS", pairs).encode()})


def judge(pdf: bytes) -> Finding:
    answer = re.search(rb"scripts-([01]{%d})" % len(SCRIPTS), pdf)
    if answer is None:
        detail = "The browser did not say which letters it has."
        return Finding("warn", "fonts", detail, "Export a page in your scripts, and look at it.")
    lacking = [name for name, mark in zip(SCRIPTS, answer[1].decode(), strict=True) if mark == "0"]
    if not lacking:
        return Finding("ok", "fonts", f"{', '.join(SCRIPTS)}.")
    packages = " ".join(dict.fromkeys(SCRIPTS[name][1] for name in lacking))
    detail = f"These print as boxes unless a page brings its own font: {', '.join(lacking)}."
    return Finding("warn", "fonts", detail, f"Install fonts. On Debian: apt install {packages}")
