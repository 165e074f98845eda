"""The data and scripts that a page has asked for, as its own renderer tells of them.

That we have answered a request does not mean that the page has the answer: on a busy machine it
can take longer than a few frames to arrive. The renderer's word comes in order with its replies.
"""

from .devtools import Json

_AWAITED = ("Fetch", "XHR", "EventSource", "Script")


class Deliveries:
    def __init__(self) -> None:
        self.under_way: set[str] = set()
        self.changes = 0

    def hear(self, event: str, details: Json) -> None:
        if event == "Network.requestWillBeSent":
            # A worker's script has no loader, and its end is told only to the worker.
            if details.get("type") in _AWAITED and details["loaderId"]:
                self.under_way.add(details["requestId"])
                self.changes += 1
        elif details["requestId"] in self.under_way:
            self.under_way.remove(details["requestId"])
            self.changes += 1
