import json
import shutil
import subprocess
import sys

import pytest

from tests.pairs import strict_pdf
from tests.servers import ENVIRONMENT, LINES, ROOT


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_quick_run_takes_every_measure(tmp_path):
    shutil.copy(ROOT / "static/samples/page.html", tmp_path)
    (tmp_path / "invoice.pdf").write_bytes(strict_pdf(LINES))
    lines = [
        {"sku": sku, "description": sku, "qty": qty, "unit_price": price, "amount": None}
        for sku, qty, price in LINES
    ]
    (tmp_path / "invoice.json").write_text(json.dumps({"arithmetic": "plain", "lines": lines}))
    run = subprocess.run(
        [sys.executable, "-m", "benchmark", "--quick", "--pages", tmp_path, "--invoices", tmp_path],
        env=ENVIRONMENT | {"PYTHONPATH": f"{ROOT / 'scripts'}:{ROOT}"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    for row in (
        "Playwright",
        "--print-to-pdf",
        "page.html",
        "a URL",
        "a screenshot",
        "`pdfa=2b`",
        "as one print file",
        "as a ZIP",
        "pdfplumber",
        "a scanned page",
        "recognition's memory",
        "costly requests",
        "500 sockets",
        "2 slots",
        "the lock is held",
    ):
        assert row in run.stdout
