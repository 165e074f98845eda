"""The one-step form: reserve, upload, upload and submit, in a row."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..accounts.credentials import Caller
from ..basics import new_id
from ..jobs.repeats import Repeats
from ..problems import InvalidRequest
from ..store.ledger.jobs import Job
from ..store.ledger.pairs import Pair
from ..store.vault import Source
from .pairs import SIDES, PairChoices, Pairs, Side
from .service import Comparisons, JobChoices


class OneStepChoices(PairChoices, JobChoices):
    pass


@dataclass(frozen=True)
class Upload:
    field: str
    filename: str | None
    read: Source


NextUpload = Callable[[], Awaitable[Upload | None]]


class OneStep:
    def __init__(self, pairs: Pairs, comparisons: Comparisons, repeats: Repeats) -> None:
        self._pairs, self._comparisons, self._repeats = pairs, comparisons, repeats

    async def submit(
        self, caller: Caller, choices: OneStepChoices, uploads: NextUpload, key: str | None
    ) -> Job:
        if earlier := await self._repeats.earlier(caller.id, key):
            request, _ = await _receive(choices, uploads, _discard)
            return self._repeats.confirm(earlier, request)
        with self._pairs.holding(new_id()) as pair_id:
            pair = await self._pairs.reserve(caller, choices, pair_id)
            return await self._fill(caller, pair, choices, uploads, key)

    async def _fill(
        self,
        caller: Caller,
        pair: Pair,
        choices: OneStepChoices,
        uploads: NextUpload,
        key: str | None,
    ) -> Job:
        job = None
        try:
            request, label = await _receive(
                choices, uploads, lambda side, read: self._pairs.upload(caller, pair.id, side, read)
            )
            job = await self._repeats.once(
                caller.id,
                key,
                request,
                lambda stamp: self._comparisons.submit(caller, pair.id, choices, stamp, label),
            )
            return job
        finally:
            if job is None or key is not None:  # A repeat that raced ours may have got the job.
                await self._pairs.release(caller, pair.id)


async def _receive(
    choices: OneStepChoices,
    uploads: NextUpload,
    keep: Callable[[Side, Source], Awaitable[object]],
) -> tuple[object, str]:
    """Gives what identifies the request, and a label for its job."""
    digests: dict[str, str] = {}
    label = ""
    while upload := await uploads():
        side = next((side for side in SIDES if side == upload.field), None)
        if side is None or side in digests:
            raise InvalidRequest(
                f"Unexpected part {upload.field[:100]!r}. Send one file named invoice and one "
                "named order, and put options in the query."
            )
        digest = hashlib.sha256()
        await keep(side, _observed(upload.read, digest.update))
        digests[side] = digest.hexdigest()
        if side == "invoice":
            label = (upload.filename or "")[:200]
    if missing := [side for side in SIDES if side not in digests]:
        raise InvalidRequest(f"The form has no file named {missing[0]}.")
    return ["compare", digests, choices.identity()], label


def _observed(read: Source, observe: Callable[[bytes], object]) -> Source:
    async def read_and_observe() -> bytes:
        observe(data := await read())
        return data

    return read_and_observe


async def _discard(side: Side, read: Source) -> None:
    while await read():
        pass
