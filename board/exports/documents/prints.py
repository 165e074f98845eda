"""The prints that links' visitors are waiting for. Those who want the same PDF share one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import trio

from ...jobs.runner import Run
from ...problems import Cancelled, Problem, RenderFailed, RenderTimeout

REST_SECONDS = 60


@dataclass
class SharedPrint:
    run: Run | None = None
    visitors: int = 0
    is_kept: bool = False
    keeping: trio.Lock = field(default_factory=trio.Lock)

    @property
    def failure(self) -> type[Problem] | None:
        """How the print itself failed. A refusal or a cancellation says nothing of the document."""
        problem = self.run.problem if self.run else None
        return type(problem) if isinstance(problem, RenderFailed | RenderTimeout) else None

    def stop(self, why: str) -> None:
        if self.run:
            self.run.stop(Cancelled(why))


class SharedPrints:
    def __init__(self) -> None:
        self._prints: dict[tuple[str, str], SharedPrint] = {}
        self._failures: dict[tuple[str, str], tuple[type[Problem], float]] = {}

    @contextmanager
    def join(self, source_id: str, fingerprint: str) -> Iterator[SharedPrint]:
        """The last visitor to leave cancels the print.

        One that failed is not tried again for a while, or visitors could keep its owner printing.
        """
        now = trio.current_time()
        self._failures = {
            key: (kind, end) for key, (kind, end) in self._failures.items() if end > now
        }
        if failure := self._failures.get((source_id, fingerprint)):
            raise failure[0]
        shared = self._prints.setdefault((source_id, fingerprint), SharedPrint())
        shared.visitors += 1
        try:
            yield shared
        finally:
            if kind := shared.failure:
                self._failures[source_id, fingerprint] = kind, trio.current_time() + REST_SECONDS
            shared.visitors -= 1
            if not shared.visitors:
                del self._prints[source_id, fingerprint]
                shared.stop("The link's visitors went away before the job had ended.")

    async def stop(self, source_id: str, why: str) -> None:
        """Returns when their slots are free, so that the owner's next export is not refused."""
        outdated = [shared for (of, _), shared in self._prints.items() if of == source_id]
        for shared in outdated:
            shared.stop(why)
        for run in [shared.run for shared in outdated if shared.run]:
            await run.over.wait()
