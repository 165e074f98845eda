"""The scripts of a page and its frames: whether they are at rest, and what they have thrown."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import trio

from . import in_page
from .devtools import Connection, Json, Refused
from .site import Site

# By the page's clock. Long enough for a pause between two steps, too short for a clock's tick.
QUIET_SECONDS = 0.4
MAX_LEAD_SECONDS = 20
_MAX_FRAMES = 100


@dataclass(frozen=True)
class Activity:
    elements: int  # in the frames that are busy, and 0 if all are at rest
    has_time_left: bool  # whether their clocks can still be put forward


class Scripts:
    def __init__(self, connection: Connection, site: Callable[[], Site | None]) -> None:
        self._connection, self._site = connection, site
        # No page can know this name unless it has run a script, and then its tab is not reused.
        self.own_name = f"tympan-{secrets.token_hex(8)}"
        given = json.dumps([self.own_name, QUIET_SECONDS * 1000, MAX_LEAD_SECONDS * 1000])
        self.clock = f"({in_page.CLOCK})(...{given})\n//# sourceURL={self.own_name}"
        self._contexts: set[tuple[str, int]] = set()  # one for each frame, with its session

    def hear(self, session: str, event: str, details: Json) -> None:
        match event:
            case "Runtime.executionContextCreated":
                if details["context"].get("auxData", {}).get("isDefault"):
                    self._contexts.add((session, details["context"]["id"]))
            case "Runtime.executionContextDestroyed":
                self._contexts.discard((session, details["executionContextId"]))
            case "Runtime.executionContextsCleared":
                self.forget(session)
            case "Runtime.exceptionThrown" if site := self._site():
                thrown = details["exceptionDetails"]
                if (session, thrown.get("executionContextId")) in self._contexts:
                    exception = session, thrown["exceptionId"]
                    site.warn_of_script(exception, _message(thrown), *self._place(thrown))
            case "Runtime.exceptionRevoked" if site := self._site():  # It was caught after all.
                site.noted.of_scripts.pop((session, details["exceptionId"]), None)

    def forget(self, session: str) -> None:
        self._contexts = {context for context in self._contexts if context[0] != session}

    async def hurry(self, *, may_lead: bool) -> Activity:
        """Let a little time pass in each frame. With `may_lead`, it passes as fast as it can."""
        busy: list[Activity] = []
        expression = f"globalThis['{self.own_name}']?.({json.dumps(may_lead)})"

        async def in_frame(session: str, context: int) -> None:
            async def evaluate(source: str) -> object:
                answer = await self._connection.call(
                    "Runtime.evaluate",
                    session,
                    expression=source,
                    contextId=context,
                    awaitPromise=True,
                )
                return answer["result"].get("value")

            with suppress(Refused):  # The frame has gone.
                if (elements := await evaluate(expression)) is None:
                    await evaluate(self.clock)  # Its scripts were not foreseen.
                    elements = await evaluate(expression)
                if isinstance(elements, int) and elements:
                    busy.append(Activity(abs(elements), elements > 0))

        async with trio.open_nursery() as nursery:
            for session, context in sorted(self._contexts)[:_MAX_FRAMES]:
                nursery.start_soon(in_frame, session, context)
        return Activity(sum(it.elements for it in busy), all(it.has_time_left for it in busy))

    def _place(self, thrown: Json) -> tuple[str, int | None]:
        """The innermost file and line that are the page's own."""
        for place in (thrown, *thrown.get("stackTrace", {}).get("callFrames", ())):
            if place.get("url", "") not in ("", self.own_name):
                return place["url"], place["lineNumber"] + 1
        return "", None


def _message(thrown: Json) -> str:
    exception = thrown.get("exception", {})
    if exception.get("subtype") == "error" and "description" in exception:
        return str(exception["description"]).split("\n    at ")[0]
    members = exception.get("preview", {}).get("properties", ())
    value = ", ".join(f"{member['name']}: {member.get('value')}" for member in members)
    value = value or exception.get("description", exception.get("value", ""))
    return f"{thrown['text']} {value}"
