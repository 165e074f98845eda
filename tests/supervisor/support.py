"""What tests of supervised processes share."""

import psutil
import trio


class Registry:
    """Keeps in memory what the server keeps in its ledger."""

    def __init__(self):
        self.records = []
        self.endings = []

    async def started(self, record):
        await trio.lowlevel.checkpoint()
        self.records.append(record)

    async def ended(self, record, witness):
        await trio.lowlevel.checkpoint()
        self.endings.append((record, witness))

    @property
    def witnesses(self):
        return [witness for _, witness in self.endings]


async def until(condition, seconds=20):
    """Wait for `condition()` to be true, and return its value."""
    with trio.fail_after(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await trio.sleep(0.005)
    return value


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def living(processes):
    """Those of the psutil processes that still run."""
    found = []
    for process in processes:
        try:
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
        except psutil.NoSuchProcess:
            pass
    return found
