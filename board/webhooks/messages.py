"""What a caller asks for, and the requests that come of it. Both are stored only encrypted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..problems import Problem
from ..store.ledger.deliveries import Purpose


class Failure(NamedTuple):
    """An error as Gotenberg reports it."""

    status: int
    message: str


Wording = Callable[[Problem], Failure]


def plainly(problem: Problem) -> Failure:
    return Failure(problem.status, problem.detail)


@dataclass(frozen=True, repr=False)
class GotenbergOptions:
    method: str
    error_url: str
    error_method: str
    events_url: str
    headers: Mapping[str, str]
    trace: str
    stem: str  # Of the result's name. Empty if the caller chose none.
    keeps_name: bool


@dataclass(frozen=True, repr=False)
class Webhook:
    url: str
    gotenberg: GotenbergOptions | None = None
    # This is not stored. Only a job's own run can meet a problem that needs other words.
    wording: Wording = field(default=plainly, compare=False)

    @property
    def urls(self) -> list[str]:
        others = [self.gotenberg.error_url, self.gotenberg.events_url] if self.gotenberg else []
        return [self.url, *filter(None, others)]

    def to_json(self) -> dict[str, Any]:
        return {"url": self.url, "gotenberg": self.gotenberg and vars(self.gotenberg)}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Webhook":
        options = stored["gotenberg"]
        return Webhook(stored["url"], options and GotenbergOptions(**options))


@dataclass(frozen=True, repr=False)
class Message:
    """One request. Its body is either `text` or the job's output of the name `output`."""

    purpose: Purpose
    method: str
    url: str
    headers: Mapping[str, str]
    text: str = ""
    output: str | None = None
    # For the messages that follow on a result, once it is known how that fared.
    options: Mapping[str, Any] | None = None
