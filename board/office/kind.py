"""The kind of job that converts office files to PDF."""

from collections.abc import Mapping
from typing import Any, ClassVar

import trio

from ...supervisor.office import installation
from ...supervisor.office.messages import FAMILY
from ..accounts.credentials import Caller
from ..basics import HOUR
from ..exports.finished import OTHER_OUTPUTS, OUTPUT
from ..exports.kind import Exports
from ..jobs.idempotency import Keyed
from ..jobs.kinds import JobParts, Kind
from ..jobs.run import Submission
from ..problems import GateClosed, RenderTimeout
from ..store.ledger.users import User
from .conversion import OfficeConversion
from .options import without_page_options
from .requests import OfficeRequest, SubmittedOfficeFiles


class Office(Kind):
    """Convert Word, Excel, PowerPoint, OpenDocument and other office files to PDF."""

    name = "office"
    title: ClassVar = {"en": "Office file", "nb": "Office-fil"}
    gate_name = "export"
    requests = (SubmittedOfficeFiles,)
    outputs = (OUTPUT,)
    other_replies = OTHER_OUTPUTS
    timeout = RenderTimeout

    def __init__(self, parts: JobParts) -> None:
        super().__init__(parts)
        self.missing: str | None = None  # Why there is no LibreOffice, and how to get it.
        try:
            found = installation.find(parts.store.settings.libreoffice)
            parts.tasks.host.setups[FAMILY] = found.setup()
        except installation.NotInstalled as reason:
            self.missing = str(reason)

    def connect(self, kinds: Mapping[str, Kind]) -> None:
        exports = kinds[Exports.name]
        assert isinstance(exports, Exports)
        self._finisher = exports.finisher

    def retention_seconds(self) -> float:
        return self.parts.store.settings.export_retention_hours * HOUR

    def read_request(self, members: Mapping[str, Any]) -> Keyed:
        if isinstance(options := members.get("options"), dict):
            members = {**members, "options": without_page_options(options, "options.")}
        return super().read_request(members)

    async def submission(self, caller: Caller, request: SubmittedOfficeFiles) -> Submission:
        return self.of_request(caller.user, request.request())

    def of_request(self, owner: User, request: OfficeRequest) -> Submission:
        request = request.checked()
        if self.missing:
            raise GateClosed(self.missing, state="unavailable", reason="no_libreoffice")

        async def identify() -> object:
            return [self.name, *await trio.to_thread.run_sync(request.identity)]

        filename = request.options.filename
        job = self.draft(owner, {"label": filename or request.files[0].name, "filename": filename})
        return Submission(job, identify, work=OfficeConversion(self.parts, self._finisher, request))
