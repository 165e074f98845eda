"""Whether memory, descriptors and temporary files stay flat while one server runs."""

import os
from statistics import median

import psutil

from .processes import FORKED, census

# How far the median may rise, from the second quarter of the stretch to the last.
ALLOWED = {
    "server MiB": 8,
    "server descriptors": 8,
    "fork server MiB": 2,
    "fork server descriptors": 2,
    "processes": 6,
    "temporary folders": 1,
    "temporary files": 40,
    "witness files": 4,
}
FEWEST_SAMPLES = 20


def sample(server):
    seen = census(server.process.pid)
    lasting = {"server": psutil.Process(server.process.pid)}
    for one in seen.values():
        if FORKED in one.command and one.parent == server.process.pid:
            lasting["fork server"] = one.process
    found = {
        "processes": len(seen),
        "temporary folders": len(os.listdir(server.temporary)),
        "temporary files": sum(len(files) for _, _, files in os.walk(server.temporary)),
        "witness files": len(os.listdir(server.data / "witnesses")),
    }
    for name, process in lasting.items():
        found[f"{name} MiB"] = process.memory_info().rss / 2**20
        found[f"{name} descriptors"] = process.num_fds()
    return found


def quarters(samples):
    """Each measure's median in each quarter of the samples."""
    size = len(samples) // 4
    parts = [samples[at * size : (at + 1) * size] for at in range(4)]
    return {name: [median(one[name] for one in part) for part in parts] for name in ALLOWED}


def rises(samples):
    """The first quarter is left out, as caches fill in it."""
    for name, (_, early, _, late) in quarters(samples).items():
        if late - early > ALLOWED[name]:
            yield f"{name} rose from {early:.1f} to {late:.1f}"
