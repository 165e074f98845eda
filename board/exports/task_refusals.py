"""How a problem passes from an export's task to the server."""

from collections.abc import Callable, Collection
from functools import wraps

from ...supervisor.tasks.messages import Payload, Refused
from ..problems import Problem


def refusing(function: Callable[[Payload], Payload]) -> Callable[[Payload], Payload | Refused]:
    """Makes a task of a function that raises its refusal as a problem."""

    @wraps(function)
    def task(inputs: Payload) -> Payload | Refused:
        try:
            return function(inputs)
        except Problem as problem:
            return Refused(problem.code, problem.detail, problem.members)

    return task


def restricted(
    refusal: Refused, codes: Collection[str], otherwise: str, members: Collection[str]
) -> Refused:
    """A document may have taken the child over, so it cannot choose just any code or member."""
    code = refusal.code if refusal.code in codes else otherwise
    kept = {name: refusal.extra[name] for name in members if name in refusal.extra}
    return Refused(code, refusal.message, kept)
