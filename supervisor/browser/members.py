"""The frames and workers of a tab, some of which have a DevTools session of their own."""

from collections.abc import Callable
from functools import partial

from .devtools import Connection, Json

ADD_SCRIPT = "Page.addScriptToEvaluateOnNewDocument"
FOLLOW = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
NO_BUFFERS = {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}


class Members:
    def __init__(
        self,
        connection: Connection,
        main_frame: str,
        clock: str,
        on_other_event: Callable[[str, str, Json], None],
    ) -> None:
        """`clock` is the script that each frame begins with."""
        self.ids = {main_frame}
        self._connection, self._clock, self._on_other_event = connection, clock, on_other_event
        self._sessions: list[str] = []
        self._bypasses = False

    def bypass_service_workers(self, session: str) -> None:
        """In this session and all later ones. What they leave to the network never gets to us."""
        self._bypasses = True
        self._connection.post("Network.enable", session, **NO_BUFFERS)
        self._connection.post("Network.setBypassServiceWorker", session, bypass=True)

    def hear(self, session: str, event: str, details: Json) -> None:
        """A frame in another process tells of the frames inside it only on its own session."""
        if event in ("Page.frameAttached", "Page.frameStartedNavigating"):
            self.ids.add(details["frameId"])
        elif event == "Target.attachedToTarget":
            self._attach(details["sessionId"], details["targetInfo"])
        else:
            self._on_other_event(session, event, details)

    def stop_hearing(self) -> None:
        for session in self._sessions:
            del self._connection.listeners[session]

    def _attach(self, session: str, target: Json) -> None:
        connection = self._connection
        self.ids.add(target["targetId"])
        self._sessions.append(session)
        connection.listeners[session] = partial(self.hear, session)
        connection.post("Page.enable", session)
        if target["type"] == "iframe":
            connection.post(ADD_SCRIPT, session, source=self._clock)
            connection.post("Runtime.enable", session)
            connection.post("Log.enable", session)
        if self._bypasses:
            self.bypass_service_workers(session)
        connection.post("Target.setAutoAttach", session, **FOLLOW)
        connection.post("Runtime.runIfWaitingForDebugger", session)
