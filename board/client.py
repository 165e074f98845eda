"""A client for a Tympan server, on trio. A refusal is raised as its `Problem`."""

import base64
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote

import httpx
import trio
from websockets.trio.client import ClientConnection, connect

from .problems import InternalError, Problem

__all__ = ["AsyncClient", "Board", "Comparison", "Export", "Problem"]

# A comparison may wait in the queue for as long as its pair lasts, which is an hour.
TIMEOUT = httpx.Timeout(60, connect=10, read=3700)
SILENCE_SECONDS = 45  # Three heartbeats.

Json = dict[str, Any]


@dataclass(frozen=True)
class Export:
    job: str
    pdf: bytes
    warnings: list[Json]


@dataclass(frozen=True)
class Comparison:
    job: str
    result: Json


class Board:
    """The jobs as they stood, and an iterator over each (method, params) that follows."""

    def __init__(self, socket: ClientConnection, snapshot: Json) -> None:
        self.jobs: list[Json] = snapshot["jobs"]
        self.gates: Json = snapshot["gates"]
        self._socket = socket

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[str, Json]:
        with trio.fail_after(SILENCE_SECONDS):
            message = json.loads(await self._socket.recv())
        return message["method"], message["params"]


class AsyncClient:
    def __init__(
        self, server: str, token: str, *, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._server, self._headers = server.rstrip("/"), {"Authorization": f"Bearer {token}"}
        self._http = httpx.AsyncClient(
            base_url=self._server, headers=self._headers, timeout=TIMEOUT, transport=transport
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._http.aclose()

    async def export(self, files: Mapping[str, bytes], **options: object) -> Export:
        """Print a page, given with its assets by relative path. The page is the index file."""
        parts = [("files", (path, data)) for path, data in files.items()]
        return await self._export(files=parts, data=options)

    async def export_zip(self, archive: bytes, **options: object) -> Export:
        headers = {"Content-Type": "application/zip"}
        return await self._export(content=archive, headers=headers, params=options)

    async def export_template(
        self, template: str, data: Json, assets: Mapping[str, bytes] = {}, **options: object
    ) -> Export:
        encoded = {path: base64.b64encode(content).decode() for path, content in assets.items()}
        source = {"template": template, "data": data, "assets": encoded, "options": options}
        return await self._export(json=source)

    async def compare(
        self, invoice: bytes, order: bytes, *, name: str = "invoice.pdf", **choices: object
    ) -> Comparison:
        files = {"invoice": (name, invoice), "order": ("order.csv", order)}
        response = await self._ask("POST", "/api/comparisons", files=files, params=choices)
        return Comparison(response.headers["Tympan-Job"], response.json())

    async def jobs(self, **filters: object) -> Json:
        return await self._json("GET", "/api/jobs", params=filters)

    async def job(self, job_id: str) -> Json:
        return await self._json("GET", _job(job_id))

    async def cancel(self, job_id: str) -> Json:
        return await self._json("POST", f"{_job(job_id)}/cancel")

    async def output(self, job_id: str, name: str) -> bytes:
        return (await self._ask("GET", f"{_job(job_id)}/outputs/{quote(name, safe='')}")).content

    async def retry(self, job_id: str) -> Json:
        return await self._json("POST", f"{_job(job_id)}/retry")

    async def pause(self, gate: str) -> Json:
        return await self._json("POST", f"/api/gates/{quote(gate, safe='')}/pause")

    async def resume(self, gate: str) -> Json:
        return await self._json("POST", f"/api/gates/{quote(gate, safe='')}/resume")

    async def recover(self, gate: str) -> Json:
        return await self._json("POST", f"/api/gates/{quote(gate, safe='')}/recover")

    @asynccontextmanager
    async def board(self) -> AsyncIterator[Board]:
        address = f"ws{self._server.removeprefix('http')}/ws"
        await self._ask("GET", "/api/session")  # A refusal is better explained over HTTP.
        async with connect(address, additional_headers=self._headers) as socket:
            await socket.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "board.subscribe"}))
            with trio.fail_after(SILENCE_SECONDS):
                reply = json.loads(await socket.recv())
            if "error" in reply:
                raise Problem.from_json(reply["error"]["data"])
            yield Board(socket, reply["result"])

    async def _export(self, **request: Any) -> Export:
        response = await self._ask("POST", "/api/exports", **request)
        job_id, warnings = response.headers["Tympan-Job"], []
        if response.headers["Tympan-Warnings"] != "0":
            warnings = (await self.job(job_id))["details"]["warnings"]
        return Export(job_id, response.content, warnings)

    async def _json(self, method: str, path: str, **request: Any) -> Json:
        reply: Json = (await self._ask(method, path, **request)).json()
        return reply

    async def _ask(self, method: str, path: str, **request: Any) -> httpx.Response:
        for place in {"params", "data"} & request.keys():
            request[place] = {k: v for k, v in request[place].items() if v is not None}
        response = await self._http.request(method, path, **request)
        # Another program at that address may well answer 200, with a page of its own.
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if is_page or not response.is_success:
            raise _problem(response)
        return response


def _job(job_id: str) -> str:
    return f"/api/jobs/{quote(job_id, safe='')}"


def _problem(response: httpx.Response) -> Problem:
    try:
        reply = response.json()
        if reply["code"] in Problem.by_code:
            return Problem.from_json(reply)
    except (ValueError, KeyError, TypeError):
        pass
    return InternalError(f"The answer, with status {response.status_code}, is not Tympan's.")
