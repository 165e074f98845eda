"""The kind of job that makes a picture of a page. All but its last step is that of an export."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..accounts.credentials import Caller
from ..jobs.kinds import Kind
from ..jobs.run import Submission
from ..problems import RenderTimeout, mistake
from .finished import PICTURE_OUTPUTS, SCREENSHOT
from .formats import format_named
from .kind import Exports, SubmittedDocument, SubmittedSource


class Screenshots(Kind):
    """Make a picture of a document. The option `format` is png unless it is given."""

    name = SCREENSHOT
    title: ClassVar = {"en": "Screenshot", "nb": "Skjermbilde"}
    gate_name = "export"
    requests = Exports.requests
    outputs = (PICTURE_OUTPUTS["png"],)
    other_replies = (PICTURE_OUTPUTS["jpeg"], PICTURE_OUTPUTS["webp"])
    timeout = RenderTimeout
    relies_on = (Exports.name,)

    def connect(self, kinds: Mapping[str, Kind]) -> None:
        exports = kinds[Exports.name]
        assert isinstance(exports, Exports)
        self._exports, self.slot_workers = exports, exports.slot_workers

    def retention_seconds(self) -> float:
        return self._exports.retention_seconds()

    def read_request(self, members: Mapping[str, Any]) -> SubmittedSource | SubmittedDocument:
        if isinstance(options := members.get("options") or {}, dict):
            if format_named(options.get("format")) == "pdf":
                raise mistake("options.format", "a screenshot is png, jpeg or webp")
            if options.get("format") is None and "document" not in members:
                members = {**members, "options": {**options, "format": "png"}}
        return self._exports.read_request(members)

    async def submission(
        self, caller: Caller, request: SubmittedSource | SubmittedDocument
    ) -> Submission:
        if isinstance(request, SubmittedDocument) and not (request.options or {}).get("format"):
            library = self._exports.library
            details = library.details(await library.get(caller.user, request.document))
            options = {**(request.options or {}), "format": details.get("format", "png")}
            request = request.model_copy(update={"options": options})
        return await self._exports.submission(caller, request)
