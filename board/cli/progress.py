"""A progress bar, which only a terminal is shown."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from ..client import Job


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Lines that are printed on its `console` appear above the bars."""
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    with bars if console.file.isatty() else nullcontext():
        yield bars


class JobBar:
    """One job's bar. It says `doing` while the job counts, and `ending` once all are counted."""

    def __init__(self, bars: Progress, doing: str, ending: str) -> None:
        self._bars, self._doing, self._ending = bars, doing, ending
        self._task: TaskID = bars.add_task("Sending", total=None)

    def show(self, job: Job) -> None:
        if job.progress is None:
            waiting = "Queued" if job.state == "queued" else "Starting"
            self._bars.update(self._task, description=waiting)
        else:
            done, total = job.progress.done, job.progress.total
            doing = self._doing if done < total else self._ending
            self._bars.update(self._task, description=doing, completed=done, total=total)

    def close(self) -> None:
        self._bars.remove_task(self._task)
