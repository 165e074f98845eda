"""Runs a command under a profile in Docker's format: PROFILE_JSON COMMAND...

It needs the system's Python, for which Debian has libseccomp's own binding.
"""

import json
import os
import sys

import seccomp

profile = json.loads(sys.argv[1])
assert profile["defaultAction"] == "SCMP_ACT_ERRNO"
calls = seccomp.SyscallFilter(seccomp.ERRNO(profile["defaultErrnoRet"]))
for rule in profile["syscalls"]:
    assert rule["action"] == "SCMP_ACT_ALLOW"
    conditions = [
        seccomp.Arg(
            each["index"],
            getattr(seccomp, each["op"].removeprefix("SCMP_CMP_")),
            each["value"],
            each.get("valueTwo", 0),
        )
        for each in rule.get("args", ())
    ]
    for name in rule["names"]:
        # Like a container runtime, pass over calls that are newer than the library.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            calls.add_rule(seccomp.ALLOW, name, *conditions)
calls.load()
os.execvp(sys.argv[2], sys.argv[2:])
