"""The prints that links' visitors are waiting for. Those who want the same PDF share one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import trio

from ...jobs.runner import Run
from ...problems import Cancelled


@dataclass
class SharedPrint:
    run: Run | None = None
    visitors: int = 0
    is_kept: bool = False
    keeping: trio.Lock = field(default_factory=trio.Lock)

    def stop(self, why: str) -> None:
        if self.run:
            self.run.stop(Cancelled(why))


class SharedPrints:
    def __init__(self) -> None:
        self._prints: dict[tuple[str, str], SharedPrint] = {}

    @contextmanager
    def join(self, source_id: str, fingerprint: str) -> Iterator[SharedPrint]:
        """The last visitor to leave cancels the print."""
        shared = self._prints.setdefault((source_id, fingerprint), SharedPrint())
        shared.visitors += 1
        try:
            yield shared
        finally:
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
