"""Takes files, the network and other processes away from the calling process, for good.

It needs no privilege. The process must have one thread, and must have done all its imports.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
from collections.abc import Callable

NO_FILES = "parser_no_files"
NO_NETWORK = "parser_no_network"
SECCOMP = "parser_seccomp"
LANDLOCK = "parser_landlock"
LAYERS = (NO_FILES, NO_NETWORK, SECCOMP, LANDLOCK)

# The audit code of each architecture, and its column in the tables of system calls.
_ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_ALLOWED: dict[str, tuple[int | None, int | None]] = {
    # The descriptors that are already open.
    "read": (0, 63),
    "write": (1, 64),
    "close": (3, 57),
    "sendto": (44, 206),
    "recvfrom": (45, 207),
    # Memory.
    "brk": (12, 214),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "mremap": (25, 216),
    "munmap": (11, 215),
    "madvise": (28, 233),
    "sysinfo": (99, 179),  # Some versions of qsort ask, and do not expect a refusal.
    # Time, chance and waiting.
    "clock_gettime": (228, 113),
    "gettimeofday": (96, 169),
    "time": (201, None),
    "getrandom": (318, 278),
    "clock_nanosleep": (230, 115),
    "futex": (202, 98),
    "pause": (34, None),
    "ppoll": (271, 73),
    "restart_syscall": (219, 128),
    # Its own signals, and its end.
    "getpid": (39, 172),
    "gettid": (186, 178),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "exit": (60, 93),
    "exit_group": (231, 94),
}
# Allowed only with the caller's own pid as the first argument, so that `abort` works.
_ALLOWED_ON_SELF = {"kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131)}

_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38
_SECCOMP_MODE_FILTER = 2
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _FIRST_ARGUMENT_AT = 0, 4, 16
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.EPERM
_INSTRUCTION = struct.Struct("HBBI")

_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF = 444, 446
_LANDLOCK_ASK_VERSION = 1
# How many rights over files each version knows. Later ones know at least as many as the last.
_LANDLOCK_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}

_libc = ctypes.CDLL(None, use_errno=True)


def confine() -> dict[str, str | None]:
    """Apply each layer and try it out. Gives, for each of `LAYERS`, why it does not hold."""
    parent = os.getppid()
    landlock = _apply("Landlock", _restrict_files, _open_file)
    seccomp = _apply("seccomp", _filter_calls, lambda: os.kill(parent, 0))
    no_files = _is_denied(_open_file)
    no_network = all(_is_denied(_make_socket, kind) for kind in (socket.AF_INET, socket.AF_UNIX))
    return {
        NO_FILES: None if no_files else f"the parser can open files: {seccomp}; {landlock}",
        NO_NETWORK: None if no_network else f"the parser can make sockets: {seccomp}",
        SECCOMP: seccomp,
        LANDLOCK: landlock,
    }


def filter_program(machine: str, pid: int) -> bytes:
    """The allowlist, in classic BPF. A jump counts the instructions that it skips."""
    architecture, column = _ARCHITECTURES[machine]
    allow, deny = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _DENY)
    program = [(_LOAD, 0, 0, _ARCHITECTURE_AT), (_JUMP_IF_EQUAL, 1, 0, architecture), deny]
    program.append((_LOAD, 0, 0, _NUMBER_AT))
    for numbers in _ALLOWED.values():
        if (number := numbers[column]) is not None:
            program += [(_JUMP_IF_EQUAL, 0, 1, number), allow]
    on_self = [(_LOAD, 0, 0, _FIRST_ARGUMENT_AT), (_JUMP_IF_EQUAL, 0, 1, pid), allow, deny]
    for signalling in _ALLOWED_ON_SELF.values():
        program += [(_JUMP_IF_EQUAL, 0, len(on_self), signalling[column]), *on_self]
    return b"".join(_INSTRUCTION.pack(*instruction) for instruction in [*program, deny])


def _apply(name: str, restrict: Callable[[], None], trial: Callable[[], None]) -> str | None:
    if sys.platform != "linux" or os.uname().machine not in _ARCHITECTURES or sys.maxsize < 2**32:
        return f"{name} is used only on 64-bit Linux, on x86-64 or aarch64"
    try:
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        restrict()
    except OSError as error:
        return f"this system refuses {name} ({error.strerror})"
    return None if _is_denied(trial) else f"this system does not enforce {name}"


def _restrict_files() -> None:
    """A ruleset that covers every right over files and grants none."""
    version = _call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION)
    rights = _LANDLOCK_FILE_RIGHTS[min(version, max(_LANDLOCK_FILE_RIGHTS))]
    covered = struct.pack("Q", (1 << rights) - 1)
    ruleset = _call("syscall", _LANDLOCK_CREATE_RULESET, covered, len(covered), 0)
    try:
        _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _filter_calls() -> None:
    program = filter_program(os.uname().machine, os.getpid())
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION.size, ctypes.addressof(code))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def _call(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _is_denied(trial: Callable[..., None], *arguments: object) -> bool:
    try:
        trial(*arguments)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _open_file() -> None:
    # It exists everywhere and is open to everyone, so a refusal can only be ours.
    os.close(os.open(os.devnull, os.O_RDONLY))


def _make_socket(family: int) -> None:
    socket.socket(family, socket.SOCK_DGRAM).close()
