"""Real nodes that share a database, a store and a key."""

import signal
from contextlib import contextmanager

from tests import standin
from tests.servers import ASYNC, TYMPAN, Server, at_once, until
from tests.stepping import Stepper

HANGS = standin.marker("hang")


class Cluster:
    """`browser` is "standin" or "real". With `stepped`, each node has a `stepper`."""

    def __init__(self, folder, browser="standin", stepped=False, **settings):
        self._folder, self._browser, self._stepped = folder, browser, stepped
        self._settings = {"key_file": folder / "master.key", "node_silence_seconds": 4, **settings}
        self.nodes = []

    def node(self, name, folder=None, **settings):
        """One that has not been started."""
        folder = self._folder / (folder or name)
        self.nodes.append(node := Server(folder, node=name, **self._settings | settings))
        if self._browser == "standin":
            node.settings["chromium"] = standin.write_launcher(folder)
        node.stepper = Stepper(folder)
        node.command = node.stepper.command if self._stepped else TYMPAN
        return node

    def start(self, names):
        made = [self.node(name) for name in names]
        at_once([lambda node=node: node.start(node.command) for node in made])
        return self

    def __iter__(self):
        return iter(self.nodes)

    def close(self):
        for node in self.nodes:
            node.stepper.release()
        at_once([node.close for node in self.nodes])


def hang(user):
    """The id of an export that holds its slot until it is stopped."""
    return user.export(HANGS, ASYNC).raise_for_status().json()["id"]


def nodes_seen_by(node):
    listed = node.operator().get("/api/nodes").raise_for_status().json()["nodes"]
    return {each["name"]: each for each in listed}


def becomes(user, job_id, state):
    return until(lambda: (job := user.job(job_id))["state"] == state and job)


@contextmanager
def frozen(node):
    node.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        node.process.send_signal(signal.SIGCONT)
