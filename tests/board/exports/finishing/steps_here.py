"""Runs steps in the test's own process, which is far quicker than a job."""

import io
import zipfile

from tympan.board.exports.finished import ZIP_OUTPUT
from tympan.board.exports.finishing.tasks import finish
from tympan.board.jobs.tasks import outputs_of
from tympan.supervisor.tasks.messages import Payload


class Finished:
    def __init__(self, outputs):
        [(self.output, self.content)] = outputs.files.items()
        self.warnings = outputs.values["warnings"]
        self.codes = [warning["code"] for warning in self.warnings]

    @property
    def files(self):
        assert self.output == ZIP_OUTPUT
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


def run_steps(pdfs, *steps, assets=None, is_printed=False):
    """`pdfs` is one PDF, or several by name. A refusal is raised as its problem."""
    pdfs = {"a.pdf": pdfs} if isinstance(pdfs, bytes) else pdfs
    about = [{"name": name, "is_printed": is_printed, "has_soft_hyphens": False} for name in pdfs]
    files = {f"pdf/{number}": content for number, content in enumerate(pdfs.values())}
    files |= {f"asset/{path}": content for path, content in (assets or {}).items()}
    values = {"pdfs": about, "steps": list(steps)}
    return Finished(outputs_of(finish(Payload(values, files))))
