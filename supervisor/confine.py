"""Takes files, the network and other processes away from the calling process, for good.

It needs no privilege. The process must have one thread, and must have done all its imports.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
from collections.abc import Callable, Iterable, Mapping

NO_FILES = "parser_no_files"
NO_NETWORK = "parser_no_network"
SECCOMP = "parser_seccomp"
LANDLOCK = "parser_landlock"
LAYERS = (NO_FILES, NO_NETWORK, SECCOMP, LANDLOCK)

# The audit code of each architecture, and its column in the tables of system calls.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
ALLOWED: dict[str, tuple[int | None, int | None]] = {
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
ALLOWED_ON_SELF = {"kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131)}

_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38
_SECCOMP_MODE_FILTER = 2
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
NUMBER_AT, ARCHITECTURE_AT, FIRST_ARGUMENT_AT = 0, 4, 16
ALLOW, DENY = 0x7FFF0000, 0x00050000 | errno.EPERM
_INSTRUCTION = struct.Struct("HBBI")
Instruction = tuple[int, int, int, int]

_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_LANDLOCK_ASK_VERSION = _LANDLOCK_PATH_BENEATH = 1
# How many rights over files each version knows. Later ones know at least as many as the last.
_LANDLOCK_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}

_libc = ctypes.CDLL(None, use_errno=True)


def confine() -> dict[str, str | None]:
    """Apply each layer and try it out. Gives, for each of `LAYERS`, why it does not hold."""
    parent = os.getppid()
    landlock = apply_layer("Landlock", restrict_files, _open_file)
    seccomp = apply_layer("seccomp", _filter_calls, lambda: os.kill(parent, 0))
    no_files = is_denied(_open_file)
    return {
        NO_FILES: None if no_files else f"the parser can open files: {seccomp}; {landlock}",
        NO_NETWORK: None if has_no_sockets() else f"the parser can make sockets: {seccomp}",
        SECCOMP: seccomp,
        LANDLOCK: landlock,
    }


def filter_program(machine: str, pid: int) -> bytes:
    """The allowlist, in classic BPF. A jump counts the instructions that it skips."""
    architecture, column = ARCHITECTURES[machine]
    allow, deny = (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, DENY)
    program = [(LOAD, 0, 0, ARCHITECTURE_AT), (JUMP_IF_EQUAL, 1, 0, architecture), deny]
    program.append((LOAD, 0, 0, NUMBER_AT))
    for numbers in ALLOWED.values():
        if (number := numbers[column]) is not None:
            program += [(JUMP_IF_EQUAL, 0, 1, number), allow]
    on_self = [(LOAD, 0, 0, FIRST_ARGUMENT_AT), (JUMP_IF_EQUAL, 0, 1, pid), allow, deny]
    for signalling in ALLOWED_ON_SELF.values():
        program += [(JUMP_IF_EQUAL, 0, len(on_self), signalling[column]), *on_self]
    return assemble([*program, deny])


def assemble(program: Iterable[Instruction]) -> bytes:
    return b"".join(_INSTRUCTION.pack(*instruction) for instruction in program)


def has_no_sockets() -> bool:
    return all(is_denied(_make_socket, kind) for kind in (socket.AF_INET, socket.AF_UNIX))


def apply_layer(name: str, restrict: Callable[[], None], trial: Callable[[], None]) -> str | None:
    """None if `restrict` worked and `trial` is refused afterwards. Otherwise the reason."""
    if sys.platform != "linux" or os.uname().machine not in ARCHITECTURES or sys.maxsize < 2**32:
        return f"{name} is used only on 64-bit Linux, on x86-64 or aarch64"
    try:
        call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        restrict()
    except OSError as error:
        return f"this system refuses {name} ({error.strerror})"
    return None if is_denied(trial) else f"this system does not enforce {name}"


def restrict_files(granted: Mapping[str, int] | None = None) -> None:
    """Give up every right over files, except the Landlock rights granted under each path."""
    version = call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION)
    rights = _LANDLOCK_FILE_RIGHTS[min(version, max(_LANDLOCK_FILE_RIGHTS))]
    covered = struct.pack("Q", (1 << rights) - 1)
    ruleset = call("syscall", _LANDLOCK_CREATE_RULESET, covered, len(covered), 0)
    try:
        for path, allowed in (granted or {}).items():
            place = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", allowed & (1 << rights) - 1, place)
            call("syscall", _LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, rule, 0)
            os.close(place)
        call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _filter_calls() -> None:
    install_filter(filter_program(os.uname().machine, os.getpid()))


def install_filter(program: bytes) -> None:
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION.size, ctypes.addressof(code))
    call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def call(function: str, *arguments: int | bytes) -> int:
    """Call a function of the C library. Raises OSError if it fails."""
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def is_denied(trial: Callable[..., None], *arguments: object) -> bool:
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
