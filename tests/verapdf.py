"""Checking PDFs with veraPDF, the reference validator of PDF/A and PDF/UA."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = Path(sys.prefix, "verapdf")


def failed_rules(pdfs, flavour):
    """The rules that each of the named PDFs fails. `flavour` is such as 2b or ua1.

    Java takes seconds to start, so pass many files at once.
    """
    program = PREFIX / "bin" / "verapdf"
    assert program.exists(), "veraPDF is missing: scripts/test --all installs it"
    if not pdfs:
        return {}
    environment = {
        **os.environ,
        "JAVACMD": str(PREFIX / "bin" / "java"),
        # A short run is quicker without the optimising compiler.
        "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    with tempfile.TemporaryDirectory() as folder:
        names = {f"{number}.pdf": name for number, name in enumerate(pdfs)}
        for file, name in names.items():
            Path(folder, file).write_bytes(pdfs[name])
        options = ["--flavour", flavour, "--format", "json", "--maxfailuresdisplayed", "1"]
        run = subprocess.run(
            [program, *options, *names],
            cwd=folder,
            env=environment,
            capture_output=True,
            timeout=600,
        )
    assert run.stdout, run.stderr.decode(errors="replace")
    jobs = json.loads(run.stdout)["report"]["jobs"]
    failed = {names[Path(job["itemDetails"]["name"]).name]: _failures(job) for job in jobs}
    assert failed.keys() == pdfs.keys()
    return failed


def _failures(job):
    if "validationResult" not in job:
        return [f"not checked: {job.get('taskException')}"]
    (result,) = job["validationResult"]
    failures = [
        f"{rule['clause']}-{rule['testNumber']}: {check.get('errorMessage')} at {check['context']}"
        for rule in result["details"].get("ruleSummaries", [])
        for check in rule["checks"][:1]
    ]
    assert result["compliant"] == (not failures), result
    return failures
