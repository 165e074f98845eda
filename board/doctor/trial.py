"""Starts a server's parts in a temporary folder, and reports what its probes and a print say."""

import os
import re
import signal

import trio

from ...supervisor.browser.probe import find_chromium
from ...supervisor.probes import Probe
from .. import server
from ..accounts.directory import NewUser
from ..exports.content import Printable
from ..exports.conversion.templates import Templates
from ..exports.finished import OUTPUT
from ..exports.kind import ESSENTIAL_PROBES
from ..exports.options import Options
from ..exports.template_folder import read_templates
from ..problems import CannotStart, Interrupted, Problem
from ..services import Services
from ..settings import Settings
from . import fonts
from .findings import Finding
from .office import examine_office
from .recognition import examine_recognition

_ESSENTIAL = (*ESSENTIAL_PROBES, "parser_memory_limit")
_LINUX = "Run Tympan on 64-bit Linux, on x86-64 or aarch64"
_SECCOMP = f"{_LINUX}, with a kernel and a container that allow seccomp filters."

# What each probe shows when it is active, and the remedy where its reason does not give one.
_PROBES: dict[str, tuple[str, str | None]] = {
    "browser_network_cut": ("A page could not reach a listener on this machine.", None),
    "browser_network_namespace": (
        "The browser runs in a network namespace of its own.",
        "On Linux, allow this account user namespaces. Pages have no network without one too.",
    ),
    "browser_sandbox": (
        "Chromium's own sandbox is on.",
        "Run as an ordinary user, with chromium_sandbox=on and a browser that keeps its sandbox.",
    ),
    "parser_memory_limit": (
        "A parser proved its limit of 256 MiB.",
        "Comparing needs a system that enforces a limit on address space (RLIMIT_AS), as Linux "
        "does. Check that `ulimit -Hv` is at least 262144, and that this account may fork.",
    ),
    "subreaper": ("A warden inherits every orphan of its tree.", "Run Tympan on Linux."),
    "parser_no_files": ("A parser could not open a file.", _SECCOMP),
    "parser_no_network": ("A parser could not make a socket.", _SECCOMP),
    "parser_seccomp": ("A parser's system calls are filtered.", _SECCOMP),
    "parser_landlock": (
        "Landlock keeps files from a parser.",
        f"{_LINUX}, with kernel 5.13 or later and landlock among its security modules (lsm=).",
    ),
}


def examine_templates(settings: Settings) -> Finding:
    try:
        own = read_templates(settings.templates_dir) if settings.templates_dir else {}
        return Finding("ok", "templates", f"{', '.join(Templates(own).names)}.")
    except CannotStart as error:
        return Finding("FAIL", "templates", str(error), "Correct it, or unset templates_dir.")


async def examine_children(settings: Settings) -> list[Finding]:
    findings: list[Finding] = []
    # What the other checks cover must not make these fail too.
    neutral = {"templates_dir": None, "export_slots": 1, "export_timeout": 60}
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with server.open_temporary_services(settings.model_copy(update=neutral)) as services:

            async def main() -> None:
                findings.extend([*await _browser(services), *map(_of, services.comparisons.probes)])
                findings.extend(await examine_recognition(services))
                findings.append(await examine_office(services))

            await server.run(services, services.kinds, main, signals)
    if not findings:
        raise Interrupted("The command was stopped before it had finished.")
    return findings


async def _browser(services: Services) -> list[Finding]:
    browser, *layers = services.exports.probes
    if not browser.active:
        return [_of(browser)]
    found = Finding("ok", "browser", f"{find_chromium(services.settings.chromium)} printed a page.")
    if services.exports.gate.state != "open":
        return [found, *map(_of, layers)]
    owner = await services.directory.add_user(NewUser(name="doctor"))
    try:
        specimen = services.exports.of_content(owner, Printable(fonts.specimen(), Options()))
        submitted = await services.jobs.submit(specimen, outlives_caller=False)
        await services.jobs.wait(submitted)
    except Problem as problem:
        remedy = f"Check the memory, and the room in {os.path.dirname(services.settings.data_dir)}."
        return [Finding("FAIL", "browser", f"An export failed: {problem.detail}", remedy)]
    assert submitted.run
    assert submitted.run.product
    return [found, fonts.judge(submitted.run.product.outputs[OUTPUT]), *map(_of, layers)]


def _of(probe: Probe) -> Finding:
    shown, remedy = _PROBES.get(probe.name, ("Active.", None))
    if probe.active:
        return Finding("ok", probe.name, shown)
    reason = (probe.reason or "Not active").removesuffix(".")
    # A reason may be a clause, or begin with the name of a setting.
    detail = re.sub(r"^[a-z]+\b", lambda word: word[0].capitalize(), reason) + "."
    return Finding("FAIL" if probe.name in _ESSENTIAL else "warn", probe.name, detail, remedy)
