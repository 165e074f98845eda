"""The WebSocket's methods, other than subscribing. They make the same calls as the routes."""

import base64
from typing import Any

import trio
from pydantic import Field

from ..accounts.credentials import Caller
from ..basics import KIB
from ..comparisons.pairs import NewPair
from ..comparisons.service import NewComparison
from ..exports.documents.tailoring import Tailoring
from ..exports.sources import Source
from ..jobs.activity import Periods, recent_activity
from ..problems import InvalidRequest
from ..services import Services
from ..store.vault import Reader
from ..validation import Line, Model, validate
from .jsonrpc import Method

OUTPUT_PIECE = 512 * KIB  # In base64 it still fits a message.

Params = dict[str, Any]


class JobId(Model):
    id: Line


class OutputPiece(JobId):
    name: Line
    offset: int = Field(0, ge=0)


class Keyed(Model):
    idempotency_key: str | None = None


class SubmittedSource(Source, Keyed):
    pass


class SubmittedDocument(Tailoring, Keyed):
    document: Line


class SubmittedComparison(NewComparison, Keyed):
    pass


class Methods:
    def __init__(self, services: Services, caller: Caller) -> None:
        self._services, self._desk, self._caller = services, services.desk, caller
        self._reader: Reader | None = None
        self._reading = trio.Lock()
        self.by_name: dict[str, Method] = {
            "board.activity": self._activity,
            "export.submit": self._submit_export,
            "pair.reserve": self._reserve_pair,
            "compare.submit": self._submit_comparison,
            "job.get": self._get,
            "job.cancel": self._cancel,
            "job.retry": self._retry,
            "job.output": self._output,
        }

    async def _activity(self, params: Params) -> object:
        ledger, gates = self._services.store.ledger, self._services.gates
        return await recent_activity(ledger, gates, validate(Periods, params), self._caller.sees)

    async def _submit_export(self, params: Params) -> object:
        if "document" in params:
            return await self._submit_document(validate(SubmittedDocument, params))
        source = validate(SubmittedSource, params)
        document = await self._services.sources.document(source)
        job = await self._services.exports.start(
            self._caller.user, document, source.options, source.idempotency_key
        )
        return job.public()

    async def _submit_document(self, request: SubmittedDocument) -> object:
        owner, library = self._caller.user, self._services.library
        stored = await library.get(owner, request.document)
        document, options = await library.compose(stored, request)
        job = await self._services.exports.start(
            owner, document, library.named(stored, options), request.idempotency_key
        )
        return job.public()

    async def _reserve_pair(self, params: Params) -> object:
        pair = await self._services.pairs.reserve(self._caller, validate(NewPair, params))
        return pair.public()

    async def _submit_comparison(self, params: Params) -> object:
        request = validate(SubmittedComparison, params)
        job = await self._services.comparisons.start(self._caller, request, request.idempotency_key)
        return job.public()

    async def _get(self, params: Params) -> object:
        return await self._desk.describe(self._caller, validate(JobId, params).id)

    async def _cancel(self, params: Params) -> object:
        return (await self._desk.cancel(self._caller, validate(JobId, params).id)).public()

    async def _retry(self, params: Params) -> object:
        job = await self._desk.owned(self._caller, validate(JobId, params).id)
        return (await self._services.comparisons.retry(job)).public()

    async def _output(self, params: Params) -> object:
        wanted = validate(OutputPiece, params)
        async with self._reading:
            reader, self._reader = await self._reader_for(wanted), None
            size = reader.file.length or 0
            if wanted.offset > size:
                raise InvalidRequest(f"offset: the output has {size} bytes.")
            while reader.position < wanted.offset:
                await reader.read(min(wanted.offset - reader.position, OUTPUT_PIECE))
            data = base64.b64encode(await reader.read(OUTPUT_PIECE)).decode()
            eof = reader.position >= size
            self._reader = None if eof else reader
        return {"data": data, "offset": wanted.offset, "size": size, "eof": eof}

    async def _reader_for(self, wanted: OutputPiece) -> Reader:
        """Go on with the last one if it fits, or each piece would check the whole file again."""
        last = self._reader
        same = last and (last.file.holder, last.file.name) == (wanted.id, wanted.name)
        if last and same and last.position <= wanted.offset:
            await self._desk.owned(self._caller, wanted.id)
            return last
        return await self._desk.output(self._caller, wanted.id, wanted.name)
