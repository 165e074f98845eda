"""The system calls that LibreOffice may make: those of any task, and more for files and threads.

It can make no socket, start no program or process, and reach no other process.
"""

import errno

from .. import confine
from ..confine import ALLOW, DENY, JUMP_IF_EQUAL, LOAD, RETURN, Instruction

Numbers = dict[str, tuple[int | None, int | None]]  # On x86-64, and on aarch64.

ALLOWED: Numbers = {
    # Files. Which ones is decided by Landlock or the mount namespace.
    "open": (2, None),
    "openat": (257, 56),
    "stat": (4, None),
    "lstat": (6, None),
    "fstat": (5, 80),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "statfs": (137, 43),
    "fstatfs": (138, 44),
    "access": (21, None),
    "faccessat": (269, 48),
    "faccessat2": (439, 439),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "getdents64": (217, 61),
    "getcwd": (79, 17),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "rmdir": (84, None),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "umask": (95, 166),
    # Descriptors.
    "lseek": (8, 62),
    "pread64": (17, 67),
    "pwrite64": (18, 68),
    "readv": (19, 65),
    "writev": (20, 66),
    "ftruncate": (77, 46),
    "fsync": (74, 82),
    "fdatasync": (75, 83),
    "dup": (32, 23),
    "pipe2": (293, 59),
    "poll": (7, None),
    # Threads and signals.
    "set_robust_list": (273, 99),
    "rseq": (334, 293),
    "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123),
    "nanosleep": (35, 101),
    "rt_sigaction": (13, 134),
    "sigaltstack": (131, 132),
    # Questions about itself.
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    "uname": (63, 160),
    "getrusage": (98, 165),
    "times": (100, 153),
    "clock_getres": (229, 114),
}
# Landlock does not cover these. LibreOffice uses them on its own files, and expects them to work.
IGNORED: Numbers = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "utimensat": (280, 88),
}
CONDITIONAL: Numbers = {
    "clone": (56, 220),
    "clone3": (435, 435),
    "fcntl": (72, 25),
    "prlimit64": (302, 261),
}

_JUMP_IF_ANY_BIT = 0x45
_FAIL_WITH = 0x00050000
_CLONE_THREAD = 0x10000
# Duplicating, flags and locks. Other commands can send signals to another process.
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
_ALLOW, _DENY = (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, DENY)


def filter_program(machine: str, pid: int) -> bytes:
    architecture, column = confine.ARCHITECTURES[machine]
    on_threads = [_load(0), (_JUMP_IF_ANY_BIT, 0, 1, _CLONE_THREAD), _ALLOW, _DENY]
    rules = [
        *((numbers, [_ALLOW]) for numbers in (confine.ALLOWED | ALLOWED).values()),
        *((numbers, [(RETURN, 0, 0, _FAIL_WITH)]) for numbers in IGNORED.values()),
        *((numbers, _only_with(0, pid)) for numbers in confine.ALLOWED_ON_SELF.values()),
        (CONDITIONAL["clone"], on_threads),
        # A filter cannot read its flags. This answer makes the C library use `clone`.
        (CONDITIONAL["clone3"], [(RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS)]),
        (CONDITIONAL["fcntl"], _only_with(1, *_FCNTL_COMMANDS)),
        (CONDITIONAL["prlimit64"], _only_with(0, 0)),
    ]
    program = [(LOAD, 0, 0, confine.ARCHITECTURE_AT), (JUMP_IF_EQUAL, 1, 0, architecture), _DENY]
    program.append((LOAD, 0, 0, confine.NUMBER_AT))
    for numbers, rule in rules:
        if (number := numbers[column]) is not None:
            program += [(JUMP_IF_EQUAL, 0, len(rule), number), *rule]
    return confine.assemble([*program, _DENY])


def _load(argument: int) -> Instruction:
    return LOAD, 0, 0, confine.FIRST_ARGUMENT_AT + 8 * argument


def _only_with(argument: int, *values: int) -> list[Instruction]:
    checks = [step for value in values for step in ((JUMP_IF_EQUAL, 0, 1, value), _ALLOW)]
    return [_load(argument), *checks, _DENY]
