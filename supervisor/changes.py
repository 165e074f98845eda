"""Lets tasks wait for some state to change."""

import trio


class Signal:
    """Wakes all who wait. Take `next` before looking at the state, and no change is missed."""

    def __init__(self) -> None:
        self.next = trio.Event()

    def notify(self) -> None:
        fired, self.next = self.next, trio.Event()
        fired.set()
