"""What a task is, what goes into it, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

KIB = 1024
MIB = 1024 * KIB
REFUSAL_LIMIT = 2 * MIB  # A refusal may carry the rows of a document, as they were read.
MEMORY_FOLDER = "/dev/shm"


@dataclass(frozen=True)
class Task:
    """A function from a `Payload` to a `Payload` or `Refused`, and the limits that it runs under.

    `family` is the module that holds the function. It is given by name, so that the server never
    imports it. If it has a `warm_up(setup)`, that runs once in the fork server. It must load all
    that the functions would load on first use, because a child can open no file. A family
    whose children need files has a `restrict(task)`, which confines them in its own way.
    """

    family: str
    function: str
    memory_mb: int = 256
    cpu_seconds: int = 10
    reply_bytes: int = REFUSAL_LIMIT
    # If false, the task also runs on a system that cannot limit its memory, such as macOS.
    needs_memory_limit: bool = True
    alarm_seconds: int = 30  # By the clock, so that a child that only waits ends too.
    scratch_mb: int = 0  # If not 0, the child runs in a new folder in memory, of at most this size.


@dataclass(frozen=True)
class Payload:
    """A task's inputs, or its outputs: values that JSON can hold, and files by name."""

    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Refused:
    """A task's answer to input that it will not work on.

    `code` is a problem code. `message` names the cause, the place and the remedy; it may quote
    the document, so only the owner may see it. `extra` holds further JSON members of the problem.
    """

    code: str
    message: str
    extra: dict[str, Any] = field(default_factory=dict)
