"""The WebSocket's methods, other than subscribing. They make the same calls as the routes."""

import base64
from functools import partial
from typing import Any

import trio
from pydantic import Field

from ..accounts.credentials import Caller
from ..basics import KIB
from ..comparisons.pairs import NewPair
from ..jobs.activity import Periods, recent_activity
from ..jobs.kinds import Kind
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


class Methods:
    def __init__(self, services: Services, caller: Caller) -> None:
        self._services, self._jobs, self._caller = services, services.jobs, caller
        self._reader: Reader | None = None
        self._reading = trio.Lock()
        self.by_name: dict[str, Method] = {
            "board.activity": self._activity,
            **{f"{k.name}.submit": partial(self._submit, k) for k in services.kinds.values()},
            "pair.reserve": self._reserve_pair,
            "job.get": self._get,
            "job.cancel": self._cancel,
            "job.retry": self._retry,
            "job.output": self._output,
        }

    async def _activity(self, params: Params) -> object:
        ledger, gates = self._services.store.ledger, self._services.gates
        return await recent_activity(ledger, gates, validate(Periods, params), self._caller.sees)

    async def _submit(self, kind: Kind, params: Params) -> object:
        request = kind.read_request(params)
        submission = await kind.submission(self._caller, request)
        return (await self._jobs.submit(submission, request.idempotency_key)).job.public()

    async def _reserve_pair(self, params: Params) -> object:
        pairs = self._services.comparisons.pairs
        return (await pairs.reserve(self._caller, validate(NewPair, params))).public()

    async def _get(self, params: Params) -> object:
        return await self._jobs.queries.describe(self._caller, validate(JobId, params).id)

    async def _cancel(self, params: Params) -> object:
        return (await self._jobs.cancel(self._caller, validate(JobId, params).id)).public()

    async def _retry(self, params: Params) -> object:
        return (await self._jobs.retry(self._caller, validate(JobId, params).id)).public()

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
        job, last = await self._jobs.queries.owned(self._caller, wanted.id), self._reader
        same = last and (last.file.holder, last.file.name) == (wanted.id, wanted.name)
        if last and same and last.position <= wanted.offset:
            return last
        return await self._jobs.queries.output(job, wanted.name)
