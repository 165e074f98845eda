"""Named places in a job's course, at which a test can crash the server or hold it still.

Recovery has to be right after a crash at any moment, and the moments that matter last for
microseconds. So the code names each of them as it passes. In a real server nothing listens, and
passing a point does nothing.
"""

from typing import Protocol


class Listener(Protocol):
    def in_thread(self, point: str) -> None: ...

    async def in_task(self, point: str) -> None: ...


listener: Listener | None = None


async def reach(point: str) -> None:
    """Pass a point on the event loop. This is no checkpoint."""
    if listener:
        await listener.in_task(point)


def reach_in_thread(point: str) -> None:
    """Pass a point in a worker thread, such as one inside a transaction."""
    if listener:
        listener.in_thread(point)
